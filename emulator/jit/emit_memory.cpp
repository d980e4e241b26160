#include "emulator/jit/emit_memory.hpp"

#include <algorithm>

#include "emulator/jit/transfers.hpp"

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
  GroupEmitter(Wave& wave, const AccessGroup& group, const Streams& streams, bool has_tight_bounds)
      : wave_(wave),
        ir_(wave.ir),
        group_(group),
        pattern_(group.pattern),
        first_(wave.function[group.members[0].value]),
        has_one_bound_(wave.shapes.is_uniform(pattern_.base) && wave.shapes.is_uniform(pattern_.size)),
        may_overread_(has_tight_bounds),
        lowest_(group.lowest()),
        record_{wave.scalar_type(isa::accessed_type(wave.function, first_)),
                static_cast<unsigned>(group.extent() / group.bytes)} {
    for (const AccessGroup::Member& member : group.members) {
      const isa::Instruction& access = wave.function[member.value];
      is_proved_ &= access.as<isa::Access>().proved;
      record_.fields.push_back((member.displacement - lowest_) / group.bytes);
      for (const isa::Value data : std::span(access.operands).subspan(3)) {
        record_.data.push_back(ir_.CreateBitCast(wave.vector(data), wave.vector_type(record_.element)));
      }
    }
    record_.is_streamed =
        first_.op == Op::Read ? streams.should_prefetch(first_) : streams.should_bypass_cache(first_);
    const auto [least, most] = std::ranges::minmax(group.members, {}, &AccessGroup::Member::delta);
    least_delta_ = least.delta;
    most_delta_ = most.delta;
  }

  void emit() {
    const bool is_scalar = has_one_bound_ && group_.whole.run == wave_.width && group_.whole.stride == 0 &&
                           !modifies() && group_.members.size() == 1 && pattern_.index == kNone;
    const bool is_volatile = first_.as<isa::Access>().is_volatile && first_.op == Op::Read;
    base_ = has_one_bound_ ? wave_.scalar(pattern_.base) : wave_.vector(pattern_.base);
    size_ = has_one_bound_ ? wave_.scalar(pattern_.size) : wave_.vector(pattern_.size);
    const bool in_runs = !modifies() && has_one_bound_ && suits_runs(wave_, record_, group_.whole) &&
                         (may_overread_ || group_.whole.stride != 0 || wave_.all_active());
    const FastPath fast = is_scalar           ? scalar_path()
                          : in_runs           ? run_path()
                          : has_plain_index() ? index_path()
                                              : general_path();
    if (Remarks* remarks = wave_.target.remarks)
      remarks->begin_access(group_, !is_proved_ && !llvm::isa<llvm::Constant>(fast.is_safe));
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

  bool modifies() const { return first_.op == Op::Modify || first_.op == Op::Swap; }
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

  llvm::Value* plus(llvm::Value* value, int64_t addend) {
    if (addend == 0) return value;
    return ir_.CreateAdd(value, llvm::ConstantInt::get(value->getType(), addend, true, true));
  }
  llvm::Value* times(llvm::Value* value, int64_t factor) {
    return factor == 1 ? value : ir_.CreateMul(value, llvm::ConstantInt::getSigned(value->getType(), factor));
  }
  llvm::Value* pointer(llvm::Value* offset) {
    return ir_.CreatePtrAdd(ir_.CreateIntToPtr(base_, ir_.getPtrTy()), offset);
  }

  /// In one lane, or as a vector if that is kNone.
  llvm::Value* rest(unsigned lane) {
    llvm::Value* total = nullptr;
    for (const auto& [term, factor] : pattern_.rest) {
      llvm::Value* part = times(lane == kNone ? wave_.vector(term) : wave_.scalar(term, lane), factor);
      total = total == nullptr ? part : ir_.CreateAdd(total, part);
    }
    return total != nullptr ? total : lane == kNone ? wave_.splat(ir_.getInt64(0)) : ir_.getInt64(0);
  }

  /// Whether `bytes` bytes from each offset are in bounds.
  llvm::Value* fits(llvm::Value* offset, int64_t bytes) {
    llvm::Value* room = ir_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, size_,
                                                  llvm::ConstantInt::get(size_->getType(), bytes - 1));
    if (offset->getType()->isVectorTy() && has_one_bound_) room = wave_.splat(room);
    return ir_.CreateICmpULT(offset, room);
  }

  llvm::Value* in_all_active(llvm::Value* holds) {
    return ir_.CreateNot(wave_.any(wave_.among_active(ir_.CreateNot(holds))));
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
    llvm::Value* offset = plus(rests_.emplace_back(rest(0)), lowest_);
    llvm::Value* data = nullptr;
    if (first_.op == Op::Write && wave_.shapes.is_uniform(first_.operands[3]))
      data = wave_.scalar(first_.operands[3]);
    return {is_proved_ ? ir_.getTrue() : fits(offset, group_.bytes), [=, this]() -> Values {
              if (first_.op == Op::Read)
                return {ir_.CreateAlignedLoad(record_.element, pointer(offset), llvm::Align())};
              ir_.CreateAlignedStore(data != nullptr ? data : wave_.last_of(record_.data[0], wave_.mask),
                                     pointer(offset), llvm::Align());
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
    const bool is_trusted = is_proved_ && (stride != 0 || wave_.all_active());
    llvm::Value* is_unwrapped = ir_.getTrue();
    llvm::Value* spans_fit = ir_.getTrue();
    Values offsets;
    for (unsigned lane = 0; lane < wave_.width; lane += run) {
      llvm::Value* offset = plus(rests_[lane / run], lowest_ - pattern_.scale * least_delta_);
      if (pattern_.index != kNone) {
        llvm::Value* index = plus(indices_[lane / run], least_delta_);
        offset = ir_.CreateAdd(offset, times(ir_.CreateSExt(index, ir_.getInt64Ty()), pattern_.scale));
        const int64_t low = least_index() - std::min<int64_t>(index_reach, 0);
        const int64_t high =
            greatest_index() - std::max<int64_t>(index_reach, 0) - (most_delta_ - least_delta_);
        if (!is_trusted)
          is_unwrapped =
              ir_.CreateAnd(ir_.CreateICmpULE(plus(index, -low), ir_.getInt32(high - low)), is_unwrapped);
      }
      offsets.push_back(offset);
      if (!is_trusted)
        spans_fit = ir_.CreateAnd(
            fits(plus(offset, std::min<int64_t>(reach, 0)), std::abs(reach) + group_.extent()), spans_fit);
    }
    const auto transfer = [this, offsets](bool heeds_mask) {
      Values starts;
      for (llvm::Value* offset : offsets) starts.push_back(pointer(offset));
      return transfer_runs(wave_, record_, starts, group_.whole.stride, heeds_mask);
    };
    FastPath path{ir_.CreateAnd(spans_fit, is_unwrapped),
                  [=, this] { return transfer((is_trusted || !may_overread_) && !wave_.all_active()); }};
    // At the edge of a tile in local memory, it is common for just the inactive lanes to be outside.
    if (wave_.all_active() || stride == 0 || first_.as<isa::Access>().space != isa::Space::Local) return path;
    path.otherwise = [=, this] {
      llvm::Value* rises = wave_.ramp(ir_.getInt64Ty(), group_.whole.run, group_.whole.stride);
      Values parts;
      for (llvm::Value* offset : offsets)
        parts.push_back(ir_.CreateAdd(wave_.splat(offset, group_.whole.run), rises));
      return FastPath{
          ir_.CreateAnd(in_all_active(fits(wave_.concatenate(parts), group_.extent())), is_unwrapped),
          [=] { return transfer(true); }};
    };
    return path;
  }

  /// Tests a vector of narrow indices against the range that is in bounds.
  FastPath index_path() {
    remember(wave_.width, 1);
    llvm::Value* start = plus(rests_[0], lowest_ - pattern_.scale * least_delta_);
    llvm::Value* indices = ir_.CreateIntCast(plus(indices_[0], least_delta_),
                                             wave_.vector_type(ir_.getInt32Ty()), pattern_.is_signed);
    llvm::Value* is_safe = ir_.getTrue();
    if (!is_proved_) {
      const auto clamp = [&](llvm::Value* value, int64_t low, int64_t high) {
        value = ir_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, value, ir_.getInt64(low));
        return ir_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, value, ir_.getInt64(high));
      };
      constexpr int64_t kFar = int64_t{1} << 61;
      llvm::Value* near = clamp(start, -kFar, kFar);
      llvm::Value* room = ir_.CreateSub(plus(clamp(size_, 0, kFar), -group_.extent()), near);
      const int64_t end = greatest_index() - (most_delta_ - least_delta_) + 1;
      llvm::Value* low = clamp(ir_.CreateNeg(divide_down(near)), least_index(), end);
      llvm::Value* count =
          clamp(ir_.CreateSub(clamp(plus(divide_down(room), 1), least_index(), end), low), 0, UINT32_MAX);
      const auto narrow = [&](llvm::Value* value) {
        return wave_.splat(ir_.CreateTrunc(value, ir_.getInt32Ty()));
      };
      is_safe = in_all_active(ir_.CreateICmpULT(ir_.CreateSub(indices, narrow(low)), narrow(count)));
    }
    return {and_aligned(is_safe),
            [=, this] { return by_index({pointer(start), indices, pattern_.scale, is_proved_}); }};
  }

  llvm::Value* divide_down(llvm::Value* value) {
    const auto scale = static_cast<uint64_t>(pattern_.scale);
    if (std::has_single_bit(scale)) return ir_.CreateAShr(value, std::countr_zero(scale));
    llvm::Value* sign = ir_.CreateAShr(value, 63);
    return ir_.CreateXor(ir_.CreateUDiv(ir_.CreateXor(value, sign), ir_.getInt64(scale)), sign);
  }

  /// Only x86 takes atomics at any address.
  llvm::Value* and_aligned(llvm::Value* is_safe) {
    return modifies() && engine::is_atomic(first_) && !wave_.target.is_x86 ? ir_.getFalse() : is_safe;
  }

  Values scattered(const Scattered& where) {
    if (modifies()) return {transfer_atomically(wave_, first_, record_.data, where)};
    return transfer_scattered(wave_, record_, where);
  }

  Values fall_back(const Scattered& where) {
    if (Remarks* remarks = wave_.target.remarks) remarks->begin_fallback();
    return scattered(where);
  }

  /// Tries the shape that the index probably has before it gathers.
  Values by_index(const Scattered& where) {
    const Runs likely = group_.likely_index.value_or(Runs{1});
    const unsigned run = std::min({likely.run, wave_.width, 64 / group_.bytes});
    // Permuting 16 registers takes a third of a gather's time, but longer than what a likely shape allows.
    if (const unsigned length = table_length(group_.likely_index ? 4 : 16)) return by_table(where, length);
    if (may_overread_ && group_.likely_index && suits_windows(wave_, record_, likely, where.scale))
      return by_windows(where);
    const bool is_worth_a_test = group_.likely_index && !modifies() && std::abs(likely.stride) < 64 &&
                                 (likely.stride != 0 || wave_.all_active()) &&
                                 suits_runs(wave_, record_, {run, likely.stride * where.scale});
    if (!is_worth_a_test) return scattered(where);
    llvm::Value* firsts =
        wave_.shuffle(where.indices, wave_.width, [&](unsigned lane) { return lane & ~(run - 1); });
    llvm::Value* rises = wave_.shuffle(wave_.ramp(ir_.getInt32Ty(), run, likely.stride), wave_.width,
                                       [&](unsigned lane) { return lane % run; });
    // Indices near the ends of their range are left out, so that no run wraps.
    llvm::Value* is_far_from_ends =
        ir_.CreateICmpULT(plus(firsts, 1 << 30), wave_.splat(ir_.getInt32(1U << 31)));
    llvm::Value* matches = ir_.CreateICmpEQ(where.indices, ir_.CreateAdd(firsts, rises));
    const auto in_runs = [&] {
      Values starts;
      for (unsigned lane = 0; lane < wave_.width; lane += run) {
        llvm::Value* index = ir_.CreateSExt(ir_.CreateExtractElement(where.indices, lane), ir_.getInt64Ty());
        starts.push_back(ir_.CreatePtrAdd(where.base, times(index, where.scale)));
      }
      return transfer_runs(wave_, record_, starts, likely.stride * where.scale, !wave_.all_active());
    };
    return wave_.choose(
        in_all_active(is_proved_ && wave_.all_active() ? matches : ir_.CreateAnd(matches, is_far_from_ends)),
        false, in_runs, [&] { return fall_back(where); });
  }

  bool indexes_whole_allocation() const {
    return pattern_.rest.empty() && lowest_ == pattern_.scale * least_delta_;
  }

  /// How many elements the index can pick from, if they fit in so many registers; or else 0.
  unsigned table_length(unsigned registers) const {
    if (!wave_.target.has_avx512 || modifies() || record_.is_write() || record_.length != 1 ||
        pattern_.scale != group_.bytes)
      return 0;
    uint64_t length = UINT64_MAX;
    if (indexes_whole_allocation())
      length = wave_.function.constant_bits(pattern_.size).value_or(UINT64_MAX) / group_.bytes;
    if (may_overread_ && least_delta_ == 0 && !first_.as<isa::Access>().is_volatile)
      length = std::min(length, index_limit(wave_.function, pattern_));
    return length <= registers * wave_.target.register_bytes / group_.bytes ? length : 0;
  }

  llvm::Value* offset_of(const Scattered& where) {
    return ir_.CreateSub(ir_.CreatePtrToInt(where.base, ir_.getInt64Ty()), base_);
  }

  Values by_table(const Scattered& where, unsigned length) {
    const uint64_t bytes = uint64_t{length} * group_.bytes;
    const bool must_fit = indexes_whole_allocation() && wave_.function.constant_bits(pattern_.size) >= bytes;
    return wave_.choose(
        must_fit ? ir_.getTrue() : fits(offset_of(where), bytes), true,
        [&] { return Values{read_table(wave_, record_, where, length)}; }, [&] { return fall_back(where); });
  }

  /// Lanes that stay within a register's reach of the first, as at the edge of a clamped stencil, take one
  /// load and a permutation.
  Values by_windows(const Scattered& where) {
    const unsigned length = window_length(wave_, record_);
    llvm::Value* firsts =
        wave_.shuffle(where.indices, wave_.width, [&](unsigned lane) { return lane & ~(length - 1); });
    llvm::Value* distances = ir_.CreateSub(where.indices, firsts);
    llvm::Value* is_near = in_all_active(ir_.CreateICmpULT(distances, wave_.splat(ir_.getInt32(length))));
    llvm::Value* origin = offset_of(where);
    Values starts;
    for (unsigned lane = 0; lane < wave_.width; lane += length) {
      llvm::Value* offset =
          times(ir_.CreateSExt(ir_.CreateExtractElement(where.indices, lane), ir_.getInt64Ty()), where.scale);
      is_near = ir_.CreateAnd(is_near, fits(ir_.CreateAdd(origin, offset), length * where.scale));
      starts.push_back(ir_.CreatePtrAdd(where.base, offset));
    }
    return wave_.choose(
        is_near, true, [&] { return Values{read_windows(wave_, record_, starts, distances)}; },
        [&] { return fall_back(where); });
  }

  /// Tests 64-bit offsets, against bounds that may differ too.
  FastPath general_path() {
    remember(1, 1);
    llvm::Value* offsets = plus(rests_[0], lowest_ - pattern_.scale * least_delta_);
    llvm::Value* holds = llvm::Constant::getAllOnesValue(wave_.mask->getType());
    if (pattern_.index != kNone) {
      llvm::Value* indices = plus(indices_[0], least_delta_);
      offsets = ir_.CreateAdd(
          offsets, times(ir_.CreateIntCast(indices, offsets->getType(), pattern_.is_signed), pattern_.scale));
      if (most_delta_ != least_delta_) {
        llvm::Value* highest = plus(indices_[0], most_delta_);
        holds =
            pattern_.is_signed ? ir_.CreateICmpSLT(indices, highest) : ir_.CreateICmpULT(indices, highest);
      }
    }
    if (!is_proved_) holds = ir_.CreateAnd(fits(offsets, group_.extent()), holds);
    return {
        and_aligned(llvm::isa<llvm::Constant>(holds) && is_proved_ ? ir_.getTrue() : in_all_active(holds)),
        [=, this] {
          if (!has_one_bound_) return scattered({nullptr, ir_.CreateAdd(base_, offsets), 1});
          const bool is_short =
              wave_.function.constant_bits(pattern_.size).value_or(UINT64_MAX) <= isa::kSmallIndex;
          return scattered(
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
    put(base_, offsetof(Context, base));
    put(size_, offsetof(Context, size));
    for (size_t index = 0; index < rests_.size(); ++index)
      put(rests_[index], offsetof(Context, rest) + 8 * index);
    for (size_t index = 0; index < indices_.size(); ++index) {
      llvm::Value* words =
          ir_.CreateZExt(indices_[index], indices_[index]->getType()->getWithNewBitWidth(32));
      put(words, offsetof(Context, index) + 4 * index);
    }
    // A single address that fails its test fails for all: nothing is written, and zero is read.
    for (size_t index = 0; !is_scalar && index < record_.data.size(); ++index)
      put(record_.data[index], data_offset(index));

    for (const AccessGroup::Member& member : group_.members)
      site_.members.push_back({&wave_.function[member.value], member.constant, member.delta});
    site_.bytes = group_.bytes;
    site_.bounds.run = has_one_bound_ ? wave_.width : 1;
    site_.index_type = index_type();
    site_.is_signed = pattern_.is_signed;
    site_.scale = pattern_.scale;
    wave_.call_runtime(kAccessSymbol, site_);

    Values results;
    for (size_t index = 0; first_.op != Op::Write && index < group_.members.size(); ++index) {
      if (is_scalar) return {llvm::Constant::getNullValue(record_.element)};
      results.push_back(ir_.CreateAlignedLoad(wave_.vector_type(record_.element),
                                              wave_.field(data_offset(index)), llvm::Align()));
    }
    return results;
  }

  Wave& wave_;
  llvm::IRBuilder<>& ir_;
  const AccessGroup& group_;
  const Pattern& pattern_;
  const isa::Instruction& first_;
  bool has_one_bound_;
  bool may_overread_;  // What no active lane asks for, if it is in bounds.
  int64_t lowest_;
  Record record_;
  bool is_proved_ = true;
  int64_t least_delta_ = 0;
  int64_t most_delta_ = 0;
  llvm::Value* base_ = nullptr;
  llvm::Value* size_ = nullptr;
  // For the slow path: a scalar for each run, or one vector.
  Values rests_;
  Values indices_;
  Site site_;
};

}  // namespace

void MemoryEmitter::emit(isa::Value access) {
  if (const auto group = groups_.find(access); group != groups_.end())
    GroupEmitter(wave_, group->second, streams_, has_tight_bounds_).emit();
}

}  // namespace lockstep::jit
