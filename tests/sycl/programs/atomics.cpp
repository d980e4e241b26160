#include <numeric>

#include "expect.hpp"

namespace {

using Item = sycl::nd_item<1>;
using enum sycl::memory_order;

template <class T, sycl::memory_order order = relaxed, sycl::memory_scope scope = sycl::memory_scope::device>
using Atomic = sycl::atomic_ref<T, order, scope>;

template <class T>
void arithmetic(sycl::queue& queue, const std::string& type) {
  Shared<T> cells({0, 1000, 1000, 0, 0}, queue);
  queue
      .parallel_for(kItems,
                    [cell = cells.data()](sycl::id<1> id) {
                      const auto own = static_cast<T>(id[0] + 3);
                      Atomic<T>(cell[0]) += 2;
                      Atomic<T, acq_rel>(cell[1]).fetch_sub(1);
                      Atomic<T>(cell[2]).fetch_min(own);
                      Atomic<T, seq_cst, sycl::memory_scope::system>(cell[3]).fetch_max(own);
                      const Atomic<T> counter(cell[4]);
                      // DPC++ cannot compile a compare-exchange of halves.
                      if constexpr (std::is_same_v<T, sycl::half>) {
                        counter += 3;
                      } else {
                        for (T seen = counter.load(); !counter.compare_exchange_weak(seen, seen + 3);)
                          continue;
                      }
                    })
      .wait();
  const T expected[] = {2 * kItems, 1000 - kItems, 3, kItems + 2, 3 * kItems};
  expect_each("atomics on " + type, cells, cells.size(), [&](size_t i) { return expected[i]; });
}

void bits_in_local_memory(sycl::queue& queue) {
  expect_in_groups(
      queue, "local atomics",
      [](Item item) {
        using Local = sycl::atomic_ref<unsigned, relaxed, sycl::memory_scope::work_group,
                                       sycl::access::address_space::local_space>;
        auto& cells = *sycl::ext::oneapi::group_local_memory<unsigned[2]>(item.get_group());
        Local(cells[0]) |= 1U << item.get_local_id(0) % 10;
        Local(cells[1]) ^= item.get_local_id(0) + 1;
        sycl::group_barrier(item.get_group());
        return cells[0] + cells[1];
      },
      [](size_t) { return 1023 + kGroupSize; });
}

void pointer_as_a_cursor(sycl::queue& queue) {
  Shared<int> slots(kItems, queue);
  Shared<int*> cursor(1, slots.data(), queue);
  queue.parallel_for(kItems, [next = cursor.data()](sycl::id<1>) { *Atomic<int*>(*next)++ = 1; }).wait();
  expect(std::reduce(slots.begin(), slots.end()) == kItems, "an atomic pointer");
}

/// Each work-group waits for the one before it, and reads what that wrote.
void release_and_acquire(sycl::queue& queue) {
  std::vector<int, sycl::usm_allocator<int, sycl::usm::alloc::host>> cells(2, queue);
  queue
      .parallel_for(sycl::nd_range<1>(8, 1),
                    [turn = &cells[0], total = &cells[1]](Item item) {
                      const int own = item.get_group(0);
                      while (Atomic<int>(*turn).load() != own) continue;
                      sycl::atomic_fence(acquire, sycl::memory_scope::device);
                      *total = *total * 2 + 1;
                      Atomic<int, acq_rel>(*turn).store(own + 1);
                    })
      .wait();
  expect(cells[1] == 255, "a chain of work-groups");
}

}  // namespace

int main() {
  sycl::queue queue;
  arithmetic<int>(queue, "int");
  arithmetic<unsigned long>(queue, "unsigned long");
  if (queue.get_device().has(sycl::aspect::ext_oneapi_atomic16)) arithmetic<sycl::half>(queue, "half");
  arithmetic<float>(queue, "float");
  arithmetic<double>(queue, "double");
  bits_in_local_memory(queue);
  pointer_as_a_cursor(queue);
  release_and_acquire(queue);
  return verdict();
}
