#include <fmt/format.h>

#include <catch2/catch.hpp>
#include <cstring>
#include <functional>
#include <numeric>
#include <random>

#include "tests/random_kernels/harness.hpp"

// The engines choose among many ways to move memory by how the lanes' addresses lie, and drop the checks that
// they can prove. These kernels index in all those ways, in bounds and out, and wrap their integers.

namespace lockstep::random_kernels {
namespace {

constexpr int64_t kTile = 96;
constexpr size_t kFence = 256;  // Bytes on each side of a buffer.

struct Item {
  int64_t x, y, k, n, width, height;
};

struct Integer {
  const char* name;
  unsigned bits;
  bool is_signed;

  int64_t wrap(uint64_t value) const {
    const unsigned unused = 64 - bits;
    return is_signed ? static_cast<int64_t>(value << unused) >> unused : value << unused >> unused;
  }
};

constexpr std::array<Integer, 4> kIndexTypes = {
    {{"int", 32, true}, {"int", 32, true}, {"uint", 32, false}, {"long", 64, true}}};
constexpr std::array<Integer, 5> kElements = {{{"uchar", 8, false},
                                               {"ushort", 16, false},
                                               {"uint", 32, false},
                                               {"uint", 32, false},
                                               {"ulong", 64, false}}};

struct Term {
  std::string text;
  std::function<int64_t(const Item&)> value;
};

/// `components` elements from `index * components`, for each k below `trips`, where `guard` holds.
struct Access {
  Term guard;
  Term index;
  int components;
  int trips = 1;
  const char* array = "in";
};

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  template <class T = int64_t>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  template <class Array>
  auto one_of(const Array& choices) {
    return choices[random_() % choices.size()];
  }

  Access read() {
    type_ = one_of(kIndexTypes);
    Term index = term(pick({1, 2, 2, 3}));
    const int trips = pick({1, 1, 3, 21});
    if (trips > 1) index = sum(index, named("k", &Item::k));
    return {guard(index), index, pick({1, 1, 1, 2, 3, 4, 16}), trips,
            pick({"in", "in", "in", "tile", "own"})};
  }

  /// No two work-items write the same element.
  Access write() {
    type_ = one_of(kIndexTypes);
    const Term x = named("x", &Item::x);
    const Term y = named("y", &Item::y);
    const Term id = pick({true, true, false}) ? sum(product(y, named("width", &Item::width)), x)
                                              : sum(product(x, named("height", &Item::height)), y);
    const Term index = sum(product(id, constant(pick({1, 1, 1, -1, 2, 3, 17}))),
                           constant(pick({0, 0, -3, 5, 700, INT32_MAX - 9})));
    return {guard(index), index, pick({1, 1, 2, 3, 4, 8})};
  }

 private:
  Term cast(const std::string& text, const std::function<uint64_t(const Item&)>& value) const {
    return {fmt::format("({})({})", type_.name, text),
            [=, type = type_](const Item& item) { return type.wrap(value(item)); }};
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
    if (depth == 0) return pick({true, true, false}) ? named("x", &Item::x) : named("y", &Item::y);
    const Term a = term(depth - 1);
    const Term divisor = constant(pick({2, 7, 16, 32, 50}));
    switch (random_() % 12) {
      case 0:
      case 1: return sum(a, constant(pick({-1, 1, -20, 40, INT32_MAX - 20, INT32_MIN + 5})));
      case 2: return product(a, constant(pick({-1, 2, 3, 4, 40})));
      case 3: return sum(a, product(term(0), named("n", &Item::n)));
      case 4: return sum(a, term(depth - 1));
      case 5: return infix(named("n", &Item::n), "-", a, std::minus<uint64_t>());
      case 6: return infix(a, "/", divisor, std::divides<>());
      case 7: return infix(a, "%", divisor, std::modulus<>());
      case 8: return infix(a, "&", constant(pick({7, 15, 63, -4, -32})), std::bit_and<>());
      case 9: return infix(a, "^", constant(pick({1, 16, 32})), std::bit_xor<>());
      default: {
        const int64_t high = pick({15, 40, 95, 1000});
        return cast(fmt::format("clamp({}, {}, {})", a.text, constant(0).text, constant(high).text),
                    [=](const Item& item) { return std::clamp<int64_t>(a.value(item), 0, high); });
      }
    }
  }

  Term guard(const Term& index) {
    switch (random_() % 5) {
      case 0:
        return infix(infix(constant(0), "<=", index, std::less_equal<>()), "&&",
                     infix(index, "<", constant(pick({20, 90})), std::less<>()), std::logical_and<>());
      case 1: return infix(term(1), ">", constant(pick({0, 3, 17})), std::greater<>());
      case 2: return infix(term(1), "&", constant(pick({1, 2, 16})), std::bit_and<>());
      default: return constant(1);
    }
  }

