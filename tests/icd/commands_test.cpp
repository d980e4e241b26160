#include <atomic>
#include <thread>

#include "tests/icd/session.hpp"

namespace {

cl_int status_of(const cl::Event& event) { return event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(); }

}  // namespace

TEST_CASE_METHOD(Session, "buffers are copied, filled and mapped") {
  const cl::Buffer source = buffer({1, 2, 3, 4, 5, 6});
  const cl::Buffer target = buffer(Ints(6));
  queue.enqueueFillBuffer(target, 9, 4, 20);
  queue.enqueueCopyBuffer(source, target, 0, 8, 4);
  CHECK(read(target) == Ints{0, 9, 1, 9, 9, 9});

  // The last column of a 3 by 2 matrix becomes the first.
  queue.enqueueCopyBufferRect(source, target, {8, 0, 0}, {0, 0, 0}, {4, 2, 1}, 12, 0, 12, 0);
  Ints column(2);
  queue.enqueueReadBufferRect(target, CL_TRUE, {0, 0, 0}, {0, 0, 0}, {4, 2, 1}, 12, 0, 0, 0, column.data());
  CHECK(column == Ints{3, 6});
  queue.enqueueWriteBufferRect(target, CL_TRUE, {4, 0, 0}, {0, 0, 0}, {4, 2, 1}, 12, 0, 0, 0, column.data());
  queue.enqueueMigrateMemObjects({target}, CL_MIGRATE_MEM_OBJECT_HOST);

  auto* mapped = static_cast<int*>(queue.enqueueMapBuffer(target, CL_TRUE, CL_MAP_WRITE, 20, 4));
  *mapped = 7;
  CHECK(target.getInfo<CL_MEM_MAP_COUNT>() == 1);
  queue.enqueueUnmapMemObject(target, mapped);
  CHECK(read(target) == Ints{3, 3, 1, 6, 6, 7});
  CHECK(refusal([&] { queue.enqueueUnmapMemObject(target, mapped); }) == CL_INVALID_VALUE);
}

