// Each output depends on a neighbourhood of a grid.
#include <array>

#include "tests/bench/workloads/reference.hpp"

namespace lockstep::bench {
namespace {

void jacobi_2d(Workload& w) {
  const int width = w.size(250, 4000), height = w.size(170, 3000);
  const auto in = w.random(width * height, 0.0F, 1.0F);
  const auto out = tabulate<float>(width, height, [&](int x, int y) {
    const int i = y * width + x;
    const bool on_edge = x == 0 || y == 0 || x == width - 1 || y == height - 1;
    return on_edge ? in[i] : (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]) / 4;
  });
  w.launch({width, height}, {16, 16}, w.input(in), w.output(out, 1e-6), width, height);
  w.needs(4.0 * width * height, Arithmetic::Float);
}

void heat_3d(Workload& w) {
  const int n = w.size(27, 190);
  const float rate = 0.125F;
  const auto in = w.random(n * n * n, 0.0F, 1.0F);
  const auto out = tabulate<float>(n * n * n, [&](int i) {
    double flow = 0;
    for (const int stride : {1, n, n * n}) {
      const int coordinate = i / stride % n;
      if (coordinate > 0) flow += in[i - stride] - in[i];
      if (coordinate < n - 1) flow += in[i + stride] - in[i];
    }
    return in[i] + rate * flow;
  });
  w.launch({n, n, n}, {8, 8, 4}, w.input(in), w.output(out, 1e-6), rate, n);
  w.needs(9.0 * n * n * n, Arithmetic::Float);
}

void convolution(Workload& w) {
  const int width = w.size(100, 1280), height = w.size(60, 720), radius = 3, side = 2 * radius + 1;
  const auto in = w.random(width * height, 0.0F, 1.0F), filter = w.random(side * side, -1.0F, 1.0F);
  const auto out = tabulate<float>(width, height, [&](int x, int y) {
    double sum = 0;
    for (int sy = std::max(y - radius, 0); sy <= std::min(y + radius, height - 1); ++sy)
      for (int sx = std::max(x - radius, 0); sx <= std::min(x + radius, width - 1); ++sx)
        sum += double{in[sy * width + sx]} * filter[(sy - y + radius) * side + sx - x + radius];
    return sum;
  });
  w.launch({width, height}, {16, 16}, w.input(in), w.input(filter), w.output(out, 2e-5), width, height,
           radius);
  w.needs(2.0 * side * side * width * height, Arithmetic::Float);
}

void median_3x3(Workload& w) {
  const int width = w.size(100, 640), height = w.size(60, 480);
  const auto in = w.random<uint8_t>(width * height, 0, 255);
  const auto out = tabulate<uint8_t>(width, height, [&](int x, int y) {
    std::array<uint8_t, 9> window{};
    for (int k = 0; k < 9; ++k)
      window[k] =
          in[std::clamp(y + k / 3 - 1, 0, height - 1) * width + std::clamp(x + k % 3 - 1, 0, width - 1)];
    std::ranges::sort(window);
    return window[4];
  });
  w.launch({width, height}, {8, 8}, w.input(in), w.output(out), width, height);
  w.needs(38.0 * width * height, Arithmetic::Integer);
}

const Registration kStencils{
    {"jacobi_2d", jacobi_2d},
    {"heat_3d", heat_3d},
    {"convolution", convolution},
    {"median_3x3", median_3x3},
};

}  // namespace
}  // namespace lockstep::bench
