#include <cstring>

#include "tests/random_kernels/addresses/problem.hpp"
#include "tests/random_kernels/numbers.hpp"

namespace lockstep::random_kernels::addresses {
namespace {

/// Calls `visit(element, component)` for each element that the work-item reaches.
template <class Visit>
void for_each_element(const Problem& problem, const Access& access, const Item& item, Visit visit) {
  if (access.guard.value(item) == 0) return;
  const uint64_t first = static_cast<uint64_t>(access.index.value(item)) * access.components;
  for (int component = 0; component < access.components; ++component) {
    // It is the offset in bytes that wraps at 64 bits.
    const uint64_t offset = (first + component) * problem.element_bytes();
    visit(offset / problem.element_bytes(), component);
  }
}

uint64_t load(const Problem& problem, std::string_view array, uint64_t element, const Item& item,
              Memory& memory) {
  if (element >= (array == "in" ? problem.length : kTile)) {
    memory.read_outside = true;
    return 0;
  }
  if (array != "in") return wrap(problem.element, element + (array == "own" ? item.x : 1));
  uint64_t value = 0;
  std::memcpy(&value, &memory.in[kFence + element * problem.element_bytes()], problem.element_bytes());
  return value;
}

void store(const Problem& problem, uint64_t element, uint64_t value, Memory& memory) {
  if (element >= problem.length) {
    memory.wrote_outside = true;
    return;
  }
  std::memcpy(&memory.out[kFence + element * problem.element_bytes()], &value, problem.element_bytes());
}

void run_item(const Problem& problem, Item item, Memory& memory) {
  uint64_t& sum = memory.sums[item.y * item.width + item.x];
  for (const Access& read : problem.reads) {
    for (item.k = 0; item.k < read.trips; ++item.k) {
      for_each_element(problem, read, item, [&](uint64_t element, int) {
        sum = sum * 3 + load(problem, read.array, element, item, memory);
      });
    }
  }
  for_each_element(problem, problem.write, item, [&](uint64_t element, int component) {
    store(problem, element, sum + component, memory);
  });
}

}  // namespace

Memory::Memory(const Problem& problem)
    : in(problem.length * problem.element_bytes() + 2 * kFence),
      out(in.size(), 0xEE),
      sums(problem.range.global[0] * problem.range.global[1]) {
  // Never zero, which is what a read out of bounds gives.
  for (size_t index = 0; index < in.size(); ++index) in[index] = index * 131 % 251 + 1;
}

Memory run_model(const Problem& problem) {
  Memory memory(problem);
  const auto width = static_cast<int64_t>(problem.range.global[0]);
  const auto height = static_cast<int64_t>(problem.range.global[1]);
  for (int64_t id = 0; id < width * height; ++id)
    run_item(problem, {id % width, id / width, 0, problem.n, width, height}, memory);
  return memory;
}

}  // namespace lockstep::random_kernels::addresses
