// Kernels that were written after the compiler was tuned. One that it is later tuned on must leave this file.
#include <array>
#include <complex>
#include <numbers>
#include <numeric>

#include "tests/bench/workloads/reference.hpp"

namespace lockstep::bench {
namespace {

using std::numbers::pi;

void fft_256(Workload& w) {
  constexpr int kPoints = 256;
  const int transforms = w.size(20, 2000);
  const auto in = w.random(2 * kPoints * transforms, -1.0F, 1.0F);
  const auto roots =
      tabulate<std::complex<double>>(kPoints, [](int k) { return std::polar(1.0, -2 * pi * k / kPoints); });
  const auto out = for_blocks(in, 2 * kPoints, [&](std::span<float> block) {
    const std::vector<double> points(block.begin(), block.end());
    for (unsigned k = 0; k < kPoints; ++k) {
      double real = 0, imaginary = 0;
      for (unsigned j = 0; j < kPoints; ++j) {
        const std::complex<double> root = roots[j * k % kPoints];
        real += points[2 * j] * root.real() - points[2 * j + 1] * root.imag();
        imaginary += points[2 * j] * root.imag() + points[2 * j + 1] * root.real();
      }
      block[2 * k] = real;
      block[2 * k + 1] = imaginary;
    }
  });
  w.launch({transforms * kPoints / 2}, {kPoints / 2}, w.input(in), w.output(out, 1e-4));
  w.needs(5.0 * 8 * kPoints * transforms, Arithmetic::Float);
}

void kmeans_assign(Workload& w) {
  const int n = w.size(1000, 150'000), clusters = 24, features = 12;
  // Whole numbers, so that every platform finds the same distances.
  const auto whole = [&](int count) {
    const auto values = w.random(count, -100, 100);
    return std::vector<float>(values.begin(), values.end());
  };
  const auto points = whole(n * features), centres = whole(clusters * features);
  const auto nearest = tabulate<int>(n, [&](int i) {
    const auto distances = tabulate<float>(clusters, [&](int c) {
      return std::inner_product(&points[i * features], &points[i * features] + features,
                                &centres[c * features], 0.0F, std::plus{},
                                [](float a, float b) { return (a - b) * (a - b); });
    });
    return std::ranges::min_element(distances) - distances.begin();
  });
  w.launch({n}, {256}, w.input(points), w.input(centres), w.output(nearest), n, clusters, features);
  w.needs(3.0 * n * clusters * features, Arithmetic::Float);
}

void ray_spheres(Workload& w) {
  const int width = w.size(64, 800), height = w.size(48, 600), count = 40;
  const auto spheres = for_blocks(w.random(4 * count, -1.0F, 1.0F), 4, [](std::span<float> sphere) {
    sphere[2] += 3;
    sphere[3] = 0.2F + 0.1F * sphere[3];
  });
  const auto light = tabulate<float>(width, height, [&](int x, int y) {
    const std::array ray{1.0 * x / width - 0.5, 1.0 * y / height - 0.5, 1.0};
    const double ray_squared = std::inner_product(ray.begin(), ray.end(), ray.begin(), 0.0);
    double depth = 0;
    for (int s = 0; s < count; ++s) {
      const std::array<double, 3> centre{spheres[4 * s], spheres[4 * s + 1], spheres[4 * s + 2]};
      const double along = std::inner_product(ray.begin(), ray.end(), centre.begin(), 0.0);
      const double aside =
          std::inner_product(centre.begin(), centre.end(), centre.begin(), 0.0) - along * along / ray_squared;
      depth += 2 * std::sqrt(std::max(0.0, spheres[4 * s + 3] * spheres[4 * s + 3] - aside));
    }
    return std::exp(-depth);
  });
  // The root magnifies rounding at a sphere's rim.
  w.launch({width, height}, {16, 16}, w.input(spheres), w.output(light, 5e-3), count, width, height);
  w.needs(18.0 * count * width * height, Arithmetic::Float);
}

void lattice_boltzmann(Workload& w) {
  constexpr std::array kStepX{0, 1, 0, -1, 0, 1, -1, -1, 1}, kStepY{0, 0, 1, 0, -1, 1, 1, -1, -1};
  const int width = w.size(80, 1000), height = w.size(50, 600), cells = width * height;
  const float omega = 1.2F;
  const auto in = w.random(9 * cells, 0.05F, 0.15F);
  std::vector<float> out(in.size());
  for (int i = 0; i < cells; ++i) {
    std::array<double, 9> f{};
    for (int d = 0; d < 9; ++d)
      f[d] =
          in[d * cells + (i / width - kStepY[d] + height) % height * width + (i - kStepX[d] + width) % width];
    const double density = std::reduce(f.begin(), f.end());
    const double ux = std::inner_product(f.begin(), f.end(), kStepX.begin(), 0.0) / density;
    const double uy = std::inner_product(f.begin(), f.end(), kStepY.begin(), 0.0) / density;
    for (int d = 0; d < 9; ++d) {
      const double weight = d == 0 ? 4.0 / 9 : d < 5 ? 1.0 / 9 : 1.0 / 36;
      const double along = kStepX[d] * ux + kStepY[d] * uy;
      const double settled =
          weight * density * (1 + 3 * along + 4.5 * along * along - 1.5 * (ux * ux + uy * uy));
      out[d * cells + i] = f[d] + omega * (settled - f[d]);
    }
  }
  w.launch({width, height}, {64, 1}, w.input(in), w.output(out, 1e-5), omega, width, height);
  w.needs(130.0 * cells, Arithmetic::Float);
}

void dct_8x8(Workload& w) {
  const int width = w.size(96, 1920), height = w.size(64, 1080);
  const auto pixels = w.random<uint8_t>(width * height, 0, 255);
  const auto basis = tabulate<float>(
      8, 8, [](int k, int u) { return std::cos((2 * k + 1) * u * pi / 16) / std::sqrt(u == 0 ? 8 : 4); });
  const auto rows = tabulate<double>(width, height, [&](int x, int y) {
    double sum = 0;
    for (int k = 0; k < 8; ++k) sum += basis[x % 8 * 8 + k] * (pixels[y * width + x / 8 * 8 + k] - 128.0);
    return sum;
  });
  const auto out = tabulate<float>(width, height, [&](int x, int y) {
    double sum = 0;
    for (int k = 0; k < 8; ++k) sum += basis[y % 8 * 8 + k] * rows[(y / 8 * 8 + k) * width + x];
    return sum;
  });
  w.launch({width, height}, {8, 8}, w.input(pixels), w.input(basis), w.output(out, 5e-4), width);
  w.needs(33.0 * width * height, Arithmetic::Float);
}

void floyd_warshall(Workload& w) {
  const int n = w.size(40, 300);
  auto lengths = w.random(n * n, 1, 1000);
  for (int node = 0; node < n; ++node) lengths[node * n + node] = 0;
  auto shortest = lengths;
  for (int via = 0; via < n; ++via)
    for (int from = 0; from < n; ++from)
      for (int to = 0; to < n; ++to)
        shortest[from * n + to] =
            std::min(shortest[from * n + to], shortest[from * n + via] + shortest[via * n + to]);
  const BufferId distances = w.updated(lengths, shortest);
  for (int via = 0; via < n; ++via) w.launch({n, n}, {16, 16}, distances, n, via);
  w.needs(2.0 * n * n * n, Arithmetic::Integer);
}

void bfs_levels(Workload& w) {
  const int n = w.size(2000, 200'000);
  auto starts = w.random(n + 1, 2, 10);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
  const auto edges = w.random(starts.back(), 0, n - 1);
  std::vector<int> unvisited(n, -1), order{0};
  unvisited[0] = 0;
  auto levels = unvisited;
  for (size_t next = 0; next < order.size(); ++next) {
    const int node = order[next];
    for (int e = starts[node]; e < starts[node + 1]; ++e) {
      if (levels[edges[e]] != -1) continue;
      levels[edges[e]] = levels[node] + 1;
      order.push_back(edges[e]);
    }
  }
  const int depth = levels[order.back()];
  const BufferId rows = w.input(starts), targets = w.input(edges), found = w.updated(unvisited, levels),
                 frontiers = w.zeroed(depth * n);
  for (int level = 0; level < depth; ++level) w.launch({n}, {256}, rows, targets, found, frontiers, n, level);
  w.needs(2.0 * starts.back(), Arithmetic::Integer);
}

void crc32(Workload& w) {
  const int n = w.size(500, 40'000), length = 200;
  const auto packets = w.random<uint8_t>(n * length, 0, 255);
  const auto shift_out_byte = [](uint32_t crc) {
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0xedb88320;
    return crc;
  };
  const auto sums = tabulate<uint32_t>(n, [&](int i) {
    uint32_t crc = UINT32_MAX;
    for (int k = 0; k < length; ++k) crc = shift_out_byte(crc ^ packets[i * length + k]);
    return ~crc;
  });
  w.launch({n}, {64}, w.input(packets), w.input(tabulate<uint32_t>(256, shift_out_byte)), w.output(sums),
           length, n);
  w.needs(4.0 * n * length, Arithmetic::Integer);
}

void lennard_jones(Workload& w) {
  const int side = w.size(10, 40), n = side * side * side, listed = 48;
  const float cutoff_squared = 6.3F;
  // A cubic lattice, shaken by sixteenths so that the distances are exact.
  const auto shakes = w.random(4 * n, -2, 2);
  const auto positions = tabulate<float>(4, n, [&](int axis, int i) {
    const std::array place{i % side, i / side % side, i / side / side, 0};
    return place[axis] + shakes[4 * i + axis] / 16.0;
  });
  const auto picks = w.random(listed * n, 0, 124);
  const auto neighbours = tabulate<int>(n, listed, [&](int i, int k) {
    const int pick = picks[k * n + i];
    const int step = pick % 5 - 2 + (pick / 5 % 5 - 2) * side + (pick / 25 - 2) * side * side;
    return (i + n + (step == 0 ? 1 : step)) % n;
  });
  std::vector<float> forces(positions.size());
  for (int entry = 0; entry < listed * n; ++entry) {
    const int i = entry % n;
    const auto gap = [&](int axis) {
      return double{positions[4 * i + axis]} - positions[4 * neighbours[entry] + axis];
    };
    const double squared = gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2),
                 sixth = 1 / (squared * squared * squared);
    for (int axis = 0; axis < 3 && squared < cutoff_squared; ++axis)
      forces[4 * i + axis] += gap(axis) * sixth * (2 * sixth - 1) / squared;
  }
  w.launch({n}, {128}, w.input(positions), w.input(neighbours), w.output(forces, 1e-3), cutoff_squared,
           listed, n);
  w.needs(21.0 * listed * n, Arithmetic::Float);
}

void edit_distance(Workload& w) {
  constexpr int kLength = 32;
  const int n = w.size(256, 30'000);
  const auto words = w.random<uint8_t>(n * kLength, 'a', 'd'), pattern = w.random<uint8_t>(kLength, 'a', 'd');
  const auto distances = tabulate<int>(n, [&](int i) {
    std::array<std::array<int, kLength + 1>, kLength + 1> table{};
    for (int r = 0; r <= kLength; ++r) {
      for (int c = 0; c <= kLength; ++c) {
        table[r][c] = r == 0 || c == 0
                          ? r + c
                          : std::min({table[r - 1][c] + 1, table[r][c - 1] + 1,
                                      table[r - 1][c - 1] + (words[i * kLength + r - 1] != pattern[c - 1])});
      }
    }
    return table[kLength][kLength];
  });
  w.launch({n}, {64}, w.input(words), w.input(pattern), w.output(distances), n);
  w.needs(5.0 * kLength * kLength * n, Arithmetic::Integer);
}

const Registration kUntuned{
    Untuned{},
    {
        {"fft_256", fft_256},
        {"kmeans_assign", kmeans_assign},
        {"ray_spheres", ray_spheres},
        {"lattice_boltzmann", lattice_boltzmann},
        {"dct_8x8", dct_8x8},
        {"floyd_warshall", floyd_warshall},
        {"bfs_levels", bfs_levels},
        {"crc32", crc32},
        {"lennard_jones", lennard_jones},
        {"edit_distance", edit_distance},
    },
};

}  // namespace
}  // namespace lockstep::bench
