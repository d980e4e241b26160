#include "emulator/jit/memory/emit_memory.hpp"

#include <algorithm>
#include <bit>

#include "emulator/jit/memory/runs.hpp"
#include "emulator/jit/memory/wave_access.hpp"

// The bounds checks. Whatever passes a fast path's test is in bounds in every active lane. The test may fail
// for more than that, since the slow path checks each lane again.

namespace lockstep::jit {
namespace {

using isa::kNone;
using isa::Op;

/// A test for the whole wave, and what to do if it holds.
struct FastPath {
  llvm::Value* is_safe;
  std::function<Values()> run;
  /// Emits a second, dearer test, for when the first fails.
  std::function<FastPath()> otherwise;
};

class GroupEmitter {
 public:
  explicit GroupEmitter(const WaveAccess& access)
      : access_(access), wave_(access.wave), ir_(wave_.ir), group_(access.group), pattern_(group_.pattern) {}

  void emit() {
    const bool is_scalar = group_.has_one_bound && group_.whole.run == wave_.width &&
                           group_.whole.stride == 0 && !access_.modifies() && group_.members.size() == 1 &&
                           pattern_.index == kNone;
    const bool is_volatile = access_.first.as<isa::Access>().is_volatile && access_.first.op == Op::Read;
    const bool in_runs = !access_.modifies() && group_.has_one_bound &&
                         suits_runs(wave_, access_.record, group_.whole) &&
                         (access_.may_overread || group_.whole.stride != 0 || wave_.all_active());
    const FastPath fast = is_scalar           ? scalar_path()
                          : in_runs           ? run_path()
                          : has_plain_index() ? index_path()
                                              : general_path();
    if (Remarks* remarks = wave_.target.remarks)
      remarks->begin_access(group_, !access_.is_proved && !llvm::isa<llvm::Constant>(fast.is_safe));
    // Keeps LLVM from moving a polled read out of its loop.
    if (is_volatile) ir_.CreateFence(llvm::AtomicOrdering::AcquireRelease, llvm::SyncScope::SingleThread);
    const Values results = take(fast, is_scalar);
    for (size_t index = 0; index < results.size(); ++index) {
      const isa::Value value = group_.members[index].value;
      llvm::Type* type =
          results[index]->getType()->getWithNewType(wave_.scalar_type(wave_.function[value].type));
      wave_.define(value, ir_.CreateBitCast(results[index], type));
    }
  }

 private:
  Values take(const FastPath& path, bool is_scalar) {
    return wave_.choose(path.is_safe, true, path.run, [&] {
      return path.otherwise ? take(path.otherwise(), is_scalar) : slow_path(is_scalar);
    });
  }

  bool has_plain_index() const {
    return pattern_.index != kNone && group_.rest.run == wave_.width && group_.rest.stride == 0;
  }
  isa::Type index_type() const {
    return pattern_.index == kNone ? isa::Type::I32 : wave_.function[pattern_.index].type;
  }
  int64_t least_index() const { return pattern_.is_signed ? isa::signed_min(index_type()) : 0; }
  int64_t greatest_index() const {
    return pattern_.is_signed || index_type() == isa::Type::I32 ? isa::signed_max(index_type())
                                                                : isa::all_ones(index_type());
  }

  llvm::Value* pointer(llvm::Value* offset) {
    return ir_.CreatePtrAdd(ir_.CreateIntToPtr(access_.base, ir_.getPtrTy()), offset);
  }

  /// In one lane, or as a vector if that is kNone.
  llvm::Value* rest(unsigned lane) {
    llvm::Value* total = nullptr;
    for (const auto& [term, factor] : pattern_.rest) {
      llvm::Value* part = wave_.times(lane == kNone ? wave_.vector(term) : wave_.scalar(term, lane), factor);
      total = total == nullptr ? part : ir_.CreateAdd(total, part);
    }
    return total != nullptr ? total : lane == kNone ? wave_.splat(ir_.getInt64(0)) : ir_.getInt64(0);
  }

  /// Notes what the slow path will be told, before any branch.
  void remember(unsigned rest_run, unsigned index_run) {
    site_.rest = {rest_run, rest_run == 1 ? 0 : group_.rest.stride};
    if (rest_run == 1) rests_ = {rest(kNone)};
    for (unsigned lane = 0; rest_run > 1 && lane < wave_.width; lane += rest_run)
      rests_.push_back(rest(lane));
    if (pattern_.index == kNone) return;
    site_.index = {index_run, index_run == 1 ? 0 : wave_.shapes.of[pattern_.index].stride};
    if (index_run == 1) indices_ = {wave_.vector(pattern_.index)};
    for (unsigned lane = 0; index_run > 1 && lane < wave_.width; lane += index_run)
      indices_.push_back(wave_.scalar(pattern_.index, lane));
  }

