#include "emulator/jit/wave.hpp"

#include <llvm/IR/MDBuilder.h>

#include <bit>
#include <numeric>

#include "emulator/jit/emit.hpp"

namespace lockstep::jit {

Wave::Wave(const isa::Function& function, const isa::Shapes& shapes, const Target& target,
           llvm::Function& output, std::vector<Site>& sites)
    : function(function),
      shapes(shapes),
      target(target),
      width(shapes.width),
      output(output),
      ir(llvm::BasicBlock::Create(output.getContext(), "", &output)),
      sites_(sites),
      values_(function.values.size()) {
  for (const auto& [key, value] : function.constants) {
    const auto [type, bits] = key;
    values_[value] = ir.CreateBitCast(ir.getIntN(isa::bit_width(type), bits), scalar_type(type));
  }
}

void Wave::define(isa::Value value, llvm::Value* result) {
  const bool is_vector = result->getType()->isVectorTy();
  if (shapes.is_uniform(value)) {
    values_[value] = is_vector ? ir.CreateExtractElement(result, uint64_t{0}) : result;
  } else {
    values_[value] = is_vector ? result : splat(result);
  }
}

llvm::Value* Wave::vector(isa::Value value) {
  return shapes.is_uniform(value) ? splat(values_[value]) : values_[value];
}

llvm::Value* Wave::scalar(isa::Value value, unsigned lane) {
  if (shapes.is_uniform(value)) return values_[value];
  const isa::Instruction& instruction = function[value];
  const isa::Shape& shape = shapes.of[value];
  llvm::Value*& known = scalars_[{value, lane}];
  if (known != nullptr) return known;
  if (llvm::isa_and_present<llvm::Constant>(values_[value]) || shape.run == 1 ||
      !has_trait(instruction.op, isa::Arithmetic)) {
    return known = ir.CreateExtractElement(values_[value], lane);
  }
  if (const unsigned into_run = lane % shape.run; into_run != 0) {
    llvm::Value* first = scalar(value, lane - into_run);
    if (shape.stride == 0) return known = first;
    const uint64_t rise = static_cast<uint64_t>(shape.stride) * into_run & isa::all_ones(instruction.type);
    return known = ir.CreateAdd(first, llvm::ConstantInt::get(first->getType(), rise));
  }
  Values operands;
  for (const isa::Value operand : instruction.operands) operands.push_back(scalar(operand, lane));
  return known = emit_arithmetic(*this, instruction, operands);
}

llvm::Value* Wave::any_lane(isa::Value value, llvm::Value* lane) {
  auto* definition = llvm::dyn_cast<llvm::Instruction>(values_[value]);
  if (definition == nullptr || llvm::isa<llvm::Constant>(lane))
    return ir.CreateExtractElement(vector(value), lane);
  llvm::AllocaInst*& copy = copies_[value];
  if (copy == nullptr) {
    copy = stack_slot(definition->getType());
    const llvm::IRBuilderBase::InsertPointGuard guard(ir);
    llvm::BasicBlock* block = definition->getParent();
    ir.SetInsertPoint(block, llvm::isa<llvm::PHINode>(definition) ? block->getFirstInsertionPt()
                                                                  : ++definition->getIterator());
    ir.CreateAlignedStore(definition, copy, copy->getAlign());
  }
  llvm::Type* element = definition->getType()->getScalarType();
  return ir.CreateLoad(element, ir.CreateGEP(element, copy, lane));
}

void Wave::begin_block(llvm::Value* active) {
  mask = active;
  scalars_.clear();
}

llvm::Type* Wave::scalar_type(isa::Type type) { return llvm_type(output.getContext(), type, 0); }

llvm::VectorType* Wave::vector_type(llvm::Type* element, unsigned count) const {
  return llvm::FixedVectorType::get(element, count == 0 ? width : count);
}

llvm::Type* Wave::type_of(isa::Value value) {
  return llvm_type(output.getContext(), function[value].type, shapes.is_uniform(value) ? 0 : width);
}

llvm::Value* Wave::splat(llvm::Value* value, unsigned count) {
  return ir.CreateVectorSplat(count == 0 ? width : count, value);
}

llvm::Value* Wave::plus(llvm::Value* value, int64_t addend) {
  if (addend == 0) return value;
  return ir.CreateAdd(value, llvm::ConstantInt::get(value->getType(), addend, true, true));
}

llvm::Value* Wave::times(llvm::Value* value, int64_t factor) {
  return factor == 1 ? value : ir.CreateMul(value, llvm::ConstantInt::getSigned(value->getType(), factor));
}

llvm::Constant* Wave::ramp(llvm::Type* element, unsigned count, int64_t step) {
  llvm::SmallVector<llvm::Constant*, 32> elements;
  for (unsigned lane = 0; lane < count; ++lane) {
    const llvm::APInt value(64, static_cast<uint64_t>(step) * lane);
    elements.push_back(ir.getInt(value.trunc(element->getIntegerBitWidth())));
  }
  return llvm::ConstantVector::get(elements);
}

llvm::Value* Wave::shuffle(llvm::Value* source, unsigned count, const std::function<int(unsigned)>& pick) {
  llvm::SmallVector<int, 64> picks(count);
  for (unsigned index = 0; index < count; ++index) picks[index] = pick(index);
  return ir.CreateShuffleVector(source, picks);
}

llvm::Value* Wave::slice(llvm::Value* source, unsigned first, unsigned count) {
  if (count == length_of(source)) return source;
  return shuffle(source, count, [&](unsigned index) { return first + index; });
}

llvm::Value* Wave::concatenate(Values parts) {
  const unsigned length = parts.size() * length_of(parts[0]);
  parts.resize(std::bit_ceil(parts.size()), llvm::PoisonValue::get(parts[0]->getType()));
  for (size_t count = parts.size(); count > 1; count /= 2) {
    llvm::SmallVector<int, 64> both(2 * length_of(parts[0]));
    std::iota(both.begin(), both.end(), 0);
    for (size_t pair = 0; pair < count / 2; ++pair)
      parts[pair] = ir.CreateShuffleVector(parts[2 * pair], parts[2 * pair + 1], both);
  }
  return slice(parts[0], 0, length);
}

bool Wave::all_active() const {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(mask);
  return constant != nullptr && constant->isAllOnesValue();
}

llvm::Value* Wave::bits(llvm::Value* lanes) {
  return ir.CreateBitCast(lanes, ir.getIntNTy(length_of(lanes)));
}

/// Register by register, so that the parts of the mask need not be packed.
llvm::Value* Wave::any(llvm::Value* lanes) {
  const unsigned length = std::min(width, target.register_bytes / 4);
  Values parts;
  for (unsigned first = 0; first < width; first += length) parts.push_back(slice(lanes, first, length));
  return ir.CreateIsNotNull(bits(ir.CreateOr(parts)));
}

llvm::Value* Wave::among_active(llvm::Value* lanes) {
  return all_active() ? lanes : ir.CreateAnd(mask, lanes);
}

llvm::Value* Wave::in_all_active(llvm::Value* holds) {
  return ir.CreateNot(any(among_active(ir.CreateNot(holds))));
}

llvm::Value* Wave::first_active_lane() {
  if (all_active()) return ir.getInt32(0);
  return ir.CreateZExtOrTrunc(ir.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, bits(mask), ir.getTrue()),
                              ir.getInt32Ty());
}

