#include "tests/hosts/host.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <numeric>

namespace lockstep::hosts {
namespace {

constexpr unsigned kLongestChild = 120;  // Seconds.
constexpr cl_uint kRounds = 8;

}  // namespace

void expect(bool holds, const std::string& what) {
  if (holds) return;
  std::fflush(stdout);
  std::fprintf(stderr, "expected: %s\n", what.c_str());
  _exit(EXIT_FAILURE);
}

bool returns_in_child(const std::function<void()>& body) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    alarm(kLongestChild);
    body();
    std::exit(EXIT_SUCCESS);
  }
  int status = -1;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) std::fprintf(stderr, "the child got signal %d\n", WTERMSIG(status));
  return status == 0;
}

long own_status(const std::string& name) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(name + ':')) return std::stol(line.substr(name.size() + 1));
  }
  throw std::runtime_error("the status has no " + name);
}

std::vector<cl_platform_id> platforms() {
  cl_uint count = 0;
  check(clGetPlatformIDs(0, nullptr, &count));
  std::vector<cl_platform_id> all(count);
  check(clGetPlatformIDs(count, all.data(), nullptr));
  return all;
}

Session::Session(cl_platform_id platform) {
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr));
  cl_int code = CL_SUCCESS;
  context_.reset(clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &code));
  check(code);
  queue_.reset(clCreateCommandQueueWithProperties(context_.get(), device_, nullptr, &code));
  check(code);
}

Owned<cl_kernel> Session::build(const std::string& source) const {
  const char* text = source.c_str();
  cl_int code = CL_SUCCESS;
  const Owned<cl_program> program(clCreateProgramWithSource(context_.get(), 1, &text, nullptr, &code),
                                  clReleaseProgram);
  check(code);
  check(clBuildProgram(program.get(), 0, nullptr, "-cl-std=CL3.0", nullptr, nullptr));
  cl_kernel kernel = nullptr;
  check(clCreateKernelsInProgram(program.get(), 1, &kernel, nullptr));
  return {kernel, clReleaseKernel};
}

Owned<cl_mem> Session::buffer(size_t bytes, void* contents) const {
  cl_int code = CL_SUCCESS;
  cl_mem made = clCreateBuffer(context_.get(), contents ? CL_MEM_COPY_HOST_PTR : 0, bytes, contents, &code);
  check(code);
  return {made, clReleaseMemObject};
}

Words Session::run(cl_kernel kernel, Words words, Wait wait, size_t group_size) const {
  const size_t items = words.size(), bytes = items * sizeof(cl_uint);
  const Owned<cl_mem> data = buffer(bytes, words.data());
  cl_mem handle = data.get();
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&handle)));
  cl_event event = nullptr;
  check(clEnqueueNDRangeKernel(queue_.get(), kernel, 1, nullptr, &items, &group_size, 0, nullptr, &event));
  const Owned<cl_event> launch(event, clReleaseEvent);
  if (wait == Wait::Polling) {
    check(clFlush(queue_.get()));
    for (cl_int status = CL_QUEUED; status > CL_COMPLETE; usleep(100))
      check(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
  }
  check(clEnqueueReadBuffer(queue_.get(), handle, CL_TRUE, 0, bytes, words.data(), 1, &event, nullptr));
  return words;
}

Sample::Sample(const Session& session, unsigned seed)
    : session_(session),
      seed_(seed),
      kernel_(session.build("kernel void mix(global uint* words) {"
                            "  global uint* word = &words[get_global_id(0)];"
                            "  for (int i = 0; i < " +
                            std::to_string(kRounds) + "; ++i) *word = *word * *word + " +
                            std::to_string(seed) + "u; }")) {}

void Sample::run(size_t items, Wait wait) const {
  Words words(items);
  std::iota(words.begin(), words.end(), 0);
  const Words results = session_.run(kernel_.get(), words, wait);
  for (cl_uint& word : words) {
    for (cl_uint round = 0; round < kRounds; ++round) word = word * word + seed_;
  }
  expect(results == words, "the right results");
}

}  // namespace lockstep::hosts
