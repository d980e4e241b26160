#include <bit>
#include <sycl/ext/oneapi/dot_product.hpp>

#include "expect.hpp"

namespace {

using sycl::ext::oneapi::bfloat16;

void floats(sycl::queue& queue) {
  expect_as_on_host(queue, "half", [](int i) {
    const sycl::half x = i * 0.125F;
    return sycl::half(sycl::fma(x, x, sycl::sqrt(x)) / (x + sycl::half(1)) + sycl::sin(x));
  });
  expect_as_on_host(queue, "double", [](int i) { return 1 / (i + 3.0) + static_cast<double>(1L << i % 60); });
  expect_as_on_host(queue, "bfloat16", [](int i) {
    const sycl::vec<bfloat16, 4> parts = sycl::float4(i * 1.01F, 2, 3, 4).convert<bfloat16>();
    return sycl::bit_cast<uint16_t>(bfloat16(parts[0] * bfloat16(i + 0.3F)));
  });
}

void vectors(sycl::queue& queue) {
  expect_as_on_host(queue, "vec", [](int i) {
    sycl::int8 wide(sycl::int4(i, 2, 3, 4), sycl::int4(5, 6, 7, -i));
    wide.odd() = sycl::int4(wide.even()) * 3;
    const sycl::int8 chosen = sycl::select(wide, -wide, wide > 20);
    return chosen[i % 8] + chosen.as<sycl::short16>()[3];
  });
  expect_as_on_host(queue, "conversions", [](int i) {
    const sycl::float3 x(i * 0.5F, i * -0.25F, i);
    return x.convert<int, sycl::rounding_mode::rte>().x() + x.convert<long, sycl::rounding_mode::rtn>().y() +
           x.convert<uint8_t, sycl::rounding_mode::rtp>().z() + x.convert<sycl::half>().convert<short>().z();
  });
  expect_as_on_host(queue, "marray", [](int i) {
    const sycl::marray<float, 5> x(i, 1, 2, 3, 4);
    const sycl::marray<bool, 5> is_large = x * 2 > 5;
    return sycl::fmax(x, 2.5F)[i % 5] + (is_large[0] ? 1 : 0);
  });
  expect_as_on_host(queue, "geometry", [](int i) {
    const sycl::double3 a(i, 1, 2), b(3, i, 5);
    return sycl::length(sycl::cross(a, b)) + sycl::dot(sycl::normalize(a), b);
  });
}

void integers(sycl::queue& queue) {
  expect_as_on_host(queue, "integer functions", [](int i) {
    const unsigned x = i * 0x9E3779B9U;
    return sycl::mul_hi(x, x) + sycl::clz(x) + sycl::rotate(x, 5U) + sycl::add_sat(x, x) + sycl::hadd(x, 7U) +
           sycl::ext::oneapi::dot_acc(x, 0x01020304U, 1);
  });
  expect_as_on_host(queue, "LLVM's intrinsics", [](int i) {
    const uint64_t x = i * 0x9E3779B97F4A7C15U;
    uint64_t product = 0;
    int sum = 0;
    const bool overflows =
        __builtin_mul_overflow(x, x >> 60, &product) != __builtin_add_overflow(i, INT32_MAX - 50, &sum);
    return __builtin_bswap64(x) + __builtin_bitreverse32(x) + std::rotl(x, i) + std::countr_zero(x) +
           std::popcount(x) + (x << 9 | product >> 55) + sum + (overflows ? 1 : 0) + (x > 77 ? x - 77 : 0);
  });
}

/// The optimiser makes narrow integers of its own, for switches, masks and closed forms of sums.
void odd_widths(sycl::queue& queue) {
  expect_as_on_host(queue, "_BitInt", [](int i) {
    const auto small = static_cast<_BitInt(5)>(i);
    const auto large = static_cast<unsigned _BitInt(40)>(i) << 35;
    return static_cast<long>(small / static_cast<_BitInt(5)>(3)) +
           static_cast<long>((large * large + large) >> 3) + (small < 0 ? 1 : 0);
  });
  expect_as_on_host(queue, "a switch on two bits", [](int i) {
    switch (i & 3) {
      case 0: return i / 7;
      case 1: return i * i;
      case 2: return 100 % (i + 1);
      default: return sycl::clz(i);
    }
  });
  expect_as_on_host(queue, "sums in closed form", [](int i) {
    int narrow = 0;
    long wide = 0;
    for (int k = 0; k < i; ++k) narrow += k * k;
    for (long k = 0; k < i * 1000L; ++k) wide += k;
    return narrow + wide;
  });
  expect_as_on_host(queue, "bit-fields", [](int i) {
    struct __attribute__((packed)) Fields {
      int low : 3;
      unsigned middle : 17;
      int high : 4;
    } fields[3] = {};
    fields[i % 3] = {i, i * 2000U, -i};
    return fields[1].low + fields[1].middle + fields[i % 2].high;
  });
}

}  // namespace

int main() {
  sycl::queue queue;
  floats(queue);
  vectors(queue);
  integers(queue);
  odd_widths(queue);
  return verdict();
}