  FastPath scalar_path() {
    llvm::Value* offset = wave_.plus(rests_.emplace_back(rest(0)), group_.lowest());
    llvm::Value* data = nullptr;
    if (access_.first.op == Op::Write && wave_.shapes.is_uniform(access_.first.operands[3]))
      data = wave_.scalar(access_.first.operands[3]);
    return {access_.is_proved ? ir_.getTrue() : access_.fits(offset, group_.bytes), [=, this]() -> Values {
              if (access_.first.op == Op::Read)
                return {ir_.CreateAlignedLoad(access_.record.element, pointer(offset), llvm::Align())};
              ir_.CreateAlignedStore(
                  data != nullptr ? data : wave_.last_of(access_.record.data[0], wave_.mask), pointer(offset),
                  llvm::Align());
              return {};
            }};
  }

  /// Tests each run's whole span with scalars.
  FastPath run_path() {
    const auto [run, stride] = group_.whole;
    const int64_t reach = stride * (run - 1);
    const int64_t index_reach =
        pattern_.index == kNone ? 0 : wave_.shapes.of[pattern_.index].stride * (run - 1);
    remember(run, run);
    // A proof covers the active lanes only, and a run of one address is read without a mask.
    const bool is_trusted = access_.is_proved && (stride != 0 || wave_.all_active());
    llvm::Value* is_unwrapped = ir_.getTrue();
    llvm::Value* spans_fit = ir_.getTrue();
    Values offsets;
    for (unsigned lane = 0; lane < wave_.width; lane += run) {
      llvm::Value* offset = wave_.plus(rests_[lane / run], access_.displacement);
      if (pattern_.index != kNone) {
        llvm::Value* index = wave_.plus(indices_[lane / run], access_.least_delta);
        offset = ir_.CreateAdd(offset, wave_.times(ir_.CreateSExt(index, ir_.getInt64Ty()), pattern_.scale));
        const int64_t low = least_index() - std::min<int64_t>(index_reach, 0);
        const int64_t high =
            greatest_index() - std::max<int64_t>(index_reach, 0) - (access_.most_delta - access_.least_delta);
        if (!is_trusted)
          is_unwrapped = ir_.CreateAnd(ir_.CreateICmpULE(wave_.plus(index, -low), ir_.getInt32(high - low)),
                                       is_unwrapped);
      }
      offsets.push_back(offset);
      if (!is_trusted)
        spans_fit = ir_.CreateAnd(
            access_.fits(wave_.plus(offset, std::min<int64_t>(reach, 0)), std::abs(reach) + group_.extent()),
            spans_fit);
    }
    const auto transfer = [this, offsets](bool heeds_mask) {
      Values starts;
      for (llvm::Value* offset : offsets) starts.push_back(pointer(offset));
      return transfer_runs(wave_, access_.record, starts, group_.whole.stride, heeds_mask);
    };
    FastPath path{ir_.CreateAnd(spans_fit, is_unwrapped), [=, this] {
                    return transfer((is_trusted || !access_.may_overread) && !wave_.all_active());
                  }};
    // At the edge of a tile in local memory, it is common for just the inactive lanes to be outside.
    if (wave_.all_active() || stride == 0 || access_.first.as<isa::Access>().space != isa::Space::Local)
      return path;
    path.otherwise = [=, this] {
      llvm::Value* rises = wave_.ramp(ir_.getInt64Ty(), group_.whole.run, group_.whole.stride);
      Values parts;
      for (llvm::Value* offset : offsets)
        parts.push_back(ir_.CreateAdd(wave_.splat(offset, group_.whole.run), rises));
      return FastPath{
          ir_.CreateAnd(wave_.in_all_active(access_.fits(wave_.concatenate(parts), group_.extent())),
                        is_unwrapped),
          [=] { return transfer(true); }};
    };
    return path;
  }

  /// Tests a vector of narrow indices against the range that is in bounds.
  FastPath index_path() {
    remember(wave_.width, 1);
    llvm::Value* start = wave_.plus(rests_[0], access_.displacement);
    llvm::Value* indices = ir_.CreateIntCast(wave_.plus(indices_[0], access_.least_delta),
                                             wave_.vector_type(ir_.getInt32Ty()), pattern_.is_signed);
    llvm::Value* is_safe = ir_.getTrue();
    if (!access_.is_proved) {
      const auto clamp = [&](llvm::Value* value, int64_t low, int64_t high) {
        value = ir_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, value, ir_.getInt64(low));
        return ir_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, value, ir_.getInt64(high));
      };
      constexpr int64_t kFar = int64_t{1} << 61;
      llvm::Value* near = clamp(start, -kFar, kFar);
      llvm::Value* room = ir_.CreateSub(wave_.plus(clamp(access_.size, 0, kFar), -group_.extent()), near);
      const int64_t end = greatest_index() - (access_.most_delta - access_.least_delta) + 1;
      llvm::Value* low = clamp(ir_.CreateNeg(divide_down(near)), least_index(), end);
      llvm::Value* count = clamp(
          ir_.CreateSub(clamp(wave_.plus(divide_down(room), 1), least_index(), end), low), 0, UINT32_MAX);
      const auto narrow = [&](llvm::Value* value) {
        return wave_.splat(ir_.CreateTrunc(value, ir_.getInt32Ty()));
      };
      is_safe = wave_.in_all_active(ir_.CreateICmpULT(ir_.CreateSub(indices, narrow(low)), narrow(count)));
    }
    return {and_aligned(is_safe), [=, this] {
              return transfer_by_index(access_, {pointer(start), indices, pattern_.scale, access_.is_proved});
            }};
  }