  std::mt19937_64 random_;
  Integer type_ = kIndexTypes[0];
};

struct Problem {
  Integer element;
  std::vector<Access> reads;
  Access write;
  device::Range range;
  int32_t n;
  size_t length;  ///< Of each buffer, in elements.
};

Problem generate_problem(uint64_t seed) {
  Generator random(seed);
  Problem problem{random.one_of(kElements), {}, random.write()};
  for (int count = 0; count < 4; ++count) problem.reads.push_back(random.read());
  const auto local = random.pick<device::Size3>(
      {{64, 1, 1}, {128, 1, 1}, {100, 1, 1}, {16, 8, 1}, {8, 8, 1}, {10, 6, 1}, {4, 32, 1}});
  problem.range = {.dimensions = 2,
                   .global = {local[0] * random.pick({1, 3}), local[1] * random.pick({1, 2}), 1},
                   .local = local};
  problem.n = random.pick({3, 16, 50, 64});
  problem.length = random.pick({37, 64, 1000, 20000});
  return problem;
}

bool uses(const Problem& problem, std::string_view array) {
  return std::ranges::any_of(problem.reads, [&](const Access& read) { return read.array == array; });
}

std::string to_source(const Problem& problem) {
  std::string text = fmt::format(R"(typedef {} E;
kernel void k(global const E* in, global E* out, global ulong* sums, int n) {{
  int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
  ulong sum = 0;
)",
                                 problem.element.name);
  if (uses(problem, "tile")) {
    text += fmt::format(R"(  local E tile[{0}];
  for (int i = get_local_linear_id(); i < {0}; i += get_local_size(0) * get_local_size(1)) tile[i] = i + 1;
  barrier(CLK_LOCAL_MEM_FENCE);
)",
                        kTile);
  }
  if (uses(problem, "own"))
    text += fmt::format("  E own[{0}];\n  for (int i = 0; i < {0}; i++) own[i] = i + x;\n", kTile);
  for (const Access& read : problem.reads) {
    text += fmt::format("  for (int k = 0; k < {}; k++) {{\n    if (!{}) continue;\n", read.trips,
                        read.guard.text);
    for (int component = 0; component < read.components; ++component) {
      text += fmt::format("    sum = sum * 3 + ({} + {} * (long){})[{}];\n", read.array, read.components,
                          read.index.text, component);
    }
    text += "  }\n";
  }
  const Access& write = problem.write;
  text += fmt::format("  sums[y * width + x] = sum;\n  if (!{}) return;\n", write.guard.text);
  for (int component = 0; component < write.components; ++component) {
    text += fmt::format("  (out + {} * (long){})[{}] = sum + {};\n", write.components, write.index.text,
                        component, component);
  }
  return text + "}\n";
}

struct Memory {
  Memory(const Problem& problem, size_t length)
      : bytes(problem.element.bits / 8),
        length(length),
        in(length * bytes + 2 * kFence),
        out(in.size(), 0xEE),
        sums(problem.range.global[0] * problem.range.global[1]) {
    for (size_t index = 0; index < in.size(); ++index) in[index] = index * 131 % 251 + 1;
  }

