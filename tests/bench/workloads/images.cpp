// Kernels that read RGBA images of bytes through a sampler, and write RGBA images of floats.
#include "tests/bench/workloads/reference.hpp"

namespace lockstep::bench {
namespace {

constexpr int kChannels = 4;

struct Picture {
  Picture(Workload& w, int width, int height)
      : width(width), height(height), bytes(w.random<uint8_t>(kChannels * width * height, 0, 255)) {}

  /// The edge is repeated.
  double at(int x, int y, int channel) const {
    const int texel = std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1);
    return bytes[kChannels * texel + channel] / 255.0;
  }

  int width;
  int height;
  std::vector<uint8_t> bytes;
};

void image_resize(Workload& w) {
  const Picture in(w, w.size(80, 1280), w.size(44, 720));
  const int width = in.width * 3 / 2, height = in.height * 3 / 2;
  const auto out = tabulate<float>(kChannels * width, height, [&](int i, int row) {
    const int column = i / kChannels, channel = i % kChannels;
    const double u = (column + 0.5) * in.width / width - 0.5, v = (row + 0.5) * in.height / height - 0.5;
    const int x = static_cast<int>(std::floor(u)), y = static_cast<int>(std::floor(v));
    const auto along = [&](int line) {
      return std::lerp(in.at(x, line, channel), in.at(x + 1, line, channel), u - x);
    };
    return std::lerp(along(y), along(y + 1), v - y);
  });
  // OpenCL sets no bound on a filter's error, and hardware keeps 8 bits of each weight.
  w.launch({width, height}, {16, 16}, w.as_image(w.input(in.bytes), in.width, in.height),
           w.as_image(w.output(out, 1e-2), width, height));
  w.needs(64.0 * width * height, Arithmetic::Float);
}

void image_convolution(Workload& w) {
  const Picture in(w, w.size(100, 1920), w.size(60, 1080));
  const auto filter = w.random(9, -1.0F, 1.0F);
  const auto out = tabulate<float>(kChannels * in.width, in.height, [&](int i, int y) {
    double sum = 0;
    for (int k = 0; k < 9; ++k)
      sum += filter[k] * in.at(i / kChannels + k % 3 - 1, y + k / 3 - 1, i % kChannels);
    return sum;
  });
  w.launch({in.width, in.height}, {16, 16}, w.as_image(w.input(in.bytes), in.width, in.height),
           w.input(filter), w.as_image(w.output(out, 1e-5), in.width, in.height));
  w.needs((9 * 2.0 + 1) * kChannels * in.width * in.height, Arithmetic::Float);
}

const Registration kImages{
    {"image_resize", image_resize},
    {"image_convolution", image_convolution},
};

}  // namespace
}  // namespace lockstep::bench
