#include "emulator/jit/memory/wave_access.hpp"

#include <algorithm>

namespace lockstep::jit {

WaveAccess::WaveAccess(Wave& wave, const AccessGroup& group, const Streams& streams, bool has_tight_bounds)
    : wave(wave),
      group(group),
      first(wave.function[group.members[0].value]),
      may_overread(has_tight_bounds),
      record{wave.scalar_type(isa::accessed_type(wave.function, first)),
             static_cast<unsigned>(group.extent() / group.bytes)} {
  for (const AccessGroup::Member& member : group.members) {
    const isa::Instruction& access = wave.function[member.value];
    is_proved &= access.as<isa::Access>().proved;
    record.fields.push_back((member.displacement - group.lowest()) / group.bytes);
    for (const isa::Value data : std::span(access.operands).subspan(3))
      record.data.push_back(wave.ir.CreateBitCast(wave.vector(data), wave.vector_type(record.element)));
  }
  record.is_streamed =
      first.op == isa::Op::Read ? streams.should_prefetch(first) : streams.should_bypass_cache(first);
  const auto [least, most] = std::ranges::minmax(group.members, {}, &AccessGroup::Member::delta);
  least_delta = least.delta;
  most_delta = most.delta;
  const Pattern& pattern = group.pattern;
  displacement = group.lowest() - pattern.scale * least_delta;
  base = group.has_one_bound ? wave.scalar(pattern.base) : wave.vector(pattern.base);
  size = group.has_one_bound ? wave.scalar(pattern.size) : wave.vector(pattern.size);
}

llvm::Value* WaveAccess::fits(llvm::Value* offset, int64_t bytes) const {
  llvm::Value* room = wave.ir.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, size,
                                                    llvm::ConstantInt::get(size->getType(), bytes - 1));
  if (offset->getType()->isVectorTy() && group.has_one_bound) room = wave.splat(room);
  return wave.ir.CreateICmpULT(offset, room);
}

Values WaveAccess::scattered(const Scattered& where) const {
  if (modifies()) return {transfer_atomically(wave, first, record.data, where)};
  return transfer_scattered(wave, record, where);
}

}  // namespace lockstep::jit
