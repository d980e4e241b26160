#undef NDEBUG
#include <cassert>

#include "expect.hpp"

// Commits the fault that its argument names, or with any other argument none.

int main(int, char** arguments) {
  const std::string fault = arguments[1];
  sycl::queue queue;
  Shared<int> values(64, queue);
  const struct {
    int* data;
    size_t limit;
    size_t stride;
    bool has_barrier;
  } job{values.data(), fault == "assert" ? 37U : 64U, fault == "bounds" ? 2U : 1U, fault != "race"};
  try {
    queue
        .submit([&](sycl::handler& handler) {
          const sycl::local_accessor<int> slots(64, handler);
          handler.parallel_for<class Reverse>(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
            const size_t id = item.get_global_id(0);
            assert(id != job.limit);
            slots[id] = id;
            if (job.has_barrier) sycl::group_barrier(item.get_group());
            job.data[id * job.stride] = slots[63 - id];
          });
        })
        .wait_and_throw();
  } catch (const sycl::exception&) {
    std::puts("the kernel failed");
    return 0;
  }
  if (fault != "race") expect_each("a reversal", values, 64, [](size_t i) { return 63 - i; });
  return verdict();
}
