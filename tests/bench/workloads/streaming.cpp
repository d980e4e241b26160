// One pass over memory, in scalars, vectors and structs.
#include "tests/bench/workloads/reference.hpp"

namespace lockstep::bench {
namespace {

void saxpy(Workload& w) {
  const int n = w.size(100'000, 16'000'000);
  const auto x = w.random(n, -1.0F, 1.0F), y = w.random(n, -1.0F, 1.0F);
  const auto out = tabulate<float>(n, [&](int i) { return 2.5 * x[i] + y[i]; });
  w.launch({n}, {256}, w.input(x), w.input(y), w.output(out, 1e-6), 2.5F, n);
  w.needs(2.0 * n, Arithmetic::Float);
}

void blend_float4(Workload& w) {
  const int n = w.size(30'000, 3'000'000);
  const auto top = w.random(4 * n, 0.0F, 1.0F), bottom = w.random(4 * n, 0.0F, 1.0F);
  const auto out = tabulate<float>(4, n, [&](int channel, int i) {
    return std::min(top[4 * i + channel] + (1.0 - top[4 * i + 3]) * bottom[4 * i + channel], 1.0);
  });
  w.launch({n}, {}, w.input(top), w.input(bottom), w.output(out, 1e-6), n);
  w.needs(17.0 * n, Arithmetic::Float);
}

void grayscale_uchar4(Workload& w) {
  const int width = w.size(200, 3840), height = w.size(150, 2160);
  const auto pixels = w.random<uint8_t>(4 * width * height, 0, 255);
  const auto out = for_blocks(pixels, 4, [](std::span<uint8_t> pixel) {
    std::ranges::fill(pixel.first(3), (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2] + 128) >> 8);
  });
  w.launch({width, height}, {16, 16}, w.input(pixels), w.output(out), width, height);
  w.needs(8.0 * width * height, Arithmetic::Integer);
}

void particles(Workload& w) {
  enum Field { X, Y, Z, Vx, Vy, Vz, Mass, Charge, Fields };
  const int n = w.size(20'000, 2'000'000);
  const float field = 3, dt = 0.25F;
  const auto in = w.random(Fields * n, 0.1F, 2.0F);
  const auto out = for_blocks(in, Fields, [&](std::span<float> p) {
    p[Vx] += field * p[Charge] / p[Mass] * dt;
    p[Vz] -= 9.81F * dt;
    p[X] += p[Vx] * dt;
    p[Y] += p[Vy] * dt;
    p[Z] = std::max(p[Z] + p[Vz] * dt, 0.0F);
  });
  w.launch({n}, {128}, w.input(in), w.output(out, 1e-5), field, dt, n);
  w.needs(12.0 * n, Arithmetic::Float);
}

void normalize_half(Workload& w) {
  const int rows = w.size(60, 8000), channels = 512;
  const auto halves = [&](int count) {
    const auto values = w.random(count, -2.0F, 2.0F);
    return std::vector<_Float16>(values.begin(), values.end());
  };
  const auto in = halves(rows * channels), scale = halves(channels), shift = halves(channels);
  const auto out = tabulate<_Float16>(channels, rows, [&](int channel, int row) {
    const float x = float{in[row * channels + channel]} * float{scale[channel]} + float{shift[channel]};
    return x * std::clamp(x / 6 + 0.5F, 0.0F, 1.0F);
  });
  w.launch({channels, rows}, {64, 1}, w.input(in), w.input(scale), w.input(shift), w.output(out, 5e-3),
           channels);
  w.needs(7.0 * rows * channels, Arithmetic::Float);
}

const Registration kStreaming{
    {"saxpy", saxpy},         {"blend_float4", blend_float4},     {"grayscale_uchar4", grayscale_uchar4},
    {"particles", particles}, {"normalize_half", normalize_half},
};

}  // namespace
}  // namespace lockstep::bench
