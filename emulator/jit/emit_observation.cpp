#include "emulator/jit/emit.hpp"
#include "isa/error.hpp"

namespace lockstep::jit {

void emit_observation(Wave& wave, isa::Value value) {
  llvm::IRBuilder<>& ir = wave.ir;
  const isa::Instruction& instruction = wave.function[value];
  ensure(instruction.operands.size() <= 1 + isa::kMostObserved, "too many values are observed at once");
  Values operands;
  uint32_t uniform = 0;
  for (const isa::Value operand : std::span(instruction.operands).subspan(1)) {
    uniform |= uint32_t{wave.shapes.is_uniform(operand)} << operands.size();
    operands.push_back(wave.shapes.is_uniform(operand) ? wave.scalar(operand) : wave.vector(operand));
  }
  const bool is_always = wave.function.constant_bits(instruction.operands[0]) == 1U;
  llvm::Value* lanes = is_always ? wave.mask : wave.among_active(wave.vector(instruction.operands[0]));
  llvm::Value* zero =
      instruction.type == isa::Type::Void
          ? nullptr
          : llvm::Constant::getNullValue(wave.vector_type(wave.scalar_type(instruction.type)));
  const auto no_results = [&] { return zero != nullptr ? Values{zero} : Values{}; };

  const auto call = [&]() -> Values {
    for (size_t index = 0; index < operands.size(); ++index) {
      llvm::Type* type = operands[index]->getType();
      llvm::Value* bits =
          ir.CreateBitCast(operands[index], type->getWithNewType(ir.getIntNTy(type->getScalarSizeInBits())));
      ir.CreateAlignedStore(ir.CreateZExt(bits, type->getWithNewType(ir.getInt64Ty())),
                            wave.field(offsetof(Context, data) + index * sizeof(Context::Words)),
                            llvm::Align(64));
    }
    llvm::Value* active = std::exchange(wave.mask, lanes);
    wave.call_runtime(kObserveSymbol, {.members = {{&instruction}}}, {ir.getInt32(uniform)});
    wave.mask = active;
    if (zero == nullptr) return {};
    llvm::Value* has_results =
        ir.CreateIsNotNull(ir.CreateLoad(ir.getInt8Ty(), wave.field(offsetof(Context, has_results))));
    llvm::Value* words = ir.CreateAlignedLoad(wave.vector_type(ir.getInt64Ty()),
                                              wave.field(offsetof(Context, base)), llvm::Align(64));
    return {ir.CreateSelect(has_results, ir.CreateSelect(lanes, ir.CreateTrunc(words, zero->getType()), zero),
                            zero)};
  };
  const Values results =
      is_always ? call() : wave.choose(ir.CreateNot(wave.any(lanes)), true, no_results, call);
  if (!results.empty()) wave.define(value, results[0]);
}

}  // namespace lockstep::jit
