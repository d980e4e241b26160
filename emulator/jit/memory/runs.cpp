#include "emulator/jit/memory/runs.hpp"

#include "emulator/jit/lane_loops.hpp"

namespace lockstep::jit {
namespace {

// A wave's records of this size fill the host's registers, so a loop through the stack loses nothing.
// Unrolled, their shuffles would take LLVM up to a second.
constexpr int64_t kLoopedBytes = 2048;
constexpr unsigned kMostLanesPerTrip = 16;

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
                  move_elements(wave, element, line, lanes, part);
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
  llvm::Value* data = record.is_write() ? in_memory_order(interleave(wave, record, step)) : nullptr;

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
      parts.push_back(move_elements(wave, record.element, start, lanes, part));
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

}  // namespace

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

}  // namespace lockstep::jit
