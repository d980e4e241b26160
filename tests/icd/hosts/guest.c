// What the driver does to a fresh process. The argument is "query" or "exit".

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"

/// The number on the line of /proc/self/status that matches `format`.
static unsigned long long own_status(const char* format) {
  FILE* status = fopen("/proc/self/status", "r");
  unsigned long long number = ~0ULL;
  for (char line[256]; fgets(line, sizeof line, status);) sscanf(line, format, &number);
  fclose(status);
  return number;
}

static void query(void) {
  const unsigned long long signals_caught = own_status("SigCgt: %llx");
  cl_device_id device = first_device();
  for (cl_device_info name = CL_DEVICE_TYPE; name <= CL_DEVICE_PRINTF_BUFFER_SIZE; ++name) {
    size_t size = 0;
    CHECK(clGetDeviceInfo(device, name, 0, NULL, &size));
  }
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  CHECK(clReleaseCommandQueue(clCreateCommandQueueWithProperties(context, device, NULL, NULL)));
  CHECK(own_status("Threads: %llu") != 1);
  CHECK(own_status("SigCgt: %llx") != signals_caught);
  CHECK(waitpid(-1, NULL, WNOHANG) != -1);
}

/// Leaves a queue full of long launches behind, after `microseconds`.
static void abandon_work(unsigned microseconds) {
  const struct Host host = start_host(
      "kernel void churn(global float* data) {"
      "  for (int i = 0; i < 100; ++i) data[get_global_id(0)] += sin(data[get_global_id(0)] + i);"
      "}");
  static float data[1 << 14];
  pass_buffer(host, 0, data, sizeof data);
  const size_t count = sizeof data / sizeof *data;
  for (int i = 0; i < 1000; ++i) {
    CHECK(clEnqueueNDRangeKernel(host.queue, host.kernel, 1, NULL, &count, NULL, 0, NULL, NULL));
  }
  CHECK(clFlush(host.queue));
  usleep(microseconds);
  exit(0);
}

/// The delays catch the driver at different stages: loading the JIT, compiling and running.
static void exit_with_work_in_flight(void) {
  setenv("LOCKSTEP_CACHE_SIZE", "0", 1);
  for (unsigned microseconds = 250; microseconds < 300000; microseconds *= 2) {
    if (fork() == 0) abandon_work(microseconds);
    int status = 0;
    wait(&status);
    CHECK(status);
  }
}

int main(int argc, char** argv) {
  if (argc == 2 && strcmp(argv[1], "query") == 0) {
    query();
  } else {
    exit_with_work_in_flight();
  }
  return 0;
}
