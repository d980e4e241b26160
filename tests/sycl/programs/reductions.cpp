#include "expect.hpp"

// The runtime picks a strategy by the type, the operation and the kind of range: atomics, group algorithms,
// trees in local memory, or a second kernel.

namespace {

constexpr size_t kCount = 20011;

void sum_into_a_buffer(sycl::queue& queue) {
  long total = 5;
  {
    sycl::buffer<long> result(&total, 1);
    queue.submit([&](sycl::handler& handler) {
      handler.parallel_for(sycl::range(kCount), sycl::reduction(result, handler, sycl::plus<>()),
                           [](sycl::id<1> i, auto& sum) { sum += i; });
    });
  }
  expect(total == 5 + kCount * (kCount - 1) / 2, "a sum into a buffer");
}

void sum_of_floats(sycl::queue& queue) {
  Shared<float> total(1, 9, queue);
  const auto sum =
      sycl::reduction(total.data(), sycl::plus<>(), sycl::property::reduction::initialize_to_identity());
  queue
      .parallel_for(sycl::nd_range<2>({32, 64}, {8, 8}), sum,
                    [](sycl::nd_item<2>, auto& part) { part += 0.5F; })
      .wait();
  expect(total[0] == 1024, "a sum of floats");
}

void several_at_once(sycl::queue& queue) {
  Shared<double> highest(1, queue);
  Shared<unsigned> bits(1, queue);
  queue
      .parallel_for(sycl::range(kCount), sycl::reduction(highest.data(), sycl::maximum<>()),
                    sycl::reduction(bits.data(), sycl::bit_or<>()),
                    [](sycl::id<1> i, auto& maximum, auto& any) {
                      maximum.combine(i[0] % 1000 * 0.25);
                      any |= 1U << i[0] % 9;
                    })
      .wait();
  expect(highest[0] == 249.75 && bits[0] == 511, "two reductions at once");
}

void own_type_without_identity(sycl::queue& queue) {
  struct Least {
    int value;
    size_t index;
  };
  Shared<Least> best(1, {1 << 30, 0}, queue);
  const auto lesser = [](Least a, Least b) { return b.value < a.value ? b : a; };
  queue
      .parallel_for(
          sycl::range(kCount), sycl::reduction(best.data(), lesser),
          [](sycl::id<1> i, auto& least) { least.combine({sycl::abs(static_cast<int>(i) - 12345), i}); })
      .wait();
  expect(best[0].value == 0 && best[0].index == 12345, "a reduction of our own type");
}

void histogram(sycl::queue& queue) {
  Shared<int> bins(8, queue);
  queue
      .parallel_for(sycl::nd_range<1>(4096, 64),
                    sycl::reduction(sycl::span<int, 8>(bins.data(), 8), sycl::plus<>()),
                    [](sycl::nd_item<1> item, auto& counts) {
                      counts[item.get_global_id(0) % 8] += item.get_global_id(0) % 8;
                    })
      .wait();
  expect_each("a reduction of an array", bins, 8, [](size_t i) { return 512 * i; });
}

}  // namespace

int main() {
  sycl::queue queue;
  sum_into_a_buffer(queue);
  sum_of_floats(queue);
  several_at_once(queue);
  own_type_without_identity(queue);
  histogram(queue);
  return verdict();
}
