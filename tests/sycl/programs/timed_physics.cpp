#include <complex>

#include "timing.hpp"

namespace {

void heat(sycl::queue& queue) {
  constexpr size_t kSide = 1024;
  std::vector<float> cells(kSide * kSide);
  for (size_t i = 0; i < cells.size(); ++i) cells[i] = i % kSide * (i % kSide);
  sycl::buffer<float, 2> before(cells.data(), {kSide, kSide});
  sycl::buffer<float, 2> after(before.get_range());
  time_kernel(queue, "heat", [&] {
    queue.submit([&](sycl::handler& handler) {
      const sycl::accessor in(before, handler, sycl::read_only);
      const sycl::accessor out(after, handler, sycl::write_only);
      handler.parallel_for(sycl::range(kSide - 2, kSide - 2), [=](sycl::id<2> id) {
        const size_t y = id[0] + 1, x = id[1] + 1;
        out[y][x] = 0.25F * (in[y - 1][x] + in[y + 1][x] + in[y][x - 1] + in[y][x + 1]);
      });
    });
  });
  expect_each("heat", &sycl::host_accessor(after)[kSide - 2][1], kSide - 2,
              [](size_t i) { return (i + 1) * (i + 1) + 0.5; });
}

/// Times a function of the index, and compares its first results with the host's.
template <class Function>
void time_map(sycl::queue& queue, const char* name, size_t count, Function function) {
  Shared<decltype(function(0))> results(count, queue);
  time_kernel(queue, name, [&] {
    queue.parallel_for(count, [=, out = results.data()](sycl::id<1> i) { out[i] = function(i); });
  });
  expect_each(name, results, 100, function);
}

void bodies(sycl::queue& queue) {
  constexpr size_t kBodies = 2048;
  const auto places = tabulate<sycl::float4>(
      queue, kBodies, [](size_t i) { return sycl::float4(i % 13, i % 17, i % 19, 1); });
  time_map(queue, "nbody", kBodies, [body = places.data(), count = places.size()](size_t own) {
    sycl::float4 force(0);
    for (size_t other = 0; other < count; ++other) {
      const sycl::float4 d = body[other] - body[own];
      const float inverse = sycl::rsqrt(d.x() * d.x() + d.y() * d.y() + d.z() * d.z() + 0.5F);
      force += d * (inverse * inverse * inverse);
    }
    return force.x() + force.y() + force.z();
  });
}

void mandelbrot(sycl::queue& queue) {
  time_map(queue, "mandelbrot", 512 * 512, [](size_t i) {
    const std::complex<float> c((i & 511) / 200.0F - 2, (i >> 9) / 200.0F - 1.28F);
    std::complex<float> z;
    int steps = 0;
    for (; steps < 100 && z.real() * z.real() + z.imag() * z.imag() < 4; ++steps) z = z * z + c;
    return steps;
  });
}

void waves(sycl::queue& queue) {
  time_map(queue, "waves", 500'000, [](size_t i) {
    const double x = 1 + i * 1e-5;
    return std::exp(-x) * std::sin(20 * x) + std::log(x);
  });
}

}  // namespace

int main() {
  sycl::queue queue;
  heat(queue);
  bodies(queue);
  mandelbrot(queue);
  waves(queue);
  return verdict();
}