  size_t bytes;
  size_t length;
  std::vector<uint8_t> in, out;
  std::vector<uint64_t> sums;
  bool read_outside = false;
  bool wrote_outside = false;
};

void run_item(const Problem& problem, Item item, Memory& memory) {
  const auto elements = [&](const Access& access, const std::function<void(uint64_t, int)>& visit) {
    if (access.guard.value(item) == 0) return;
    for (int component = 0; component < access.components; ++component) {
      const uint64_t element =
          static_cast<uint64_t>(access.index.value(item)) * access.components + component;
      visit(element * memory.bytes / memory.bytes, component);
    }
  };
  uint64_t& sum = memory.sums[item.y * item.width + item.x];
  for (const Access& read : problem.reads) {
    const std::string_view array = read.array;
    for (item.k = 0; item.k < read.trips; ++item.k) {
      elements(read, [&](uint64_t element, int) {
        uint64_t value = 0;
        if (element >= (array == "in" ? memory.length : kTile)) {
          memory.read_outside = true;
        } else if (array == "in") {
          std::memcpy(&value, &memory.in[kFence + element * memory.bytes], memory.bytes);
        } else {
          value = problem.element.wrap(element + (array == "own" ? item.x : 1));
        }
        sum = sum * 3 + value;
      });
    }
  }
  elements(problem.write, [&](uint64_t element, int component) {
    const uint64_t value = sum + component;
    memory.wrote_outside |= element >= memory.length;
    if (element < memory.length)
      std::memcpy(&memory.out[kFence + element * memory.bytes], &value, memory.bytes);
  });
}

void check(const Problem& problem, size_t length, device::Executable& executable, Engine engine) {
  CAPTURE(length, engine == Engine::Jit);
  Memory expected(problem, length);
  const auto width = static_cast<int64_t>(problem.range.global[0]);
  const auto height = static_cast<int64_t>(problem.range.global[1]);
  for (int64_t id = 0; id < width * height; ++id)
    run_item(problem, {id % width, id / width, 0, problem.n, width, height}, expected);

  Memory actual(problem, length);
  const auto pointer = [](const void* data, size_t size) {
    return device::PointerArgument{{reinterpret_cast<uint64_t>(data), size}};
  };
  const auto n = std::bit_cast<std::array<uint8_t, 4>>(problem.n);
  const device::Launch launch{
      .range = problem.range,
      .arguments = {pointer(&actual.in[kFence], length * actual.bytes),
                    pointer(&actual.out[kFence], length * actual.bytes),
                    pointer(actual.sums.data(), 8 * actual.sums.size()), std::vector(n.begin(), n.end())},
      .engine = engine};
  for (const device::Diagnostic& diagnostic : executable.launch(0, launch, workers()).diagnostics) {
    (diagnostic.fails_launch ? actual.wrote_outside : actual.read_outside) = true;
  }
  REQUIRE(std::ranges::mismatch(actual.sums, expected.sums).in1 - actual.sums.begin() == width * height);
  REQUIRE((actual.out == expected.out));
  REQUIRE(actual.read_outside == expected.read_outside);
  REQUIRE(actual.wrote_outside == expected.wrote_outside);
}

TEST_CASE("random addresses reach just what is in bounds") {
  const uint64_t first = setting("LOCKSTEP_TEST_FIRST_SEED", 0);
  const uint64_t seed = GENERATE_COPY(range(first, first + setting("LOCKSTEP_TEST_SEEDS", 80)));
  Problem problem = generate_problem(seed);
  const std::string source = to_source(problem);
  CAPTURE(seed, problem.range.global, *problem.range.local, problem.n, source);
  device::Executable executable(build(source));
  check(problem, problem.length, executable, Engine::Interpreter);
  // After several sizes, the JIT's code takes no size for granted.
  for (size_t more = 1; seed % 4 == 0 && more <= 5; ++more, ++problem.n)
    check(problem, problem.length + more, executable, Engine::Jit);
  check(problem, problem.length, executable, Engine::Jit);
}

TEST_CASE("buffers too large for the caches, and histograms, take their own paths to the same result") {
  device::Executable executable(build(R"(
    kernel void k(global const uint* in, global uint* out, global uint* counts, global int* least) {
      int i = get_global_id(0);
      if (i % 1000 != 999) out[i] = in[i] + in[max(i - 1, 0)];
    }
    kernel void h(global const uint* in, global uint* out, global uint* counts, global int* least) {
      atomic_inc(&counts[in[get_global_id(0)] % 100]);
      atomic_min(least, 5 - (int)get_global_id(0));
    })"));
  constexpr size_t kCount = 12'000'001;
  std::vector<uint32_t> in(kCount), out(kCount + 16), counts(100, 7);
  std::iota(in.begin(), in.end(), 0);
  int32_t least = 0;
  const auto pointer = [](const void* data, size_t words) {
    return device::PointerArgument{{reinterpret_cast<uint64_t>(data), 4 * words}};
  };
  // Once on a cache line and once off it.
  uint32_t* start = out.data() + (-reinterpret_cast<uintptr_t>(out.data()) / 4 + GENERATE(0, 1)) % 16;
  for (const size_t kernel : {0, 1}) {
    const device::Launch launch{.range = {.global = {kCount, 1, 1}},
                                .arguments = {pointer(in.data(), kCount), pointer(start, kCount),
                                              pointer(counts.data(), 100), pointer(&least, 1)}};
    CHECK(executable.launch(kernel, launch, workers()).diagnostics.empty());
  }
  size_t wrong = 0;
  for (size_t index = 1; index < kCount; ++index)
    wrong += start[index] != (index % 1000 == 999 ? 0 : 2 * index - 1) ? 1 : 0;
  CHECK(wrong == 0);
  CHECK(counts[0] == 7 + kCount / 100 + 1);
  CHECK(std::ranges::count(counts, 7 + kCount / 100) == 99);
  CHECK(least == 6 - static_cast<int>(kCount));
}

}  // namespace
}  // namespace lockstep::random_kernels
