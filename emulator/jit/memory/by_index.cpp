#include <algorithm>
#include <bit>

#include "emulator/jit/emit.hpp"
#include "emulator/jit/memory/runs.hpp"
#include "emulator/jit/memory/wave_access.hpp"

// A gather is slow, and most indices that vary need none: they pick from a small table, stay close together,
// or turn out to rise evenly. Each of these ways is behind a test at run time, and falls back to the gather.

namespace lockstep::jit {
namespace {

// Permuting 16 registers takes a third of a gather's time, but longer than what a likely shape allows.
constexpr unsigned kMostTableRegisters = 16;
constexpr unsigned kMostTableRegistersIfShaped = 4;
constexpr int64_t kWidestLikelyStride = 64;

Values fall_back(const WaveAccess& access, const Scattered& where) {
  if (Remarks* remarks = access.wave.target.remarks) remarks->begin_fallback();
  return access.scattered(where);
}

llvm::Value* offset_of_base(const WaveAccess& access, const Scattered& where) {
  llvm::IRBuilder<>& ir = access.wave.ir;
  return ir.CreateSub(ir.CreatePtrToInt(where.base, ir.getInt64Ty()), access.base);
}

/// From `where.base`, in bytes.
llvm::Value* offset_of_lane(Wave& wave, const Scattered& where, unsigned lane) {
  llvm::Value* index = wave.ir.CreateExtractElement(where.indices, lane);
  return wave.times(wave.ir.CreateSExt(index, wave.ir.getInt64Ty()), where.scale);
}

/// Gives each lane the index of the first in its run.
llvm::Value* first_indices(Wave& wave, const Scattered& where, unsigned run) {
  return wave.shuffle(where.indices, wave.width, [&](unsigned lane) { return lane & ~(run - 1); });
}

bool indexes_whole_allocation(const WaveAccess& access) {
  return access.group.pattern.rest.empty() && access.displacement == 0;
}

/// How many elements the index can pick from, if they fit in a few registers; or else 0.
unsigned table_length(const WaveAccess& access) {
  const Wave& wave = access.wave;
  const AccessGroup& group = access.group;
  if (!wave.target.has_avx512 || access.modifies() || access.record.is_write() || access.record.length != 1 ||
      group.pattern.scale != group.bytes)
    return 0;
  uint64_t length = UINT64_MAX;
  if (indexes_whole_allocation(access))
    length = wave.function.constant_bits(group.pattern.size).value_or(UINT64_MAX) / group.bytes;
  if (access.may_overread && access.least_delta == 0 && !access.first.as<isa::Access>().is_volatile)
    length = std::min(length, index_limit(wave.function, group.pattern));
  const unsigned registers = group.likely_index ? kMostTableRegistersIfShaped : kMostTableRegisters;
  return length <= registers * wave.target.register_bytes / group.bytes ? length : 0;
}

/// Loads all `length` elements at the base, and picks from them in registers.
llvm::Value* read_table(Wave& wave, const Record& record, const Scattered& where, unsigned length) {
  llvm::Constant* exists =
      constant_mask(wave, std::bit_ceil(length), [&](unsigned index) { return index < length; });
  llvm::Value* table = move_elements(wave, record.element, where.base, exists);
  if (record.bytes() >= 4 || length < 64) return emit_lookup(wave, table, where.indices);
  // Picks a word, and then shifts its part down.
  llvm::IRBuilder<>& ir = wave.ir;
  const unsigned per_word = 4 / record.bytes();
  table = ir.CreateBitCast(table, wave.vector_type(ir.getInt32Ty(), length_of(table) / per_word));
  llvm::Value* words = emit_lookup(wave, table, ir.CreateLShr(where.indices, std::countr_zero(per_word)));
  llvm::Value* shifts = ir.CreateShl(ir.CreateAnd(where.indices, per_word - 1), 2 + record.bytes());
  return ir.CreateTrunc(ir.CreateLShr(words, shifts), wave.vector_type(record.element));
}

Values by_table(const WaveAccess& access, const Scattered& where, unsigned length) {
  Wave& wave = access.wave;
  const uint64_t bytes = uint64_t{length} * access.group.bytes;
  const bool must_fit =
      indexes_whole_allocation(access) && wave.function.constant_bits(access.group.pattern.size) >= bytes;
  return wave.choose(
      must_fit ? wave.ir.getTrue() : access.fits(offset_of_base(access, where), bytes), true,
      [&] { return Values{read_table(wave, access.record, where, length)}; },
      [&] { return fall_back(access, where); });
}

/// A window is a register's worth of elements, from which as many lanes each take one.
unsigned window_length(const Wave& wave, const Record& record) {
  return wave.target.register_bytes / std::max(4U, record.bytes());
}

bool suits_windows(const Wave& wave, const Record& record, Runs likely_index, int64_t scale) {
  const unsigned length = window_length(wave, record);
  const bool can_permute = wave.target.has_avx512 || (wave.target.has_avx2 && record.bytes() <= 4);
  return can_permute && !record.is_write() && record.length == 1 && scale == record.bytes() &&
         likely_index.run >= length && (likely_index.stride == 0 || likely_index.stride == 1);
}

llvm::Value* read_windows(Wave& wave, const Record& record, const Values& starts, llvm::Value* picks) {
  const unsigned length = window_length(wave, record);
  Values parts;
  for (unsigned index = 0; index < starts.size(); ++index) {
    if (record.is_streamed) prefetch_ahead(wave, starts[index], 1);
    llvm::Value* window =
        wave.ir.CreateAlignedLoad(wave.vector_type(record.element, length), starts[index], kUnaligned);
    parts.push_back(emit_lookup(wave, window, wave.slice(picks, index * length, length)));
  }
  return wave.concatenate(parts);
}

/// Lanes that stay within a register's reach of the first, as at the edge of a clamped stencil, take one load
/// and a permutation.
Values by_windows(const WaveAccess& access, const Scattered& where) {
  Wave& wave = access.wave;
  llvm::IRBuilder<>& ir = wave.ir;
  const unsigned length = window_length(wave, access.record);
  llvm::Value* distances = ir.CreateSub(where.indices, first_indices(wave, where, length));
  llvm::Value* is_near = wave.in_all_active(ir.CreateICmpULT(distances, wave.splat(ir.getInt32(length))));
  llvm::Value* origin = offset_of_base(access, where);
  Values starts;
  for (unsigned lane = 0; lane < wave.width; lane += length) {
    llvm::Value* offset = offset_of_lane(wave, where, lane);
    is_near = ir.CreateAnd(is_near, access.fits(ir.CreateAdd(origin, offset), length * where.scale));
    starts.push_back(ir.CreatePtrAdd(where.base, offset));
  }
  return wave.choose(
      is_near, true, [&] { return Values{read_windows(wave, access.record, starts, distances)}; },
      [&] { return fall_back(access, where); });
}

bool is_worth_a_test(const WaveAccess& access, Runs likely, int64_t scale) {
  return !access.modifies() && std::abs(likely.stride) < kWidestLikelyStride &&
         (likely.stride != 0 || access.wave.all_active()) &&
         suits_runs(access.wave, access.record, {likely.run, likely.stride * scale});
}

Values by_likely_runs(const WaveAccess& access, const Scattered& where, Runs likely) {
  Wave& wave = access.wave;
  llvm::IRBuilder<>& ir = wave.ir;
  llvm::Value* firsts = first_indices(wave, where, likely.run);
  llvm::Value* rises = wave.shuffle(wave.ramp(ir.getInt32Ty(), likely.run, likely.stride), wave.width,
                                    [&](unsigned lane) { return lane % likely.run; });
  // Indices near the ends of their range are left out, so that no run wraps.
  llvm::Value* is_far_from_ends =
      ir.CreateICmpULT(wave.plus(firsts, 1 << 30), wave.splat(ir.getInt32(1U << 31)));
  llvm::Value* matches = ir.CreateICmpEQ(where.indices, ir.CreateAdd(firsts, rises));
  if (!access.is_proved || !wave.all_active()) matches = ir.CreateAnd(matches, is_far_from_ends);
  const auto in_runs = [&] {
    Values starts;
    for (unsigned lane = 0; lane < wave.width; lane += likely.run)
      starts.push_back(ir.CreatePtrAdd(where.base, offset_of_lane(wave, where, lane)));
    return transfer_runs(wave, access.record, starts, likely.stride * where.scale, !wave.all_active());
  };
  return wave.choose(wave.in_all_active(matches), false, in_runs, [&] { return fall_back(access, where); });
}

}  // namespace

Values transfer_by_index(const WaveAccess& access, const Scattered& where) {
  if (const unsigned length = table_length(access)) return by_table(access, where, length);
  if (!access.group.likely_index) return access.scattered(where);
  Runs likely = *access.group.likely_index;
  if (access.may_overread && suits_windows(access.wave, access.record, likely, where.scale))
    return by_windows(access, where);
  likely.run = std::min({likely.run, access.wave.width, kCacheLine / access.group.bytes});
  return is_worth_a_test(access, likely, where.scale) ? by_likely_runs(access, where, likely)
                                                      : access.scattered(where);
}

}  // namespace lockstep::jit
