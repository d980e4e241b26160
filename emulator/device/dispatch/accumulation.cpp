#include "emulator/device/dispatch/accumulation.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "isa/evaluate.hpp"

namespace lockstep::device {
namespace {

constexpr uint64_t kLargestCopy = uint64_t{4} << 20;
constexpr uint64_t kFewestItems = 1024;

}  // namespace

bool should_copy_accumulators(const isa::PreparedKernel& kernel, const Launch& launch) {
  const uint64_t items = volume(launch.range.global);
  if (kernel.accumulators.empty() || items < kFewestItems) return false;
  const uint64_t most_bytes =
      std::min(kLargestCopy, std::min(kLargestCopy, items) * (kernel.has_loops ? 32 : 1));
  return std::ranges::all_of(kernel.accumulators, [&](const isa::Accumulator& accumulator) {
    const auto* pointer = std::get_if<PointerArgument>(&launch.arguments[accumulator.parameter]);
    return pointer != nullptr && pointer->bounds.base != 0 && pointer->bounds.size <= most_bytes &&
           (pointer->bounds.base | pointer->offset) % isa::byte_size(accumulator.type) == 0;
  });
}

Accumulation::Accumulation(const isa::Accumulator& accumulator, Allocation original)
    : accumulator_(accumulator), original_(original) {
  const uint64_t neutral = isa::neutral_element(accumulator.combine, accumulator.type);
  words_.assign(original.size / 8 + 1,
                accumulator.type == isa::Type::I32 ? neutral << 32 | neutral : neutral);
}

template <class Word>
void Accumulation::finish_as() {
  const auto [parameter, combine, type] = accumulator_;
  const uint64_t neutral = isa::neutral_element(combine, type);
  for (uint64_t offset = 0; offset + sizeof(Word) <= original_.size; offset += sizeof(Word)) {
    Word gathered = 0;
    std::memcpy(&gathered, reinterpret_cast<const void*>(base() + offset), sizeof gathered);
    if (gathered == neutral) continue;
    const std::atomic_ref cell(*reinterpret_cast<Word*>(original_.base + offset));
    if (combine == isa::Op::Add) {
      cell += gathered;
      continue;
    }
    for (Word old = cell;
         !cell.compare_exchange_weak(old, isa::evaluate(combine, type, type, {old, gathered}));)
      continue;
  }
}

void Accumulation::finish() {
  accumulator_.type == isa::Type::I32 ? finish_as<uint32_t>() : finish_as<uint64_t>();
}

}  // namespace lockstep::device