TEST_CASE_METHOD(Session, "invalid uses of buffers get their codes") {
  cl::Buffer data = buffer(Ints(64));
  const auto part = [&](size_t origin, size_t size) {
    const cl_buffer_region region{origin, size};
    data.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  CHECK(refusal([&] { cl::Buffer(context, 0, 0); }) == CL_INVALID_BUFFER_SIZE);
  CHECK(refusal([&] { cl::Buffer(context, CL_MEM_USE_HOST_PTR, 4); }) == CL_INVALID_HOST_PTR);
  CHECK(refusal([&] { buffer({1}, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY); }) == CL_INVALID_VALUE);
  CHECK(refusal([&] { read(buffer({1}, CL_MEM_HOST_NO_ACCESS)); }) == CL_INVALID_OPERATION);
  CHECK(refusal([&] { queue.enqueueFillBuffer(data, 0, 252, 8); }) == CL_INVALID_VALUE);
  CHECK(refusal([&] { queue.enqueueCopyBuffer(data, data, 0, 4, 8); }) == CL_MEM_COPY_OVERLAP);
  CHECK(refusal([&] { part(4, 4); }) == CL_MISALIGNED_SUB_BUFFER_OFFSET);
  CHECK(refusal([&] { part(128, 132); }) == CL_INVALID_VALUE);
}

TEST_CASE_METHOD(Session, "a buffer outlives its release until its commands have run") {
  std::atomic<bool> destroyed = false;
  cl::UserEvent gate(context);
  const std::vector<cl::Event> wait_list = {gate};
  int value = 0;
  {
    cl::Buffer source = buffer({5});
    source.setDestructorCallback([](cl_mem, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; },
                                 &destroyed);
    queue.enqueueReadBuffer(source, CL_FALSE, 0, sizeof value, &value, &wait_list);
  }
  CHECK(!destroyed);
  gate.setStatus(CL_COMPLETE);
  queue.finish();
  CHECK(value == 5);
  CHECK(destroyed);
}

TEST_CASE_METHOD(Session, "an out-of-order queue overtakes, except at a barrier") {
  const cl::CommandQueue loose(context, devices[1],
                               CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
  const cl::Buffer data = buffer({0, 0});
  cl::UserEvent gate(context);
  const std::vector<cl::Event> wait_list = {gate};
  cl::Event held;
  cl::Event overtaking;
  cl::Event last;
  loose.enqueueFillBuffer(data, 1, 0, 8, &wait_list, &held);
  loose.enqueueFillBuffer(data, 2, 0, 8, nullptr, &overtaking);
  loose.enqueueBarrierWithWaitList();
  loose.enqueueFillBuffer(data, 3, 4, 4, nullptr, &last);
  overtaking.wait();
  CHECK(status_of(last) > CL_RUNNING);
  CHECK(refusal([&] { held.getProfilingInfo<CL_PROFILING_COMMAND_END>(); }) ==
        CL_PROFILING_INFO_NOT_AVAILABLE);

  const cl_ulong opened = devices[1].getHostTimer();
  gate.setStatus(CL_COMPLETE);
  while (status_of(last) != CL_COMPLETE) std::this_thread::yield();
  CHECK(read(data) == Ints{1, 3});
  CHECK(held.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>() <= opened);
  CHECK(opened <= held.getProfilingInfo<CL_PROFILING_COMMAND_START>());
  CHECK(held.getProfilingInfo<CL_PROFILING_COMMAND_END>() <=
        last.getProfilingInfo<CL_PROFILING_COMMAND_START>());
}

TEST_CASE_METHOD(Session, "a failed user event ends the commands that wait for it") {
  const cl::Buffer data = buffer({1});
  cl::UserEvent gate(context);
  const std::vector<cl::Event> wait_list = {gate};
  cl::Event fill;
  queue.enqueueFillBuffer(data, 2, 0, 4, &wait_list, &fill);
  cl_int heard = CL_QUEUED;
  fill.setCallback(
      CL_COMPLETE, [](cl_event, cl_int status, void* out) { *static_cast<cl_int*>(out) = status; }, &heard);
  gate.setStatus(-99);
  CHECK(refusal([&] { fill.wait(); }) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  CHECK(heard < 0);
  CHECK(status_of(gate) == -99);
  CHECK(refusal([&] { gate.setStatus(CL_COMPLETE); }) == CL_INVALID_OPERATION);
  CHECK(read(data) == Ints{1});
}

TEST_CASE_METHOD(Session, "shared virtual memory is filled, copied and freed by commands") {
  auto* shared = static_cast<int*>(clSVMAlloc(context(), 0, 16, 4096));
  CHECK(reinterpret_cast<uintptr_t>(shared) % 4096 == 0);
  const int pattern = 6;
  Ints copy(4);
  check(clEnqueueSVMMemFill(queue(), shared + 1, &pattern, 4, 12, 0, nullptr, nullptr));
  check(clEnqueueSVMMemcpy(queue(), CL_TRUE, copy.data(), shared, 16, 0, nullptr, nullptr));
  CHECK(copy == Ints{0, 6, 6, 6});
  CHECK(refusal([&] {
          check(clEnqueueSVMMemFill(queue(), shared + 1, &pattern, 4, 16, 0, nullptr, nullptr));
        }) == CL_INVALID_VALUE);

  const cl::Buffer view(context, CL_MEM_USE_HOST_PTR, size_t{8}, shared);
  CHECK(view.getInfo<CL_MEM_USES_SVM_POINTER>());
  void* pointers[] = {shared};
  check(clEnqueueSVMFree(queue(), 1, pointers, nullptr, nullptr, 0, nullptr, nullptr));
  CHECK(read(view) == Ints{0, 6});
}
