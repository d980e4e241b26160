#include <fmt/core.h>

#include <algorithm>

#include "tests/random_kernels/addresses/problem.hpp"
#include "tests/random_kernels/dice.hpp"
#include "tests/random_kernels/numbers.hpp"

namespace lockstep::random_kernels::addresses {
namespace {

class Accesses {
 public:
  explicit Accesses(Dice& dice) : dice_(dice) {}

  Access read() {
    choose_type();
    Term index = term(dice_.pick({1, 2, 2, 3}));
    const int trips = dice_.pick({1, 1, 3, 21});
    if (trips > 1) index = sum(index, named("k", &Item::k));
    return {guard(index), index, dice_.pick({1, 1, 1, 2, 3, 4, 16}), trips,
            dice_.pick({"in", "in", "in", "tile", "own"})};
  }

  /// No two work-items write the same element.
  Access write() {
    choose_type();
    const Term x = named("x", &Item::x);
    const Term y = named("y", &Item::y);
    const Term id = dice_.pick({true, true, false}) ? sum(product(y, named("width", &Item::width)), x)
                                                    : sum(product(x, named("height", &Item::height)), y);
    const Term start = constant(dice_.pick({0, 0, -3, 5, 700, INT32_MAX - 9}));
    const Term index = sum(product(id, constant(dice_.pick({1, 1, 1, -1, 2, 3, 17}))), start);
    return {guard(index), index, dice_.pick({1, 1, 2, 3, 4, 8})};
  }

 private:
  void choose_type() { type_ = dice_.pick({Type::Int, Type::Int, Type::UInt, Type::Long}); }

  Term cast(const std::string& text, const std::function<uint64_t(const Item&)>& value) const {
    return {fmt::format("({})({})", name_of(type_), text),
            [=, type = type_](const Item& item) { return wrap(type, value(item)); }};
  }
  Term named(const char* name, int64_t Item::* field) const {
    return cast(name, [=](const Item& item) { return item.*field; });
  }
  Term constant(int64_t value) const {
    return cast(fmt::format("{}L", value), [=](const Item&) { return value; });
  }

  template <class Apply>
  Term infix(const Term& a, const char* sign, const Term& b, Apply apply) const {
    return cast(fmt::format("{} {} {}", a.text, sign, b.text),
                [=](const Item& item) { return apply(a.value(item), b.value(item)); });
  }
  Term sum(const Term& a, const Term& b) const { return infix(a, "+", b, std::plus<uint64_t>()); }
  Term product(const Term& a, const Term& b) const { return infix(a, "*", b, std::multiplies<uint64_t>()); }

  Term term(int depth) {
    if (depth == 0) return dice_.pick({true, true, false}) ? named("x", &Item::x) : named("y", &Item::y);
    const Term a = term(depth - 1);
    const Term divisor = constant(dice_.pick({2, 7, 16, 32, 50}));
    switch (dice_.below(12)) {
      case 0:
      case 1: return sum(a, constant(dice_.pick({-1, 1, -20, 40, INT32_MAX - 20, INT32_MIN + 5})));
      case 2: return product(a, constant(dice_.pick({-1, 2, 3, 4, 40})));
      case 3: return sum(a, product(term(0), named("n", &Item::n)));
      case 4: return sum(a, term(depth - 1));
      case 5: return infix(named("n", &Item::n), "-", a, std::minus<uint64_t>());
      case 6: return infix(a, "/", divisor, std::divides<>());
      case 7: return infix(a, "%", divisor, std::modulus<>());
      case 8: return infix(a, "&", constant(dice_.pick({7, 15, 63, -4, -32})), std::bit_and<>());
      case 9: return infix(a, "^", constant(dice_.pick({1, 16, 32})), std::bit_xor<>());
      default: {
        const int64_t high = dice_.pick({15, 40, 95, 1000});
        return cast(fmt::format("clamp({}, {}, {})", a.text, constant(0).text, constant(high).text),
                    [=](const Item& item) { return std::clamp<int64_t>(a.value(item), 0, high); });
      }
    }
  }

  Term guard(const Term& index) {
    switch (dice_.below(5)) {
      case 0:
        return infix(infix(constant(0), "<=", index, std::less_equal<>()), "&&",
                     infix(index, "<", constant(dice_.pick({20, 90})), std::less<>()), std::logical_and<>());
      case 1: {
        const Term limit = constant(dice_.pick({0, 3, 17}));
        return infix(term(1), ">", limit, std::greater<>());
      }
      case 2: {
        const Term bit = constant(dice_.pick({1, 2, 16}));
        return infix(term(1), "&", bit, std::bit_and<>());
      }
      default: return constant(1);
    }
  }

  Dice& dice_;
  Type type_ = Type::Int;  // Of every term of the access that is being made.
};

}  // namespace

Problem generate(uint64_t seed) {
  Dice dice(seed);
  Accesses make(dice);
  Problem problem{
      dice.pick({Type::UChar, Type::UShort, Type::UInt, Type::UInt, Type::ULong}), {}, make.write()};
  for (int count = 0; count < 4; ++count) problem.reads.push_back(make.read());
  const auto local = dice.pick<device::Size3>(
      {{64, 1, 1}, {128, 1, 1}, {100, 1, 1}, {16, 8, 1}, {8, 8, 1}, {10, 6, 1}, {4, 32, 1}});
  problem.range = {.dimensions = 2,
                   .global = {local[0] * dice.pick({1, 3}), local[1] * dice.pick({1, 2}), 1},
                   .local = local};
  problem.n = dice.pick({3, 16, 50, 64});
  problem.length = dice.pick({37, 64, 1000, 20000});
  return problem;
}

}  // namespace lockstep::random_kernels::addresses
