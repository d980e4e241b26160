#include "expect.hpp"

namespace {

void profiling() {
  using namespace sycl::info::event_profiling;
  sycl::queue queue(sycl::property::queue::enable_profiling{});
  Shared<float> values(1 << 16, queue);
  const sycl::event fill = queue.fill(values.data(), 4.0F, values.size());
  const sycl::event kernel = queue.parallel_for(
      values.size(), fill, [data = values.data()](sycl::id<1> i) { data[i] = sycl::sqrt(data[i]); });
  queue.wait();
  for (const sycl::event& event : {fill, kernel}) {
    expect(event.get_profiling_info<command_submit>() <= event.get_profiling_info<command_start>() &&
               event.get_profiling_info<command_start>() < event.get_profiling_info<command_end>(),
           "the order of an event's times");
  }
  expect(fill.get_profiling_info<command_end>() <= kernel.get_profiling_info<command_start>(),
         "the times of dependent events");
  expect_each("a profiled kernel", values, values.size(), [](size_t) { return 2; });
}

void host_tasks_between_queues() {
  sycl::queue first;
  sycl::queue second(first.get_context(), first.get_device(), sycl::property::queue::in_order{});
  Shared<int> cell(1, first);
  int* const digits = cell.data();
  sycl::event last;
  for (int round = 0; round < 3; ++round) {
    last = first.single_task(last, [=] { *digits = *digits * 10 + 1; });
    last = second.submit([&](sycl::handler& handler) {
      handler.depends_on(last);
      handler.host_task([=] { *digits = *digits * 10 + 2; });
    });
    second.single_task([=] { *digits = *digits * 10 + 3; });
    last = first.ext_oneapi_submit_barrier({second.ext_oneapi_submit_barrier()});
  }
  // Nothing flushes the queue.
  while (last.get_info<sycl::info::event::command_execution_status>() !=
         sycl::info::event_command_status::complete)
    continue;
  expect(*digits == 123123123, "kernels and host tasks in turn");
}

void buffer_between_contexts() {
  const sycl::device device;
  std::vector<int> values(64);
  {
    sycl::buffer<int> buffer(values);
    for (int round = 0; round < 2; ++round) {
      sycl::queue queue(sycl::context(device), device);
      queue.submit([&](sycl::handler& handler) {
        const sycl::accessor all(buffer, handler);
        handler.parallel_for(64, [=](sycl::id<1> i) { all[i] += i; });
      });
    }
  }
  expect_each("a buffer in two contexts", values, 64, [](size_t i) { return 2 * i; });
}

}  // namespace

int main() {
  profiling();
  host_tasks_between_queues();
  buffer_between_contexts();
  return verdict();
}
