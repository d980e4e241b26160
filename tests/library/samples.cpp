#include "tests/library/samples.hpp"

#include <array>
#include <climits>
#include <cmath>
#include <numbers>
#include <random>

namespace lockstep::library_test {
namespace {

constexpr std::array kEdgeIntegers = {0, 1,   -1,   2,    -2,    3,         -3,      4,
                                      5, 130, -150, 2100, -2100, 0x1234567, INT_MAX, INT_MIN};

class Sampler {
 public:
  explicit Sampler(const Format& format) : format_(format) {}

  Operands draw() {
    const double x = number();
    // An exponent that keeps x^y within the format's range.
    const double power = between(-1.2, 1.05) * format_.max_exponent / std::log2(std::abs(x));
    const double y = random_() % 2 == 0 ? number() : format_.round(power);
    const int n = random_() % 2 == 0 && std::abs(power) < INT_MAX ? power : between(-40, 40);
    return {to_bits(x), to_bits(y), static_cast<uint64_t>(n)};
  }

 private:
  long double between(long double low, long double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }

  long double with_exponent(int lowest, int highest) {
    return std::ldexp(between(1, 2), std::floor(between(lowest, highest + 1)));
  }

  long double magnitude() {
    switch (random_() % 8) {
      case 0:
      case 1: return with_exponent(format_.min_exponent() - format_.digits, format_.max_exponent);
      case 2: return with_exponent(-format_.digits, format_.digits);
      case 3: return 1 + between(-1, 1) * with_exponent(-format_.digits, -1);
      case 4: return std::rint(with_exponent(0, format_.digits)) * std::numbers::pi_v<long double> / 2;
      case 5: return between(0, 1.2 * format_.max_exponent);
      case 6: return between(0, 2);
      default: return between(0, 30);
    }
  }

  double number() { return format_.round(random_() % 2 == 0 ? magnitude() : -magnitude()); }

  const Format& format_;
  std::mt19937_64 random_{1};
};

/// Zeros, infinities, NaN, the ends of the denormal and normal ranges, and small whole and half numbers.
std::vector<double> edge_values(const Format& format) {
  const double tiniest = format.ulp(0);
  const double smallest_normal = std::ldexp(1.0, format.min_exponent());
  const double epsilon = format.ulp(1);
  std::vector<double> values = {NAN};
  // The last is the double that comes nearest to a multiple of pi / 2.
  for (const double value : {0.0,
                             tiniest,
                             3 * tiniest,
                             smallest_normal - tiniest,
                             smallest_normal,
                             0.5 - epsilon / 4,
                             0.5,
                             1 - epsilon / 2,
                             1.0,
                             1 + epsilon,
                             1.5,
                             2.0,
                             2.5,
                             3.0,
                             4.0,
                             7.0,
                             0.5 / epsilon + 0.5,
                             1 / epsilon + 1,
                             2 / epsilon,
                             format.largest(),
                             HUGE_VAL,
                             0x1.6ac5b262ca1ffp849}) {
    values.insert(values.end(), {format.round(value), format.round(-value)});
  }
  return values;
}

}  // namespace

std::vector<Operands> real_samples(const Format& format, size_t random_count) {
  std::vector<Operands> samples;
  const std::vector<double> edges = edge_values(format);
  for (const double x : edges) {
    for (size_t i = 0; i < edges.size(); ++i) {
      samples.push_back(
          {to_bits(x), to_bits(edges[i]), static_cast<uint64_t>(kEdgeIntegers[i % kEdgeIntegers.size()])});
    }
  }
  Sampler sampler(format);
  for (size_t i = 0; i < random_count; ++i) samples.push_back(sampler.draw());
  return samples;
}

std::vector<Operands> integer_samples(int bits) {
  const uint64_t sign = uint64_t{1} << (bits - 1);
  const std::array<uint64_t, 9> edges = {0,           1, 2, sign - 2, sign - 1, sign, sign + 1, ~uint64_t{1},
                                         ~uint64_t{0}};
  std::vector<Operands> samples;
  for (const uint64_t a : edges) {
    for (const uint64_t b : edges) {
      for (const uint64_t c : edges) samples.push_back({a, b, c});
    }
  }
  std::mt19937_64 random(1);
  const auto draw = [&] {
    const auto value = static_cast<int64_t>(random()) >> (64 - bits);
    return static_cast<uint64_t>(value >> (random() % bits));
  };
  for (int i = 0; i < 3000; ++i) samples.push_back({draw(), draw(), draw()});
  return samples;
}

}  // namespace lockstep::library_test
