#include <complex>
#include <sycl/ext/intel/math.hpp>

#include "expect.hpp"

// The std:: functions and Intel's come from DPC++'s device libraries, which are linked into the module.

namespace {

template <class T>
void real(sycl::queue& queue, const std::string& type) {
  expect_as_on_host(queue, "sycl:: maths on " + type, [](int i) -> T {
    const T x = i / T(25) + T(0.11);
    int exponent = 0;
    T cosine = 0;
    const T fraction = sycl::frexp(x, sycl::private_ptr<int>(&exponent));
    const T sine = sycl::sincos(x, sycl::private_ptr<T>(&cosine));
    return sycl::exp(x) + sycl::log(x) + sycl::pow(x, T(1.5)) + sycl::pown(x, 3) + sycl::rsqrt(x) +
           sycl::atan2(x, T(2)) + sycl::erf(x) + sycl::tgamma(x) + sycl::smoothstep(T(1), T(3), x) +
           fraction * exponent + sine * cosine;
  });
  expect_as_on_host(queue, "std:: maths on " + type, [](int i) -> T {
    const T x = i / T(25) + T(0.11);
    int quotient = 0;
    T whole = 0;
    const T parts = std::modf(x, &whole) + std::remquo(x, T(0.7), &quotient);
    return std::sin(x) + std::tanh(x) + std::cbrt(x) + std::log1p(x) + std::hypot(x, T(3)) +
           std::pow(x, 2 + i % 3) + std::ldexp(x, i % 4) + std::lgamma(x) + std::fmod(x, T(0.7)) +
           std::round(x) + std::scalbn(x, 2) + std::ilogb(x) + std::fdim(x, T(1)) + std::abs(i - 50) +
           std::div(i, 7).rem + parts + whole + quotient + (std::signbit(x - 1) ? 1 : 0);
  });
  expect_as_on_host(queue, "complex " + type, [](int i) -> T {
    const std::complex<T> z(i / T(50) + T(0.1), T(0.7));
    const std::complex<T> sum =
        z * z / (z + T(2)) + std::exp(z) + std::sqrt(z) + std::log(z) + std::asinh(z) + std::pow(z, z);
    return std::abs(sum) + std::arg(sum);
  });
}

void others(sycl::queue& queue) {
  namespace intel = sycl::ext::intel::math;
  expect_in_groups(
      queue, "native maths",
      [](sycl::nd_item<1> item) {
        const float x = 1 + item.get_global_id(0) / 256.0F;
        return sycl::native::exp(x) + sycl::native::divide(1.0F, x) + sycl::native::powr(x, 2.0F) +
               sycl::native::sin(x);
      },
      [](size_t i) {
        const double x = 1 + i / 256.0;
        return std::exp(x) + 1 / x + x * x + std::sin(x);
      });
  expect_in_groups(
      queue, "Intel's maths",
      [](sycl::nd_item<1> item) {
        const unsigned id = item.get_global_id(0);
        return intel::saturate(id / 128.0F) + intel::byte_perm(id, 0U, 0x4404U) +
               intel::float2int_ru(id + 0.5F) + intel::fadd_rz(1.0F, 2.0F);
      },
      [](size_t i) { return std::min(i / 128.0, 1.0) + i * 256 + i + 4; });
  expect_as_on_host(queue, "a fence against reassociation",
                    [](int i) { return __arithmetic_fence(i + 1e8F) - 1e8F; });
}

}  // namespace

int main() {
  sycl::queue queue;
  real<float>(queue, "float");
  real<double>(queue, "double");
  others(queue);
  return verdict();
}
