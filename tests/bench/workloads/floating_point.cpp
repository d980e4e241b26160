// Kernels that spend their time in float and double arithmetic.
#include <numbers>
#include <numeric>

#include "tests/bench/workloads/reference.hpp"

namespace lockstep::bench {
namespace {

void mandelbrot(Workload& w) {
  const int width = w.size(90, 1200), height = w.size(75, 1000), limit = w.size(64, 256);
  const float step = 3.0F / width;
  const auto counts = tabulate<int>(width, height, [&](int px, int py) {
    const float cx = -2.0F + px * step, cy = -1.25F + py * step;
    int count = 0;
    for (float x = 0, y = 0; count < limit && x * x + y * y <= 4; ++count)
      std::tie(x, y) = std::pair(x * x - y * y + cx, 2 * x * y + cy);
    return count;
  });
  w.launch({width, height}, {16, 16}, w.output(counts), width, height, step, limit);
  w.needs(8 * std::reduce(counts.begin(), counts.end(), 0.0), Arithmetic::Float);
}

void black_scholes(Workload& w) {
  const int n = w.size(20'000, 4'000'000);
  const float rate = 0.02F, volatility = 0.3F;
  const auto spots = w.random(n, 5.0F, 30.0F), strikes = w.random(n, 1.0F, 100.0F),
             years = w.random(n, 0.25F, 10.0F);
  const auto normal_cdf = [](double d) { return std::erfc(-d / std::numbers::sqrt2) / 2; };
  const auto calls = tabulate<float>(n, [&](int i) {
    const double spot = spots[i], strike = strikes[i], t = years[i], spread = volatility * std::sqrt(t);
    const double d1 = (std::log(spot / strike) + rate * t) / spread + spread / 2;
    return spot * normal_cdf(d1) - strike * std::exp(-rate * t) * normal_cdf(d1 - spread);
  });
  w.launch({n}, {256}, w.input(spots), w.input(strikes), w.input(years), w.output(calls, 1e-4), rate,
           volatility, n);
  w.needs((50 + 4 * kFunction) * n, Arithmetic::Float);
}

void gabor(Workload& w) {
  const int n = w.size(20'000, 2'000'000);
  const float step = 2.0F / n, gamma = 2.2F;
  const auto samples = w.random(n, 0.01F, 2.0F);
  const auto out = tabulate<float>(2, n, [&](int part, int i) {
    const double t = i * step;
    const double amplitude = std::tanh(std::pow(double{samples[i]}, gamma)) * std::exp(-t * t);
    return amplitude * (part == 0 ? std::cos(40 * t) : std::sin(40 * t));
  });
  w.launch({n}, {256}, w.input(samples), w.output(out, 1e-5), step, gamma, n);
  w.needs((6 + 6 * kFunction) * n, Arithmetic::Float);
}

void haversine_double(Workload& w) {
  const int n = w.size(10'000, 1'000'000);
  const double latitude = 0.9, longitude = 0.2;
  const auto latitudes = w.random(n, -0.7, 1.5), longitudes = w.random(n, -3.1, 3.1);
  const auto angles = tabulate<double>(n, [&](int i) {
    const double north = std::sin((latitudes[i] - latitude) / 2),
                 east = std::sin((longitudes[i] - longitude) / 2);
    return 2 *
           std::asin(std::sqrt(north * north + std::cos(latitudes[i]) * std::cos(latitude) * east * east));
  });
  w.launch({n}, {128}, w.input(latitudes), w.input(longitudes), w.output(angles, 1e-13), latitude, longitude,
           n);
  w.needs((11 + 4 * kFunction) * n, Arithmetic::Double);
}

void logistic_double(Workload& w) {
  const int n = w.size(10'000, 2'000'000);
  const auto scores = w.random(n, -5.0, 5.0), labels = w.random(n, 0.0, 1.0);
  const auto losses =
      tabulate<double>(n, [&](int i) { return std::log1p(std::exp(scores[i])) - labels[i] * scores[i]; });
  w.launch({n}, {}, w.input(scores), w.input(labels), w.output(losses, 1e-12), n);
  w.needs((7 + 3 * kFunction) * n, Arithmetic::Double);
}

void nbody(Workload& w) {
  const int n = w.size(512, 4096), group = 128;
  const float softening = 0.01F;
  const auto bodies = w.random(4 * n, 0.0F, 1.0F);
  std::vector<double> sums(bodies.size());
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      const auto offset = [&](int axis) { return double{bodies[4 * j + axis]} - bodies[4 * i + axis]; };
      const double squared =
          offset(0) * offset(0) + offset(1) * offset(1) + offset(2) * offset(2) + softening;
      const double pull = bodies[4 * j + 3] / (squared * std::sqrt(squared));
      for (int axis = 0; axis < 3; ++axis) sums[4 * i + axis] += offset(axis) * pull;
    }
  }
  // Large terms of both signs cancel in these sums.
  const BufferId accelerations = w.output(std::vector<float>(sums.begin(), sums.end()), 2e-3);
  w.launch({n}, {group}, w.input(bodies), accelerations, LocalMemory{sizeof(float) * 4 * group}, softening,
           n);
  w.needs(19.0 * n * n, Arithmetic::Float);
}

const Registration kFloatingPoint{
    {"mandelbrot", mandelbrot},
    {"black_scholes", black_scholes},
    {"gabor", gabor},
    {"haversine_double", haversine_double},
    {"logistic_double", logistic_double},
    {"nbody", nbody},
};

}  // namespace
}  // namespace lockstep::bench
