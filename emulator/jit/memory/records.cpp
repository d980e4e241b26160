#include "emulator/jit/memory/records.hpp"

namespace lockstep::jit {
namespace {

constexpr unsigned kPrefetchDistance = 2048;

llvm::Value* interleave_fields(Wave& wave, const Values& fields) {
  if (fields.size() == 1) return fields[0];
  const unsigned factor = fields.size() % 2 == 0 ? 2 : fields.size();
  Values parts;
  for (unsigned first = 0; first < factor; ++first) {
    Values some;
    for (unsigned index = first; index < fields.size(); index += factor) some.push_back(fields[index]);
    parts.push_back(interleave_fields(wave, some));
  }
  const unsigned length = length_of(parts[0]);
  return wave.shuffle(wave.concatenate(parts), length * factor,
                      [&](unsigned index) { return index % factor * length + index / factor; });
}

llvm::Value* move_at_once(Wave& wave, llvm::Type* element, llvm::Value* start, llvm::Value* chosen,
                          llvm::Value* data, bool is_volatile) {
  llvm::IRBuilder<>& ir = wave.ir;
  const auto* constant = llvm::dyn_cast<llvm::Constant>(chosen);
  const bool is_whole = constant != nullptr && constant->isAllOnesValue();
  if (data != nullptr) {
    if (is_whole) return ir.CreateAlignedStore(data, start, kUnaligned, is_volatile);
    return ir.CreateMaskedStore(data, start, kUnaligned, chosen);
  }
  llvm::Type* type = wave.vector_type(element, length_of(chosen));
  if (is_whole) return ir.CreateAlignedLoad(type, start, kUnaligned, is_volatile);
  return ir.CreateMaskedLoad(type, start, kUnaligned, chosen, llvm::Constant::getNullValue(type));
}

}  // namespace

/// Halving in rounds takes n log n shuffles, not n squared.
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

Values pick_fields(const Record& record, const Values& all) {
  Values picked;
  for (const unsigned field : record.fields) picked.push_back(all[field]);
  return picked;
}

llvm::Value* interleave(Wave& wave, const Record& record, unsigned step) {
  Values fields(step, llvm::Constant::getNullValue(record.data[0]->getType()));
  for (size_t index = 0; index < record.fields.size(); ++index)
    fields[record.fields[index]] = record.data[index];
  return interleave_fields(wave, fields);
}

llvm::Constant* constant_mask(Wave& wave, unsigned count, const std::function<bool(unsigned)>& is_on) {
  llvm::SmallVector<llvm::Constant*, 64> bits;
  for (unsigned index = 0; index < count; ++index) bits.push_back(wave.ir.getInt1(is_on(index)));
  return llvm::ConstantVector::get(bits);
}

/// Longer vectors go a register at a time, and as volatile so that they stay in rising order: any other order
/// defeats the host's prefetchers.
llvm::Value* move_elements(Wave& wave, llvm::Type* element, llvm::Value* start, llvm::Value* chosen,
                           llvm::Value* data) {
  const unsigned length = length_of(chosen);
  const unsigned per_register = wave.target.register_bytes * 8 / element->getScalarSizeInBits();
  if (length <= per_register || length % per_register != 0)
    return move_at_once(wave, element, start, chosen, data, false);
  Values parts;
  for (unsigned first = 0; first < length; first += per_register) {
    parts.push_back(move_at_once(wave, element, wave.ir.CreateConstGEP1_64(element, start, first),
                                 wave.slice(chosen, first, per_register),
                                 data != nullptr ? wave.slice(data, first, per_register) : nullptr, true));
  }
  return data != nullptr ? nullptr : wave.concatenate(parts);
}

void prefetch_ahead(Wave& wave, llvm::Value* start, unsigned bytes) {
  llvm::IRBuilder<>& ir = wave.ir;
  for (unsigned line = 0; line < bytes; line += kCacheLine) {
    llvm::Value* ahead = ir.CreateConstGEP1_64(ir.getInt8Ty(), start, kPrefetchDistance + line);
    ir.CreateIntrinsic(llvm::Intrinsic::prefetch, {ir.getPtrTy()},
                       {ahead, ir.getInt32(0), ir.getInt32(3), ir.getInt32(1)});
  }
}

}  // namespace lockstep::jit
