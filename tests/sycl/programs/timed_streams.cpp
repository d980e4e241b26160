#include "timing.hpp"

namespace {

constexpr size_t kCount = 1'000'003;  // A prime, so that the runtime rounds the range.

void triad(sycl::queue& queue, const float* a, const float* b) {
  Shared<float> sums(kCount, queue);
  time_kernel(queue, "triad", [&] {
    queue.parallel_for(kCount, [=, out = sums.data()](sycl::id<1> i) { out[i] = a[i] + 3 * b[i]; });
  });
  expect_each("triad", sums, kCount, [&](size_t i) { return a[i] + 3 * b[i]; });
}

void add_buffers(sycl::queue& queue, const float* a) {
  constexpr size_t kEven = 1 << 19;
  sycl::buffer<float> in(a, a + kCount);
  sycl::buffer<float> sums(kEven);
  time_kernel(queue, "add_accessors", [&] {
    queue.submit([&](sycl::handler& handler) {
      const sycl::accessor all(in, handler, sycl::read_only);
      const sycl::accessor shifted(in, handler, sycl::range(kEven), sycl::id(5), sycl::read_only);
      const sycl::accessor out(sums, handler, sycl::write_only, sycl::no_init);
      handler.parallel_for(kEven, [=](sycl::id<1> i) { out[i] = all[i] + shifted[i]; });
    });
  });
  expect_each("add_accessors", sycl::host_accessor(sums), kEven, [&](size_t i) { return a[i] + a[i + 5]; });
}

void dot_product(sycl::queue& queue, const float* a, const float* b) {
  Shared<float> total(1, queue);
  const sycl::property_list afresh{sycl::property::reduction::initialize_to_identity()};
  double expected = 0;
  for (size_t i = 0; i < kCount; ++i) expected += a[i] * b[i];
  time_kernel(queue, "reduce_range", [&] {
    queue.parallel_for(sycl::range(kCount), sycl::reduction(total.data(), sycl::plus<>(), afresh),
                       [=](sycl::id<1> i, auto& sum) { sum += a[i] * b[i]; });
  });
  expect(agrees(total[0], expected), "reduce_range");
  time_kernel(queue, "reduce_nd_range", [&] {
    queue.parallel_for(sycl::nd_range<1>((kCount + 255) / 256 * 256, 256),
                       sycl::reduction(total.data(), sycl::plus<>(), afresh),
                       [=](sycl::nd_item<1> item, auto& sum) {
                         const size_t i = item.get_global_id(0);
                         if (i < kCount) sum += a[i] * b[i];
                       });
  });
  expect(agrees(total[0], expected), "reduce_nd_range");
}

void histogram(sycl::queue& queue, const float* a) {
  Shared<unsigned> counts(8, queue);
  time_kernel(queue, "histogram", [&] {
    queue.fill(counts.data(), 0U, counts.size());
    queue.parallel_for(kCount, [=, bins = counts.data()](sycl::id<1> i) {
      sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::device>(
          bins[static_cast<int>(a[i])])
          .fetch_add(1);
    });
  });
  expect_each("histogram", counts, 8, [](size_t i) { return (kCount + 7 - i) / 8; });
}

void group_scan(sycl::queue& queue, const float* a) {
  constexpr size_t kScanned = 1 << 19;
  Shared<float> sums(kScanned, queue);
  time_kernel(queue, "group_scan", [&] {
    queue.parallel_for(sycl::nd_range<1>(kScanned, 256), [=, out = sums.data()](sycl::nd_item<1> item) {
      const size_t i = item.get_global_id(0);
      out[i] = sycl::inclusive_scan_over_group(item.get_group(), a[i], sycl::plus<>());
    });
  });
  expect_each("group_scan", sums, kScanned,
              [](size_t i) { return i % 256 / 8 * 28 + i % 8 * (i % 8 + 1) / 2; });
}

}  // namespace

int main() {
  sycl::queue queue(sycl::property::queue::in_order{});
  const auto a = tabulate<float>(queue, kCount, [](size_t i) { return i % 8; });
  const auto b = tabulate<float>(queue, kCount, [](size_t i) { return i % 3; });
  triad(queue, a.data(), b.data());
  add_buffers(queue, a.data());
  dot_product(queue, a.data(), b.data());
  histogram(queue, a.data());
  group_scan(queue, a.data());
  return verdict();
}
