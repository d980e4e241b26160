#include "emulator/jit/transfers.hpp"

#include <bit>

#include "emulator/jit/emit.hpp"
#include "emulator/jit/lane_loops.hpp"

namespace lockstep::jit {
namespace {

// A wave's records of this size fill the host's registers, so a loop through the stack loses nothing.
// Unrolled, their shuffles would take LLVM up to a second.
constexpr int64_t kLoopedBytes = 2048;
constexpr unsigned kMostLanesPerTrip = 16;
constexpr unsigned kCacheLine = 64;
constexpr unsigned kPrefetchDistance = 2048;

/// Each field of records of `step` elements. Halving in rounds takes n log n shuffles, not n squared.
Values deinterleave(Wave& wave, llvm::Value* all, unsigned step) {
  const unsigned factor = step % 2 == 0 ? 2 : step;
  if (step == 1) return {all};
  Values fields(step);
  for (unsigned first = 0; first < factor; ++first) {
    llvm::Value* some =
        wave.shuffle(all, length_of(all) / factor, [&](unsigned index) { return first + factor * index; });
    const Values inner = deinterleave(wave, some, step / factor);
    for (unsigned index = 0; index < inner.size(); ++index) fields[first + factor * index] = inner[index];
  }
  return fields;
}

llvm::Value* interleave(Wave& wave, const Values& fields) {
  if (fields.size() == 1) return fields[0];
  const unsigned factor = fields.size() % 2 == 0 ? 2 : fields.size();
  Values parts;
  for (unsigned first = 0; first < factor; ++first) {
    Values some;
    for (unsigned index = first; index < fields.size(); index += factor) some.push_back(fields[index]);
    parts.push_back(interleave(wave, some));
  }
  const unsigned length = length_of(parts[0]);
  return wave.shuffle(wave.concatenate(parts), length * factor,
                      [&](unsigned index) { return index % factor * length + index / factor; });
}

/// The written fields in their places among `step`.
Values spread_fields(const Record& record, unsigned step) {
  Values fields(step, llvm::Constant::getNullValue(record.data[0]->getType()));
  for (size_t index = 0; index < record.fields.size(); ++index)
    fields[record.fields[index]] = record.data[index];
  return fields;
}

Values pick_fields(const Record& record, const Values& all) {
  Values picked;
  for (const unsigned field : record.fields) picked.push_back(all[field]);
  return picked;
}

llvm::Constant* constant_mask(Wave& wave, unsigned count, const std::function<bool(unsigned)>& is_on) {
  llvm::SmallVector<llvm::Constant*, 64> bits;
  for (unsigned index = 0; index < count; ++index) bits.push_back(wave.ir.getInt1(is_on(index)));
  return llvm::ConstantVector::get(bits);
}

/// Reads or, if there is `data`, writes the chosen elements. Longer vectors go a register at a time, and as
/// volatile so that they stay in rising order: any other order defeats the host's prefetchers.
llvm::Value* move(Wave& wave, llvm::Type* element, llvm::Value* start, llvm::Value* chosen, llvm::Value* data,
                  bool keeps_order = false) {
  llvm::IRBuilder<>& ir = wave.ir;
  const unsigned length = length_of(chosen);
  const unsigned per_register = wave.target.register_bytes * 8 / element->getScalarSizeInBits();
  if (length > per_register && length % per_register == 0) {
    Values parts;
    for (unsigned first = 0; first < length; first += per_register) {
      parts.push_back(move(wave, element, ir.CreateConstGEP1_64(element, start, first),
                           wave.slice(chosen, first, per_register),
                           data != nullptr ? wave.slice(data, first, per_register) : nullptr, true));
    }
    return data != nullptr ? nullptr : wave.concatenate(parts);
  }
  const auto* constant = llvm::dyn_cast<llvm::Constant>(chosen);
  const bool is_whole = constant != nullptr && constant->isAllOnesValue();
  if (data != nullptr) {
    if (is_whole) return ir.CreateAlignedStore(data, start, kUnaligned, keeps_order);
    return ir.CreateMaskedStore(data, start, kUnaligned, chosen);
  }
  llvm::Type* type = wave.vector_type(element, length);
  if (is_whole) return ir.CreateAlignedLoad(type, start, kUnaligned, keeps_order);
  return ir.CreateMaskedLoad(type, start, kUnaligned, chosen, llvm::Constant::getNullValue(type));
}

/// The next waves will most likely read on from here.
void prefetch_ahead(Wave& wave, llvm::Value* start, unsigned bytes) {
  llvm::IRBuilder<>& ir = wave.ir;
  for (unsigned line = 0; line < bytes; line += kCacheLine) {
    llvm::Value* ahead = ir.CreateConstGEP1_64(ir.getInt8Ty(), start, kPrefetchDistance + line);
    ir.CreateIntrinsic(llvm::Intrinsic::prefetch, {ir.getPtrTy()},
                       {ahead, ir.getInt32(0), ir.getInt32(3), ir.getInt32(1)});
  }
}

/// Whole cache lines go straight to memory, which saves reading them first.
void write_streamed(Wave& wave, llvm::Value* start, llvm::Value* chosen, llvm::Value* data) {
  llvm::IRBuilder<>& ir = wave.ir;
  llvm::Type* element = data->getType()->getScalarType();
  const unsigned per_line = kCacheLine * 8 / element->getScalarSizeInBits();
  llvm::Value* is_aligned =
      ir.CreateIsNull(ir.CreateAnd(ir.CreatePtrToInt(start, ir.getInt64Ty()), kCacheLine - 1));
  for (unsigned first = 0; first < length_of(data); first += per_line) {
    llvm::Value* line = ir.CreateConstGEP1_64(element, start, first);
    llvm::Value* lanes = wave.slice(chosen, first, per_line);
    llvm::Value* part = wave.slice(data, first, per_line);
    const auto bypass = [&] {
      ir.CreateAlignedStore(part, line, llvm::Align(kCacheLine))
          ->setMetadata(llvm::LLVMContext::MD_nontemporal,
                        llvm::MDNode::get(ir.getContext(), llvm::ConstantAsMetadata::get(ir.getInt32(1))));
      return Values{};
    };
    wave.choose(ir.CreateAnd(ir.CreateIsNull(wave.bits(ir.CreateNot(lanes))), is_aligned), false, bypass,
                [&] {
                  move(wave, element, line, lanes, part);
                  return Values{};
                });
  }
}

Values read_one_per_run(Wave& wave, const Record& record, const Values& starts) {
  Values fields;
  for (const unsigned field : record.fields) {
    Values parts;
    for (llvm::Value* start : starts) {
      llvm::Value* value = wave.ir.CreateAlignedLoad(
          record.element, wave.ir.CreateConstGEP1_64(record.element, start, field), kUnaligned);
      parts.push_back(wave.splat(value, wave.width / starts.size()));
    }
    fields.push_back(wave.concatenate(parts));
  }
  return fields;
}

/// transfer_runs() in straight-line code, for as many lanes as `mask` has.
Values transfer_at_once(Wave& wave, const Record& record, const Values& starts, int64_t stride,
                        llvm::Value* mask, bool heeds_mask) {
  llvm::IRBuilder<>& ir = wave.ir;
  const unsigned width = length_of(mask);
  const unsigned run = width / starts.size();
  const unsigned step = std::abs(stride) / record.bytes();
  const unsigned span = run * step;
  const auto in_memory_order = [&](llvm::Value* lanes) {
    return stride > 0 ? lanes : wave.shuffle(lanes, width, [&](unsigned lane) { return lane ^ (run - 1); });
  };
  // A read may take in the gaps between records, but nothing after the last.
  llvm::Value* chosen = constant_mask(wave, width * step, [&](unsigned index) {
    if (record.is_write()) return llvm::is_contained(record.fields, index % step);
    return heeds_mask ? index % step < record.length : index % span < span - step + record.length;
  });
  if ((heeds_mask || record.is_write()) && !wave.all_active()) {
    llvm::Value* lanes = in_memory_order(mask);
    if (step > 1) lanes = wave.shuffle(lanes, width * step, [&](unsigned index) { return index / step; });
    chosen = ir.CreateAnd(chosen, lanes);
  }
  llvm::Value* data =
      record.is_write() ? in_memory_order(interleave(wave, spread_fields(record, step))) : nullptr;

  Values parts;
  for (unsigned index = 0; index < starts.size(); ++index) {
    llvm::Value* start =
        stride > 0 ? starts[index] : ir.CreateConstGEP1_64(ir.getInt8Ty(), starts[index], stride * (run - 1));
    llvm::Value* part = data != nullptr ? wave.slice(data, index * span, span) : nullptr;
    llvm::Value* lanes = wave.slice(chosen, index * span, span);
    const unsigned bytes = span * record.bytes();
    if (record.is_streamed && part == nullptr && stride > 0) prefetch_ahead(wave, start, bytes);
    if (record.is_streamed && part != nullptr && bytes % kCacheLine == 0 && record.fields.size() == step) {
      write_streamed(wave, start, lanes, part);
    } else {
      parts.push_back(move(wave, record.element, start, lanes, part));
    }
  }
  if (record.is_write()) return {};
  return pick_fields(record, deinterleave(wave, in_memory_order(wave.concatenate(parts)), step));
}

/// The same for one rising run, as a loop over a few lanes at a time.
Values transfer_in_loop(Wave& wave, const Record& record, llvm::Value* start, int64_t stride,
                        bool heeds_mask) {
  llvm::IRBuilder<>& ir = wave.ir;
  const unsigned count = std::min(kMostLanesPerTrip, wave.target.register_bytes / record.bytes());
  llvm::Type* piece_type = wave.vector_type(record.element, count);
  std::vector<llvm::AllocaInst*> fields;
  for (size_t index = 0; index < record.fields.size(); ++index) {
    llvm::AllocaInst* field = fields.emplace_back(wave.stack_slot(wave.vector_type(record.element)));
    if (record.is_write()) ir.CreateAlignedStore(record.data[index], field, field->getAlign());
  }
  for_each_piece(wave, count, [&](llvm::Value* first, llvm::Value* mask) {
    const auto place = [&](size_t index) { return ir.CreateGEP(record.element, fields[index], first); };
    Record piece = record;
    for (size_t index = 0; index < piece.data.size(); ++index)
      piece.data[index] = ir.CreateAlignedLoad(piece_type, place(index), kUnaligned);
    llvm::Value* at = ir.CreatePtrAdd(start, ir.CreateMul(first, ir.getInt64(stride)));
    const Values read = transfer_at_once(wave, piece, {at}, stride, mask, heeds_mask);
    for (size_t index = 0; index < read.size(); ++index)
      ir.CreateAlignedStore(read[index], place(index), kUnaligned);
  });
  if (record.is_write()) return {};
  Values whole;
  for (llvm::AllocaInst* field : fields)
    whole.push_back(ir.CreateAlignedLoad(field->getAllocatedType(), field, field->getAlign()));
  return whole;
}

Values write_one_per_run(Wave& wave, const Record& record, const Values& starts) {
  llvm::IRBuilder<>& ir = wave.ir;
  const unsigned run = wave.width / starts.size();
  for (unsigned index = 0; index < starts.size(); ++index) {
    llvm::Value* lanes = wave.slice(wave.mask, index * run, run);
    const auto write = [&] {
      for (const auto [field, data] : llvm::zip(record.fields, record.data)) {
        ir.CreateAlignedStore(wave.last_of(wave.slice(data, index * run, run), lanes),
                              ir.CreateConstGEP1_64(record.element, starts[index], field), kUnaligned);
      }
      return Values{};
    };
    wave.choose(ir.CreateIsNotNull(wave.bits(lanes)), false, write, [] { return Values{}; });
  }
  return {};
}

/// One short vector load for each lane, then a transposition.
Values read_records(Wave& wave, const Record& record, const Scattered& where) {
  wave.remark(Remark::PerLane);
  llvm::IRBuilder<>& ir = wave.ir;
  llvm::Value* indices = where.indices;
  if (!wave.all_active()) {
    indices = ir.CreateSelect(wave.mask, indices,
                              wave.splat(ir.CreateExtractElement(indices, wave.first_active_lane())));
  }
  LaneArray lanes(wave, indices);
  const unsigned step = std::bit_ceil(record.length);
  llvm::Constant* chosen = constant_mask(wave, step, [&](unsigned index) { return index < record.length; });
  Values records;
  for (unsigned lane = 0; lane < wave.width; ++lane) {
    records.push_back(
        move(wave, record.element, address_of(wave, where, lanes.get(ir.getInt64(lane))), chosen, nullptr));
  }
  return pick_fields(record, deinterleave(wave, wave.concatenate(records), step));
}

/// Gathers the aligned word around each byte, which lies in the same page.
llvm::Value* gather_bytes(Wave& wave, const Scattered& where) {
  wave.remark(Remark::Gather);
  llvm::IRBuilder<>& ir = wave.ir;
  llvm::Value* skew = ir.CreateAnd(ir.CreatePtrToInt(where.base, ir.getInt64Ty()), 3);
  llvm::Value* indices = ir.CreateAdd(where.indices, wave.splat(ir.CreateTrunc(skew, ir.getInt32Ty())));
  llvm::Value* addresses = ir.CreateGEP(ir.getInt32Ty(), ir.CreatePtrAdd(where.base, ir.CreateNeg(skew)),
                                        ir.CreateAShr(indices, 2));
  llvm::Value* words = ir.CreateMaskedGather(indices->getType(), addresses, kUnaligned, wave.mask,
                                             llvm::Constant::getNullValue(indices->getType()));
  return ir.CreateTrunc(ir.CreateLShr(words, ir.CreateShl(ir.CreateAnd(indices, 3), 3)),
                        wave.vector_type(ir.getInt8Ty()));
}

void write_records(Wave& wave, const Record& record, const Scattered& where) {
  llvm::IRBuilder<>& ir = wave.ir;
  const unsigned step = std::bit_ceil(record.length);
  LaneArray lanes(wave, where.indices);
  llvm::Value* all = interleave(wave, spread_fields(record, step));
  llvm::AllocaInst* records = wave.stack_slot(all->getType());
  ir.CreateAlignedStore(all, records, records->getAlign());
  llvm::Constant* chosen =
      constant_mask(wave, step, [&](unsigned index) { return llvm::is_contained(record.fields, index); });
  llvm::Type* type = wave.vector_type(record.element, step);
  for_each_lane(wave, true, [&](llvm::Value* lane) {
    llvm::Value* data = ir.CreateAlignedLoad(type, ir.CreateGEP(type, records, lane), kUnaligned);
    move(wave, record.element, address_of(wave, where, lanes.get(lane)), chosen, data);
  });
}

/// A record such as a uchar4 or a float2 is one element to a gather or scatter.
Values transfer_as_words(Wave& wave, const Record& record, const Scattered& where) {
  llvm::IRBuilder<>& ir = wave.ir;
  Record words{ir.getIntNTy(8 * record.length * record.bytes()), 1, {0}};
  if (record.is_write()) {
    words.data = {ir.CreateBitCast(interleave(wave, spread_fields(record, record.length)),
                                   wave.vector_type(words.element))};
    return transfer_scattered(wave, words, where);
  }
  llvm::Value* all = ir.CreateBitCast(transfer_scattered(wave, words, where)[0],
                                      wave.vector_type(record.element, wave.width * record.length));
  return pick_fields(record, deinterleave(wave, all, record.length));
}

}  // namespace

llvm::Value* address_of(Wave& wave, const Scattered& where, llvm::Value* index) {
  if (where.base == nullptr)
    return wave.ir.CreateIntToPtr(index, index->getType()->getWithNewType(wave.ir.getPtrTy()));
  return wave.ir.CreateGEP(llvm::ArrayType::get(wave.ir.getInt8Ty(), where.scale), where.base, index);
}

bool suits_runs(const Wave& wave, const Record& record, Runs runs) {
  if (runs.run < std::min(wave.width, 4U) || runs.stride % record.bytes() != 0) return false;
  const int64_t step = runs.stride / static_cast<int64_t>(record.bytes());
  if (step == 0) return !record.is_write() || runs.run >= 8;
  if (step == -1) return record.length == 1;
  // Up to here, whole vectors and shuffles beat lanes one by one.
  const int64_t widest =
      record.is_write() && !wave.target.has_avx512 ? record.fields.size() : 4 * record.fields.size() + 4;
  return step >= record.length && step <= std::min<int64_t>(widest, 32);
}

Values transfer_runs(Wave& wave, const Record& record, const Values& starts, int64_t stride,
                     bool heeds_mask) {
  if (stride == 0)
    return record.is_write() ? write_one_per_run(wave, record, starts)
                             : read_one_per_run(wave, record, starts);
  if (starts.size() == 1 && wave.width > kMostLanesPerTrip && stride * wave.width >= kLoopedBytes)
    return transfer_in_loop(wave, record, starts[0], stride, heeds_mask);
  return transfer_at_once(wave, record, starts, stride, wave.mask, heeds_mask);
}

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

llvm::Value* read_table(Wave& wave, const Record& record, const Scattered& where, unsigned length) {
  llvm::Constant* exists =
      constant_mask(wave, std::bit_ceil(length), [&](unsigned index) { return index < length; });
  llvm::Value* table = move(wave, record.element, where.base, exists, nullptr);
  if (record.bytes() >= 4 || length < 64) return emit_lookup(wave, table, where.indices);
  // Picks a word, and then shifts its part down.
  llvm::IRBuilder<>& ir = wave.ir;
  const unsigned per_word = 4 / record.bytes();
  table = ir.CreateBitCast(table, wave.vector_type(ir.getInt32Ty(), length_of(table) / per_word));
  llvm::Value* words = emit_lookup(wave, table, ir.CreateLShr(where.indices, std::countr_zero(per_word)));
  llvm::Value* shifts = ir.CreateShl(ir.CreateAnd(where.indices, per_word - 1), 2 + record.bytes());
  return ir.CreateTrunc(ir.CreateLShr(words, shifts), wave.vector_type(record.element));
}

Values transfer_scattered(Wave& wave, const Record& record, Scattered where) {
  llvm::IRBuilder<>& ir = wave.ir;
  if (const unsigned bytes = record.length * record.bytes();
      record.length > 1 && record.fields.size() == record.length && (bytes == 4 || bytes == 8)) {
    return transfer_as_words(wave, record, where);
  }
  const bool is_dense = record.fields.size() > 1 && 2 * record.fields.size() >= record.length;
  if (is_dense && !record.is_write()) return read_records(wave, record, where);
  if (is_dense) {
    write_records(wave, record, where);
    return {};
  }
  llvm::Value* addresses = address_of(wave, where, where.indices);
  llvm::Type* type = wave.vector_type(record.element);
  Values fields;
  for (size_t index = 0; index < record.fields.size(); ++index) {
    llvm::Value* field = record.fields[index] == 0
                             ? addresses
                             : ir.CreateConstGEP1_64(record.element, addresses, record.fields[index]);
    // For what has no gather or scatter instruction, LLVM would write out a branch for each lane.
    const auto field_alone = [&]() -> Scattered {
      if (where.base == nullptr)
        return {nullptr, ir.CreatePtrToInt(field, wave.vector_type(ir.getInt64Ty())), 1};
      return {ir.CreateConstGEP1_64(record.element, where.base, record.fields[index]), where.indices,
              where.scale};
    };
    if (record.is_write() && (record.bytes() < 4 || !wave.target.has_avx512)) {
      write_records(wave, {record.element, 1, {0}, {record.data[index]}}, field_alone());
    } else if (record.is_write()) {
      wave.remark(Remark::Scatter);
      ir.CreateMaskedScatter(record.data[index], field, kUnaligned, wave.mask);
    } else if (record.bytes() == 1 && wave.target.has_avx2 && where.is_near && where.scale == 1 &&
               record.length == 1) {
      fields.push_back(gather_bytes(wave, where));
    } else if (record.bytes() < 4 || !wave.target.has_avx2) {
      fields.append(read_records(wave, {record.element, 1, {0}}, field_alone()));
    } else {
      wave.remark(Remark::Gather);
      fields.push_back(
          ir.CreateMaskedGather(type, field, kUnaligned, wave.mask, llvm::Constant::getNullValue(type)));
    }
  }
  return fields;
}

}  // namespace lockstep::jit