llvm::Value* Wave::last_of(llvm::Value* vector, llvm::Value* lanes) {
  llvm::Value* skipped = ir.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, bits(lanes), ir.getTrue());
  return ir.CreateExtractElement(vector, ir.CreateSub(ir.getInt32(length_of(lanes) - 1),
                                                      ir.CreateZExtOrTrunc(skipped, ir.getInt32Ty())));
}

llvm::AllocaInst* Wave::stack_slot(llvm::Type* type) {
  llvm::BasicBlock& entry = output.getEntryBlock();
  const llvm::Align alignment = std::min(output.getDataLayout().getPrefTypeAlign(type), llvm::Align(64));
  return new llvm::AllocaInst(type, 0, nullptr, alignment, "", entry.begin());
}

llvm::BasicBlock* Wave::new_block() { return llvm::BasicBlock::Create(output.getContext(), "", &output); }

Values Wave::choose(llvm::Value* condition, bool is_usual, const std::function<Values()>& if_true,
                    const std::function<Values()>& if_false) {
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(condition))
    return known->isOne() ? if_true() : if_false();
  std::array blocks = {new_block(), new_block()};
  llvm::BasicBlock* after = new_block();
  llvm::MDBuilder weights(output.getContext());
  ir.CreateCondBr(condition, blocks[0], blocks[1], is_usual ? weights.createLikelyBranchWeights() : nullptr);
  std::array<Values, 2> results;
  for (size_t way = 0; way < 2; ++way) {
    ir.SetInsertPoint(blocks[way]);
    results[way] = way == 0 ? if_true() : if_false();
    blocks[way] = ir.GetInsertBlock();
    ir.CreateBr(after);
  }
  ir.SetInsertPoint(after);
  Values merged;
  for (size_t index = 0; index < results[0].size(); ++index) {
    llvm::PHINode* phi = ir.CreatePHI(results[0][index]->getType(), 2);
    for (size_t way = 0; way < 2; ++way) phi->addIncoming(results[way][index], blocks[way]);
    merged.push_back(phi);
  }
  return merged;
}

llvm::Value* Wave::field(size_t offset) {
  return ir.CreateConstGEP1_64(ir.getInt8Ty(), output.getArg(kContextArgument), offset);
}

void Wave::call_runtime(const char* symbol, Site site, const Values& more) {
  ir.CreateStore(ir.CreateZExt(bits(mask), ir.getInt128Ty()), field(offsetof(Context, active)));
  Values arguments = {output.getArg(kContextArgument), ir.getInt32(sites_.size())};
  arguments.append(more);
  sites_.push_back(std::move(site));
  llvm::SmallVector<llvm::Type*, 4> types;
  for (const llvm::Value* argument : arguments) types.push_back(argument->getType());
  const auto callee =
      output.getParent()->getOrInsertFunction(symbol, llvm::FunctionType::get(ir.getVoidTy(), types, false));
  ir.CreateCall(callee, arguments)->setDoesNotThrow();
}

}  // namespace lockstep::jit
