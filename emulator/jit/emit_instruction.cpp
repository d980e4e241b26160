#include "emulator/jit/emit_instruction.hpp"

#include "emulator/jit/emit.hpp"

namespace lockstep::jit {
namespace {

using isa::Op;

// A costly operation that is the same for this many lanes in a row is done once for them, as a scalar.
constexpr unsigned kShortestScalarRun = 8;

}  // namespace

void InstructionEmitter::emit(isa::Value value) {
  const isa::Instruction& instruction = function_[value];
  if (Remarks* remarks = wave_.target.remarks) remarks->begin(function_, wave_.shapes, value);
  if (has_trait(instruction.op, isa::Memory)) return memory_.emit(value);
  if (instruction.op == Op::Call) return emit_call(value);
  if (instruction.op == Op::Observe) return emit_observation(wave_, value);
  if (instruction.op != Op::Fence) return wave_.define(value, compute(value));
  ir_.CreateFence(instruction.immediate != 0 ? llvm::AtomicOrdering::SequentiallyConsistent
                                             : llvm::AtomicOrdering::AcquireRelease);
}

llvm::Value* InstructionEmitter::compute(isa::Value value) {
  const isa::Instruction& instruction = function_[value];
  const std::vector<isa::Value>& operands = instruction.operands;
  switch (instruction.op) {
    case Op::Input: {
      llvm::Value* word = ir_.CreateConstGEP1_64(ir_.getInt64Ty(), wave_.output.getArg(kInputsArgument),
                                                 instruction.immediate);
      return ir_.CreateLoad(wave_.scalar_type(instruction.type), word);
    }
    case Op::LaneIndex: return wave_.ramp(ir_.getInt32Ty(), wave_.width, 1);
    case Op::WaveBallot: {
      llvm::Value* all =
          ir_.CreateZExt(wave_.bits(wave_.among_active(wave_.vector(operands[0]))), ir_.getInt128Ty());
      return ir_.CreateTrunc(ir_.CreateLShr(all, 64 * instruction.immediate), ir_.getInt64Ty());
    }
    case Op::Fill:
      if (wave_.all_active()) return wave_.vector(operands[0]);
      return ir_.CreateSelect(wave_.mask, wave_.vector(operands[0]), wave_.vector(operands[1]));
    case Op::Permute:
      if (!wave_.shapes.is_uniform(operands[1]))
        return emit_lookup(wave_, wave_.vector(operands[0]), wave_.vector(operands[1]));
      if (wave_.shapes.is_uniform(operands[0])) return wave_.scalar(operands[0]);
      return wave_.any_lane(operands[0], ir_.CreateAnd(wave_.scalar(operands[1]), wave_.width - 1));
    case Op::Result: return ir_.CreateExtractValue(calls_[operands[0]], instruction.immediate);
    case Op::Host: return emit_host(value);
    default: return compute_arithmetic(value);
  }
}

llvm::Value* InstructionEmitter::compute_arithmetic(isa::Value value) {
  const isa::Instruction& instruction = function_[value];
  const isa::Shape& shape = wave_.shapes.of[value];
  if (shape.run == wave_.width && shape.stride != 0) {
    // Two instructions, however it was computed.
    llvm::Value* first = wave_.scalar(value);
    return ir_.CreateAdd(wave_.splat(first), wave_.ramp(first->getType(), wave_.width, shape.stride));
  }
  if (has_trait(instruction.op, isa::Costly) && shape.run >= kShortestScalarRun && shape.run < wave_.width &&
      shape.stride == 0) {
    Values runs;
    for (unsigned lane = 0; lane < wave_.width; lane += shape.run)
      runs.push_back(wave_.splat(wave_.scalar(value, lane), shape.run));
    return wave_.concatenate(runs);
  }
  Values arguments;
  for (const isa::Value operand : instruction.operands) {
    const bool is_scalar =
        wave_.shapes.is_uniform(value) ||
        (instruction.op == Op::Select && arguments.empty() && wave_.shapes.is_uniform(operand));
    arguments.push_back(is_scalar ? wave_.scalar(operand) : wave_.vector(operand));
  }
  return emit_arithmetic(wave_, instruction, arguments);
}

void InstructionEmitter::emit_call(isa::Value value) {
  llvm::Function* callee = functions_[function_[value].immediate];
  Values arguments = {wave_.output.getArg(kContextArgument), wave_.output.getArg(kInputsArgument),
                      wave_.bits(wave_.mask)};
  for (const isa::Value operand : function_[value].operands) {
    const bool is_vector = callee->getArg(arguments.size())->getType()->isVectorTy();
    arguments.push_back(is_vector ? wave_.vector(operand) : wave_.scalar(operand));
  }
  llvm::CallInst* call = ir_.CreateCall(callee, arguments);
  // Mostly a built-in function's slow path. Then registers are saved around it, and not all through the
  // loop.
  if (callee->getName().starts_with("call.lockstep_")) call->addFnAttr(llvm::Attribute::Cold);
  calls_[value] = call;
}

llvm::Value* InstructionEmitter::emit_host(isa::Value value) {
  const isa::Instruction& instruction = function_[value];
  const bool is_uniform = wave_.shapes.is_uniform(value);
  const unsigned lanes = is_uniform ? 1 : wave_.width;
  if (!is_uniform) wave_.remark(Remark::PerLane);
  const size_t count = instruction.operands.size();
  llvm::Value* words = wave_.stack_slot(llvm::ArrayType::get(ir_.getInt64Ty(), (count + 1) * (lanes + 1)));
  for (size_t index = 0; index < count; ++index) {
    const isa::Value operand = instruction.operands[index];
    llvm::Value* row = ir_.CreateConstGEP1_64(ir_.getInt64Ty(), words, index * lanes);
    ir_.CreateAlignedStore(is_uniform ? wave_.scalar(operand) : wave_.vector(operand), row, llvm::Align(8));
  }
  wave_.call_runtime(kServeSymbol, {.members = {{&instruction}}}, {words, ir_.getInt32(lanes)});
  return ir_.CreateFreeze(ir_.CreateAlignedLoad(wave_.type_of(value), words, llvm::Align(8)));
}

}  // namespace lockstep::jit
