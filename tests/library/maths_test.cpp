#include <fmt/core.h>
#include <mpfr.h>

#include <array>
#include <catch2/catch.hpp>
#include <climits>
#include <cmath>

#include "tests/library/evaluate.hpp"
#include "tests/library/samples.hpp"

namespace lockstep::library_test {
namespace {

using Real = long double;
constexpr std::array kFormats = {kHalf, kFloat, kDouble};

/// MPFR stands in where the C library has no such function.
struct Precise {
  mpfr_t value;
  explicit Precise(Real initial = 0) {
    mpfr_init2(value, 80);
    mpfr_set_ld(value, initial, MPFR_RNDN);
  }
  ~Precise() { mpfr_clear(value); }
};

Real precisely(auto function, auto... operands) {
  Precise result;
  function(result.value, operands..., MPFR_RNDN);
  return mpfr_get_ld(result.value, MPFR_RNDN);
}
Real unary(auto function, Real x) { return precisely(function, Precise(x).value); }
Real binary(auto function, Real x, Real y) { return precisely(function, Precise(x).value, Precise(y).value); }

Real larger_magnitude(Real x, Real y) {
  return fabsl(x) > fabsl(y) ? x : fabsl(y) > fabsl(x) ? y : fmaxl(x, y);
}

Real fraction(Real x, const Format& format) {
  if (std::isnan(x) || x == 0 || std::isinf(x)) return std::isnan(x) ? x : copysignl(0, x);
  return fminl(format.round(x - floorl(x)), 1 - format.ulp(0.5));
}

Real next_after(Real x, Real y, const Format& format) {
  if (std::isunordered(x, y) || x == y) return x == y ? y : NAN;
  if (std::isinf(x)) return copysignl(format.largest(), x);
  return format.round(nextafterl(x, y), y > x ? ceill : floorl);
}

Real low_quotient_bits(Real x, Real y) {
  Precise rest;
  long quotient = 0;
  mpfr_remquo(rest.value, &quotient, Precise(x).value, Precise(y).value, MPFR_RNDN);
  return mpfr_nan_p(rest.value) ? 0 : quotient % 128;
}

struct Function {
  /// Of `x`, `y` and the int `n`. The variables `w` and the int `e` can take second results.
  const char* expression;
  /// OpenCL's limits in ULPs, for each of kFormats.
  std::array<double, 3> bounds;
  Real (*exact)(Real x, Real y, long n, const Format& format);
};

constexpr std::array kRounded = {0.5, 0.5, 0.5};
constexpr std::array kExact = {0.0, 0.0, 0.0};

#define IS(value)                                                               \
  []([[maybe_unused]] Real x, [[maybe_unused]] Real y, [[maybe_unused]] long n, \
     [[maybe_unused]] const Format& format) -> Real { return value; }

const Function kFunctions[] = {
    {"acos(x)", {2, 4, 4}, IS(acosl(x))},
    {"acosh(x)", {2, 4, 4}, IS(acoshl(x))},
    {"acospi(x)", {2, 5, 5}, IS(acosl(x) / M_PIl)},
    {"asin(x)", {2, 4, 4}, IS(asinl(x))},
    {"asinh(x)", {2, 4, 4}, IS(asinhl(x))},
    {"asinpi(x)", {2, 5, 5}, IS(asinl(x) / M_PIl)},
    {"atan(x)", {2, 5, 5}, IS(atanl(x))},
    {"atan2(x, y)", {2, 6, 6}, IS(atan2l(x, y))},
    {"atan2pi(x, y)", {2, 6, 6}, IS(atan2l(x, y) / M_PIl)},
    {"atanh(x)", {2, 5, 5}, IS(atanhl(x))},
    {"atanpi(x)", {2, 5, 5}, IS(atanl(x) / M_PIl)},
    {"cbrt(x)", {2, 2, 2}, IS(cbrtl(x))},
    {"ceil(x)", kExact, IS(ceill(x))},
    {"copysign(x, y)", kExact, IS(copysignl(x, y))},
    {"cos(x)", {2, 4, 4}, IS(cosl(x))},
    {"cosh(x)", {2, 4, 4}, IS(coshl(x))},
    {"cospi(x)", {2, 4, 4}, IS(unary(mpfr_cospi, x))},
    {"degrees(x)", {2, 2, 2}, IS(x * 180 / M_PIl)},
    {"erf(x)", {4, 16, 16}, IS(erfl(x))},
    {"erfc(x)", {4, 16, 16}, IS(erfcl(x))},
    {"exp(x)", {2, 3, 3}, IS(expl(x))},
    {"exp10(x)", {2, 3, 3}, IS(exp10l(x))},
    {"exp2(x)", {2, 3, 3}, IS(exp2l(x))},
    {"expm1(x)", {2, 3, 3}, IS(expm1l(x))},
    {"fabs(x)", kExact, IS(fabsl(x))},
    {"fdim(x, y)", kRounded, IS(fdiml(x, y))},
    {"floor(x)", kExact, IS(floorl(x))},
    {"fma(x, y, x)", kRounded, IS(fmal(x, y, x))},
    {"fmod(x, y)", kExact, IS(fmodl(x, y))},
    {"fract(x, &w)", kExact, IS(fraction(x, format))},
    {"(fract(x, &w), w)", kExact, IS(floorl(x))},
    {"frexp(x, &e)", kExact, IS(x == 0 || !std::isfinite(x) ? x : ldexpl(x, -1 - ilogbl(x)))},
    {"(frexp(x, &e), e)", kExact, IS(x == 0 || !std::isfinite(x) ? 0 : ilogbl(x) + 1)},
    {"hypot(x, y)", {2, 4, 4}, IS(hypotl(x, y))},
    {"ilogb(x)", kExact,
     IS(x == 0             ? INT_MIN
        : std::isfinite(x) ? ilogbl(x)
                           : INT_MAX)},
    {"ldexp(x, n)", kRounded, IS(ldexpl(x, n))},
    {"log(x)", {2, 3, 3}, IS(logl(x))},
    {"log10(x)", {2, 3, 3}, IS(log10l(x))},
    {"log1p(x)", {2, 2, 2}, IS(log1pl(x))},
    {"log2(x)", {2, 3, 3}, IS(log2l(x))},
    {"logb(x)", kExact, IS(logbl(x))},
    // Adding zero hides which of two zeros is chosen, which OpenCL leaves open.
    {"maxmag(x, y) + 0", kExact, IS(larger_magnitude(x, y) + 0)},
    {"minmag(x, y) + 0", kExact,
     IS((fabsl(x) < fabsl(y)   ? x
         : fabsl(y) < fabsl(x) ? y
                               : fminl(x, y)) +
        0)},
    {"modf(x, &w)", kExact, IS(modfl(x, &y))},
    {"(modf(x, &w), w)", kExact, IS(truncl(x))},
    {"nextafter(x, y)", kExact, IS(next_after(x, y, format))},
    {"pow(x, y)", {4, 16, 16}, IS(powl(x, y))},
    {"pown(x, n)", {4, 16, 16}, IS(powl(x, n))},
    {"powr(x, y)", {4, 16, 16}, IS(std::isnan(y) ? y : binary(mpfr_powr, x, y))},
    {"radians(x)", {2, 2, 2}, IS(x * M_PIl / 180)},
    {"remainder(x, y)", kExact, IS(remainderl(x, y))},
    {"(remquo(x, y, &e), e)", kExact, IS(low_quotient_bits(x, y))},
    {"rint(x)", kExact, IS(rintl(x))},
    {"rootn(x, n)", {4, 16, 16}, IS(precisely(mpfr_rootn_si, Precise(x).value, n))},
    {"round(x)", kExact, IS(roundl(x))},
    {"rsqrt(x)", {1, 2, 2}, IS(1 / sqrtl(x))},
    {"sign(x)", kExact, IS(std::isnan(x) ? 0 : copysignl(x != 0, x))},
    {"sin(x)", {2, 4, 4}, IS(sinl(x))},
    {"sincos(x, &w)", {2, 4, 4}, IS(sinl(x))},
    {"(sincos(x, &w), w)", {2, 4, 4}, IS(cosl(x))},
    {"sinh(x)", {2, 4, 4}, IS(sinhl(x))},
    {"sinpi(x)", {2, 4, 4}, IS(unary(mpfr_sinpi, x))},
    {"sqrt(x)", kRounded, IS(sqrtl(x))},
    {"step(x, y)", kExact, IS(y < x ? 0 : 1)},
    {"tan(x)", {2, 5, 5}, IS(tanl(x))},
    {"tanh(x)", {2, 5, 5}, IS(tanhl(x))},
    {"tanpi(x)", {2, 6, 6}, IS(unary(mpfr_tanpi, x))},
    {"tgamma(x)", {4, 16, 16}, IS(tgammal(x))},
    {"trunc(x)", kExact, IS(truncl(x))},
};

std::vector<uint64_t> evaluate_real(const Format& format, const std::string& expression,
                                    const std::vector<Operands>& samples,
                                    device::Engine engine = device::Engine::Interpreter) {
  return evaluate(
      fmt::format("typedef {} T; T x = as_double(a), y = as_double(b), w; int n = c, e;", format.name),
      fmt::format("as_ulong((double)({}))", expression), samples, engine);
}

/// Checks the function against its bound, and gives the largest error.
double check_accuracy(const Function& function, size_t format_index, const std::vector<Operands>& samples) {
  const Format& format = kFormats[format_index];
  const std::vector<uint64_t> results = evaluate_real(format, function.expression, samples);
  double worst = 0;
  std::string worst_case;
  for (size_t i = 0; i < samples.size(); ++i) {
    const double x = from_bits(samples[i].a);
    const double y = from_bits(samples[i].b);
    const int n = static_cast<int>(samples[i].c);
    const Real exact = function.exact(x, y, n, format);
    const double error = format.error(from_bits(results[i]), exact);
    if (error <= worst) continue;
    worst = error;
    worst_case =
        fmt::format("x = {:a}, y = {:a}, n = {}: {:a}, not {:a}", x, y, n, from_bits(results[i]), exact);
  }
  INFO(format.name << " " << function.expression << " at " << worst_case);
  CHECK(worst <= function.bounds[format_index]);
  return worst;
}

std::array<std::vector<Operands>, 3> samples_of_each_format(size_t count) {
  return {real_samples(kHalf, count), real_samples(kFloat, count), real_samples(kDouble, count)};
}

/// Checks `condition` for each whole `n` from `first` to `last`, with `x` the same number.
void check_for_each(const Format& format, const char* condition, int first = 0, int last = 0) {
  std::vector<Operands> samples;
  for (int n = first; n <= last; ++n) samples.push_back({to_bits(n), 0, static_cast<uint64_t>(n)});
  const std::vector<uint64_t> results = evaluate_real(format, condition, samples);
  const auto failure = std::ranges::find(results, to_bits(0));
  INFO(format.name << ": " << condition << " for n = " << first + (failure - results.begin()));
  CHECK(failure == results.end());
}

TEST_CASE("each maths function is within its bound, edge cases and denormals included") {
  const auto samples = samples_of_each_format(4000);
  for (const Function& function : kFunctions) {
    for (size_t format = 0; format < kFormats.size(); ++format)
      check_accuracy(function, format, samples[format]);
  }
}

TEST_CASE("the largest error of each maths function, on many more samples", "[.survey]") {
  const auto samples = samples_of_each_format(1'000'000);
  for (const Function& function : kFunctions) {
    if (function.bounds[1] < 1) continue;
    fmt::print("| `{}` |", function.expression);
    for (size_t format = 0; format < kFormats.size(); ++format) {
      fmt::print(" {:.1f} ({}) |", check_accuracy(function, format, samples[format]),
                 function.bounds[format]);
    }
    fmt::print("\n");
  }
}

TEST_CASE("the slow paths give the same bits on both engines") {
  const Format& format = GENERATE(kFloat, kDouble);
  const char* expression = GENERATE("sin(x)", "tan(x)", "pow(x, y)", "fmod(x, y)", "tgamma(x)");
  const std::string without_nan = fmt::format("(w = {}, isnan(w) ? 0 : w)", expression);
  const std::vector<Operands> samples = real_samples(format, 1000);
  CAPTURE(format.name, expression);
  CHECK((evaluate_real(format, without_nan, samples) ==
         evaluate_real(format, without_nan, samples, device::Engine::Jit)));
}

TEST_CASE("results that programs count on are exact") {
  const Format& format = GENERATE(kFloat, kDouble);
  check_for_each(format, "exp(x) == 1 && cos(x) == 1 && cosh(x) == 1 && erfc(x) == 1 && cospi(x) == 1");
  check_for_each(format, "cos((T)M_PI) == -1 && sin((T)M_PI_2) == 1 && sinpi((T)0.5) == 1");
  check_for_each(format, "4 * atan(x) == (T)M_PI && acos(-x) == (T)M_PI && 2 * asin(x) == (T)M_PI", 1, 1);
  check_for_each(format, "atanpi(x) == 0.25f && atan2pi(x, -x) == 0.75f && atan2pi(0, -x) == 1", 1, 1);
  check_for_each(format, "erf(x) == 1 && tanh(x) == 1 && erfc(-x) == 2 && expm1(-x) == -1", 40, 41);
  check_for_each(format, "exp2(x) == ldexp((T)1, n) && pow(2, x) == exp2(x) && log2(exp2(x)) == x", -149,
                 127);
  check_for_each(
      format,
      "({ T p = 1; for (e = 0; e < n; ++e) p *= 10; pow(10, x) == p && exp10(x) == p && log10(p) == x; })", 0,
      10);
  check_for_each(format,
                 "({ T p = 1; for (e = 0; p < 1 << 24 && pow(x, (T)e) == p; ++e) p *= x; p >= 1 << 24; })", 2,
                 4000);
  check_for_each(format, "pow(x * x, (T)0.5) == x && cbrt(x * x * x) == x && hypot(3 * x, 4 * x) == 5 * x", 0,
                 255);
  check_for_each(format, "tgamma(x + 1) == x * tgamma(x)", 1, 12);
}

TEST_CASE("steep arc tangents are not biased by the rounding of pi") {
  check_for_each(kFloat, "(w = 8 + x / 64, fabs(atan(w) - atan((double)w)) < 0x1.8p-24)", 0, 4000);
}

TEST_CASE("sines and cosines never pass 1") {
  const Format& format = GENERATE(kFloat, kDouble);
  check_for_each(format,
                 "(w = ldexp(x / 65536, sizeof w == 4 ? -9 : -24), cos(w) <= 1 && sin((T)M_PI_2 + w) <= 1)",
                 -65536, 65536);
}

TEST_CASE("lgamma and the interpolating functions, which have no bound in ULPs, are close") {
  const Format& format = GENERATE(kFloat, kDouble);
  check_for_each(
      format,
      "(w = x / 8 + (T)0.01, fabs(lgamma_r(w, &e) - log(fabs(tgamma(w)))) < 1e-4f && e == sign(tgamma(w)))",
      -200, 200);
  check_for_each(format, "lgamma(x) == INFINITY", -3, 0);
  check_for_each(
      format, "mix((T)2, (T)10, x / 8) == 2 + x && smoothstep((T)2, (T)4, x) == clamp(x / 2 - 1, (T)0, (T)1)",
      0, 8);
  check_for_each(format, "isnan(nan((uint)n)) && isnan(nan((ulong)n)) && isnan(nan((ushort)n))", 0, 2);
}

TEST_CASE("native functions are close on ordinary arguments") {
  const auto check_close = [](const char* function, const char* arguments, const char* scale) {
    const std::string condition =
        fmt::format("(w = {0}({1}), fabs(native_{0}({1}) - w) <= {2})", function, arguments, scale);
    check_for_each(kFloat, condition.c_str(), -3000, 3000);
  };
  for (const char* function : {"sin", "cos"})
    check_close(function, "x / 100", "1e-6f + fabs(x / 100) * 1.5e-7f");
  for (const char* function : {"exp", "exp2", "exp10"}) check_close(function, "x / 100", "4e-6f * w");
  check_close("powr", "exp(x / 1000), 2.2f", "2e-6f * w");
  check_for_each(
      kFloat,
      "native_exp(x - INFINITY) == 0 && native_exp(x + 200) == INFINITY && native_log(x) == -INFINITY");
  check_for_each(
      kFloat,
      "native_exp(x) == 1 && native_cos(x) == 1 && native_powr(x, 2) == 0 && isnan(native_log(x - 1))");
}

}  // namespace
}  // namespace lockstep::library_test
