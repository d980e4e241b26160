#include "emulator/jit/runtime_calls.hpp"

#include <cmath>
#include <cstring>

namespace lockstep::jit {
namespace {

template <class Array>
uint64_t in_lane(const Array& firsts, Runs runs, unsigned lane) {
  return firsts[lane >> std::countr_zero(runs.run)] +
         static_cast<uint64_t>(runs.stride) * (lane & (runs.run - 1));
}

std::byte* packed(Context::Words& words, unsigned lane, unsigned bytes) {
  return reinterpret_cast<std::byte*>(words.data()) + lane * bytes;
}

void access(Context* context, uint32_t number) {
  const Site& site = context->sites[number];
  engine::LaneAccesses lanes;
  lanes.active = context->active;
  for (size_t position = 0; position < site.members.size(); ++position) {
    const Site::Member& member = site.members[position];
    Context::Words& data = context->data[position];
    engine::for_each_lane(lanes.active, [&](unsigned lane) {
      const uint64_t index =
          (in_lane(context->index, site.index, lane) + member.delta) & isa::all_ones(site.index_type);
      const uint64_t extended = site.is_signed ? isa::to_signed(index, site.index_type) : index;
      lanes.base[lane] = in_lane(context->base, site.bounds, lane);
      lanes.size[lane] = in_lane(context->size, site.bounds, lane);
      lanes.offset[lane] = in_lane(context->rest, site.rest, lane) + member.constant + site.scale * extended;
      // Only the low bytes count.
      std::memcpy(&lanes.value[lane], packed(data, lane, site.bytes), 8);
      std::memcpy(&lanes.desired[lane], packed(context->data[1], lane, site.bytes), 8);
    });
    engine::access_lanes(*context->runtime, *member.instruction, site.bytes, lanes);
    if (member.instruction->op == isa::Op::Write) continue;
    engine::for_each_lane(lanes.active, [&](unsigned lane) {
      std::memcpy(packed(data, lane, site.bytes), &lanes.value[lane], site.bytes);
    });
  }
}

void serve(Context* context, uint32_t number, uint64_t* words, uint32_t lanes) {
  const isa::Instruction& instruction = *context->sites[number].members[0].instruction;
  const size_t count = instruction.operands.size();
  // The caller left room for one lane's operands after the rest.
  uint64_t* operands = words + count * lanes;
  const auto call = [&](unsigned lane, unsigned column) {
    for (size_t index = 0; index < count; ++index) operands[index] = words[index * lanes + column];
    words[column] = context->runtime->serve(instruction, lane, {operands, count});
  };
  if (lanes == 1) return call(engine::first_lane(context->active), 0);
  engine::for_each_lane(context->active, [&](unsigned lane) { call(lane, lane); });
}

void observe(Context* context, uint32_t number, uint32_t uniform) {
  static_assert(isa::kMostObserved <= kMostGrouped);
  const isa::Instruction& instruction = *context->sites[number].members[0].instruction;
  const size_t count = instruction.operands.size() - 1;
  std::array<engine::LaneValues, isa::kMostObserved> operands;
  for (size_t index = 0; index < count; ++index)
    operands[index] = {context->data[index].data(), (uniform >> index & 1) != 0};
  context->has_results = context->runtime->observe(
      {instruction, context->active, std::span(operands).first(count), context->base.data()});
}

#ifdef __x86_64__
float widen_half(_Float16 value) { return value; }
_Float16 round_to_half(float value) { return static_cast<_Float16>(value); }
#endif

template <class Function>
std::pair<const char*, uint64_t> symbol(const char* name, Function* function) {
  return {name, reinterpret_cast<uint64_t>(function)};
}

}  // namespace

std::vector<std::pair<const char*, uint64_t>> runtime_symbols() {
  return {
      symbol(kAccessSymbol, access),
      symbol(kServeSymbol, serve),
      symbol(kObserveSymbol, observe),
      symbol("memset", std::memset),
      symbol("memcpy", std::memcpy),
      symbol("memmove", std::memmove),
#ifdef __x86_64__
      // For hosts that lack the instructions.
      symbol("__extendhfsf2", widen_half),
      symbol("__truncsfhf2", round_to_half),
      symbol("fmaf", fmaf),
      symbol<double(double, double, double)>("fma", fma),
      symbol("floorf", floorf),
      symbol<double(double)>("floor", floor),
      symbol("ceilf", ceilf),
      symbol<double(double)>("ceil", ceil),
      symbol("truncf", truncf),
      symbol<double(double)>("trunc", trunc),
      symbol("rintf", rintf),
      symbol<double(double)>("rint", rint),
#endif
  };
}

}  // namespace lockstep::jit