  llvm::Value* divide_down(llvm::Value* value) {
    const auto scale = static_cast<uint64_t>(pattern_.scale);
    if (std::has_single_bit(scale)) return ir_.CreateAShr(value, std::countr_zero(scale));
    llvm::Value* sign = ir_.CreateAShr(value, 63);
    return ir_.CreateXor(ir_.CreateUDiv(ir_.CreateXor(value, sign), ir_.getInt64(scale)), sign);
  }

  /// Only x86 takes atomics at any address.
  llvm::Value* and_aligned(llvm::Value* is_safe) {
    return access_.modifies() && engine::is_atomic(access_.first) && !wave_.target.is_x86 ? ir_.getFalse()
                                                                                          : is_safe;
  }

  /// Tests 64-bit offsets, against bounds that may differ too.
  FastPath general_path() {
    remember(1, 1);
    llvm::Value* offsets = wave_.plus(rests_[0], access_.displacement);
    llvm::Value* holds = llvm::Constant::getAllOnesValue(wave_.mask->getType());
    if (pattern_.index != kNone) {
      llvm::Value* indices = wave_.plus(indices_[0], access_.least_delta);
      offsets = ir_.CreateAdd(
          offsets,
          wave_.times(ir_.CreateIntCast(indices, offsets->getType(), pattern_.is_signed), pattern_.scale));
      if (access_.most_delta != access_.least_delta) {
        llvm::Value* highest = wave_.plus(indices_[0], access_.most_delta);
        holds =
            pattern_.is_signed ? ir_.CreateICmpSLT(indices, highest) : ir_.CreateICmpULT(indices, highest);
      }
    }
    if (!access_.is_proved) holds = ir_.CreateAnd(access_.fits(offsets, group_.extent()), holds);
    return {and_aligned(llvm::isa<llvm::Constant>(holds) && access_.is_proved ? ir_.getTrue()
                                                                              : wave_.in_all_active(holds)),
            [=, this] {
              if (!group_.has_one_bound)
                return access_.scattered({nullptr, ir_.CreateAdd(access_.base, offsets), 1});
              const bool is_short =
                  wave_.function.constant_bits(pattern_.size).value_or(UINT64_MAX) <= isa::kSmallIndex;
              return access_.scattered(
                  {pointer(ir_.getInt64(0)),
                   is_short ? ir_.CreateTrunc(offsets, wave_.vector_type(ir_.getInt32Ty())) : offsets, 1,
                   is_short});
            }};
  }

  Values slow_path(bool is_scalar) {
    const auto put = [&](llvm::Value* value, size_t offset) {
      ir_.CreateAlignedStore(value, wave_.field(offset), llvm::Align());
    };
    const auto data_offset = [](size_t index) {
      return offsetof(Context, data) + index * sizeof(Context::Words);
    };
    put(access_.base, offsetof(Context, base));
    put(access_.size, offsetof(Context, size));
    for (size_t index = 0; index < rests_.size(); ++index)
      put(rests_[index], offsetof(Context, rest) + 8 * index);
    for (size_t index = 0; index < indices_.size(); ++index) {
      llvm::Value* words =
          ir_.CreateZExt(indices_[index], indices_[index]->getType()->getWithNewBitWidth(32));
      put(words, offsetof(Context, index) + 4 * index);
    }
    // A single address that fails its test fails for all: nothing is written, and zero is read.
    for (size_t index = 0; !is_scalar && index < access_.record.data.size(); ++index)
      put(access_.record.data[index], data_offset(index));

    for (const AccessGroup::Member& member : group_.members)
      site_.members.push_back({&wave_.function[member.value], member.constant, member.delta});
    site_.bytes = group_.bytes;
    site_.bounds.run = group_.has_one_bound ? wave_.width : 1;
    site_.index_type = index_type();
    site_.is_signed = pattern_.is_signed;
    site_.scale = pattern_.scale;
    wave_.call_runtime(kAccessSymbol, site_);

    Values results;
    for (size_t index = 0; access_.first.op != Op::Write && index < group_.members.size(); ++index) {
      if (is_scalar) return {llvm::Constant::getNullValue(access_.record.element)};
      results.push_back(ir_.CreateAlignedLoad(wave_.vector_type(access_.record.element),
                                              wave_.field(data_offset(index)), llvm::Align()));
    }
    return results;
  }

  const WaveAccess& access_;
  Wave& wave_;
  llvm::IRBuilder<>& ir_;
  const AccessGroup& group_;
  const Pattern& pattern_;
  // For the slow path: a scalar for each run, or one vector.
  Values rests_;
  Values indices_;
  Site site_;
};

}  // namespace

void MemoryEmitter::emit(isa::Value access) {
  if (const auto group = groups_.find(access); group != groups_.end())
    GroupEmitter(WaveAccess(wave_, group->second, streams_, has_tight_bounds_)).emit();
}

}  // namespace lockstep::jit
