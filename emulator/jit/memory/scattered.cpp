#include "emulator/jit/memory/scattered.hpp"

#include <bit>

#include "emulator/jit/lane_loops.hpp"

namespace lockstep::jit {
namespace {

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
        move_elements(wave, record.element, address_of(wave, where, lanes.get(ir.getInt64(lane))), chosen));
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
  llvm::Value* all = interleave(wave, record, step);
  llvm::AllocaInst* records = wave.stack_slot(all->getType());
  ir.CreateAlignedStore(all, records, records->getAlign());
  llvm::Constant* chosen =
      constant_mask(wave, step, [&](unsigned index) { return llvm::is_contained(record.fields, index); });
  llvm::Type* type = wave.vector_type(record.element, step);
  for_each_lane(wave, true, [&](llvm::Value* lane) {
    llvm::Value* data = ir.CreateAlignedLoad(type, ir.CreateGEP(type, records, lane), kUnaligned);
    move_elements(wave, record.element, address_of(wave, where, lanes.get(lane)), chosen, data);
  });
}

/// A record such as a uchar4 or a float2 is one element to a gather or scatter.
Values transfer_as_words(Wave& wave, const Record& record, const Scattered& where) {
  llvm::IRBuilder<>& ir = wave.ir;
  Record words{ir.getIntNTy(8 * record.length * record.bytes()), 1, {0}};
  if (record.is_write()) {
    words.data = {ir.CreateBitCast(interleave(wave, record, record.length), wave.vector_type(words.element))};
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
