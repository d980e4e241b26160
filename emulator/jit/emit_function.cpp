#include "emulator/jit/emit_function.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/Transforms/Utils/Local.h>

#include <algorithm>

#include "emulator/jit/emit_instruction.hpp"
#include "emulator/jit/line_tables.hpp"
#include "emulator/jit/segments.hpp"
#include "isa/passes/edit.hpp"

// The lowest-block-first rule, decided at compile time as far as it can be. Each block has a body, and a gate
// that tests whether any lanes wait for it. Where no lower block can have lanes waiting, a branch goes
// straight to its target's body, as in scalar code; otherwise to the gate of the lowest block that can.

namespace lockstep::jit {
namespace {

using isa::BlockId;
using isa::kNone;
using isa::Op;

class FunctionEmitter {
 public:
  FunctionEmitter(Wave& wave, const ModuleFacts& module)
      : wave_(wave),
        ir_(wave.ir),
        function_(wave.function),
        module_(module),
        flow_(function_),
        segments_(find_segments(function_, flow_)),
        instructions_(wave, module),
        exit_(function_.blocks.size()),
        blocks_(exit_ + 1),
        mask_type_(wave.vector_type(ir_.getInt1Ty())) {}

  void emit() {
    locate({});
    all_lanes_ = is_kernel() ? llvm::Constant::getAllOnesValue(mask_type_)
                             : ir_.CreateBitCast(wave_.output.getArg(kMaskArgument), mask_type_);
    for (isa::Value index = 0; index < function_.parameters.size(); ++index) {
      wave_.define(index, wave_.output.getArg(kMaskArgument + 1 + index));
    }
    for (const isa::Type type : function_.results)
      results_.push_back(variable(wave_.vector_type(wave_.scalar_type(type))));
    for (BlockId block = 0; block <= exit_; ++block) prepare(block);
    ir_.CreateBr(blocks_[0].body);
    for (BlockId block = 0; block < exit_; ++block) emit_block(block);
    emit_exit();
    repair_dominance();
    std::vector<BlockRange> ranges;
    for (const auto [first, end] : segments_) {
      llvm::BasicBlock* after = blocks_[end].gate != nullptr ? blocks_[end].gate : blocks_[end].body;
      ranges.emplace_back(blocks_[first].body->getIterator(), after->getIterator());
    }
    outline(wave_.output, ranges);
  }

 private:
  struct BlockState {
    llvm::BasicBlock* body = nullptr;
    llvm::BasicBlock* gate = nullptr;
    BlockId same_lanes_as = kNone;
    llvm::AllocaInst* waiting_lanes = nullptr;  // Null if the lanes are known some other way.
    llvm::Value* mask = nullptr;
  };

  bool is_kernel() const { return &wave_.output == module_.functions[0]; }
  const std::vector<BlockId>& waiting(BlockId block) const { return wave_.shapes.waiting[block]; }

  /// Starts as zero. Each is cleared again when it has been read, so that it is not live longer than it must
  /// be.
  llvm::AllocaInst* variable(llvm::Type* type) {
    llvm::AllocaInst* slot = wave_.stack_slot(type);
    clear(slot);
    return slot;
  }
  void clear(llvm::AllocaInst* slot) {
    ir_.CreateStore(llvm::Constant::getNullValue(slot->getAllocatedType()), slot);
  }
  llvm::Value* read(llvm::AllocaInst* slot) { return ir_.CreateLoad(slot->getAllocatedType(), slot); }
  void blend(llvm::AllocaInst* slot, llvm::Value* lanes, llvm::Value* value) {
    ir_.CreateStore(ir_.CreateSelect(lanes, value, read(slot)), slot);
  }

  /// A dominator whose lanes all come to this block, and by nothing but the blocks between; or kNone.
  BlockId find_same_lanes(BlockId block) const {
    if (flow_.is_header(block)) return kNone;
    BlockId above = flow_.dominator[block];
    while (above != kNone && flow_.loop[above] != flow_.loop[block]) above = flow_.dominator[above];
    for (BlockId between = above; between < block; ++between) {
      const std::vector<BlockId>& targets = function_.terminator(between).blocks;
      if (targets.empty() || std::ranges::max(targets) > block || std::ranges::min(targets) < above)
        return kNone;
    }
    return above;
  }

  void prepare(BlockId block) {
    BlockState& state = blocks_[block];
    state.body = wave_.new_block();
    if (block == exit_) return;
    state.same_lanes_as = find_same_lanes(block);
    for (const isa::Value value : function_.blocks[block]) {
      if (function_[value].op == Op::Capture) slots_[value] = variable(wave_.type_of(value));
    }
    // No lanes wait inside a segment when it is entered, so it can have these variables to itself.
    const llvm::IRBuilderBase::InsertPointGuard guard(ir_);
    const auto segment = std::ranges::upper_bound(segments_, block, {}, &Segment::end);
    if (segment != segments_.end() && segment->first < block)
      ir_.SetInsertPoint(blocks_[segment->first].body);
    if (!waiting(block).empty() && state.same_lanes_as == kNone) state.waiting_lanes = variable(mask_type_);
    for (const isa::Value phi : isa::phis_of(function_, block)) slots_[phi] = variable(wave_.type_of(phi));
  }

  /// Keeps LLVM's blocks in the order of the ISA's.
  void begin(llvm::BasicBlock* block) {
    block->moveAfter(&wave_.output.back());
    ir_.SetInsertPoint(block);
  }

  void clear_arrivals(BlockId block) {
    if (blocks_[block].waiting_lanes != nullptr) clear(blocks_[block].waiting_lanes);
    for (const isa::Value phi : isa::phis_of(function_, block)) clear(slots_[phi]);
  }

  /// Where to go if `block` is the lowest that may have lanes.
  llvm::BasicBlock* gate_of(BlockId block) {
    BlockState& state = blocks_[block];
    if (state.waiting_lanes == nullptr) return state.body;
    if (state.gate == nullptr) state.gate = wave_.new_block();
    return state.gate;
  }

  void emit_gate(BlockId block) {
    const BlockState& state = blocks_[block];
    if (state.gate == nullptr) return;
    begin(state.gate);
    llvm::BasicBlock* pass = wave_.new_block();
    ir_.CreateCondBr(wave_.any(read(state.waiting_lanes)), state.body, pass);
    ir_.SetInsertPoint(pass);
    clear_arrivals(block);
    ir_.CreateBr(gate_of(waiting(block).front()));
  }

  void emit_block(BlockId block) {
    emit_gate(block);
    BlockState& state = blocks_[block];
    begin(state.body);
    state.mask = state.waiting_lanes != nullptr ? read(state.waiting_lanes)
                 : waiting(block).empty()       ? all_lanes_
                                                : blocks_[state.same_lanes_as].mask;
    wave_.begin_block(state.mask);
    const std::span<const isa::Value> phis = isa::phis_of(function_, block);
    for (const isa::Value phi : phis) wave_.define(phi, read(slots_[phi]));
    clear_arrivals(block);
    instructions_.begin_block(block);
    const std::span<const isa::Value> code(function_.blocks[block]);
    for (const isa::Value value : code.subspan(phis.size(), code.size() - phis.size() - 1)) {
      locate(function_[value].location);
      if (function_[value].op == Op::Capture) {
        wave_.define(value, capture(value));
      } else {
        instructions_.emit(value);
      }
    }
    emit_terminator(block);
  }

  /// Sends some lanes along an edge.
  void send(BlockId from, BlockId to, llvm::Value* lanes) {
    const bool joins_others = std::ranges::binary_search(waiting(from), to);
    for (const isa::Value phi : isa::phis_of(function_, to)) {
      const isa::Value value = isa::incoming(function_[phi], from);
      if (wave_.shapes.is_uniform(phi)) {
        ir_.CreateStore(wave_.scalar(value), slots_[phi]);
      } else if (joins_others) {
        blend(slots_[phi], lanes, wave_.vector(value));
      } else {
        ir_.CreateStore(wave_.vector(value), slots_[phi]);
      }
    }
    llvm::AllocaInst* slot = blocks_[to].waiting_lanes;
    if (slot != nullptr) ir_.CreateStore(joins_others ? ir_.CreateOr(read(slot), lanes) : lanes, slot);
  }

  /// All the block's lanes go one way.
  void go(BlockId from, BlockId to) {
    if (to != exit_) send(from, to, wave_.mask);
    const bool is_lowest = waiting(from).empty() || to <= waiting(from).front();
    ir_.CreateBr(is_lowest ? blocks_[to].body : gate_of(waiting(from).front()));
  }

  void emit_terminator(BlockId block) {
    const isa::Instruction& terminator = function_.terminator(block);
    const std::vector<BlockId>& targets = terminator.blocks;
    locate(terminator.location);
    if (terminator.op == Op::Return) {
      for (size_t index = 0; index < results_.size(); ++index)
        blend(results_[index], wave_.mask, wave_.vector(terminator.operands[index]));
      return go(block, exit_);
    }
    if (terminator.op == Op::Jump) return go(block, targets[0]);
    const isa::Value condition = terminator.operands[0];
    if (wave_.shapes.is_uniform(condition)) {
      const std::array edges = {wave_.new_block(), wave_.new_block()};
      ir_.CreateCondBr(wave_.scalar(condition), edges[0], edges[1]);
      for (size_t way = 0; way < 2; ++way) {
        ir_.SetInsertPoint(edges[way]);
        go(block, targets[way]);
      }
      return;
    }
    send(block, targets[0], wave_.among_active(wave_.vector(condition)));
    send(block, targets[1], wave_.among_active(ir_.CreateNot(wave_.vector(condition))));
    ir_.CreateBr(
        gate_of(std::min({targets[0], targets[1], waiting(block).empty() ? exit_ : waiting(block).front()})));
  }

  void emit_exit() {
    begin(blocks_[exit_].body);
    if (is_kernel() && module_.streams.any_bypass() && wave_.target.is_x86)
      ir_.CreateIntrinsic(llvm::Intrinsic::x86_sse_sfence, {});
    if (results_.empty()) {
      ir_.CreateRetVoid();
      return;
    }
    Values results;
    for (llvm::AllocaInst* slot : results_) results.push_back(read(slot));
    ir_.CreateAggregateRet(results.data(), results.size());
  }

  /// Gates add paths, which no run takes, that reach a use and miss its definition.
  void repair_dominance() {
    const llvm::DominatorTree tree(wave_.output);
    std::vector<llvm::Instruction*> stranded;
    for (llvm::BasicBlock& block : wave_.output) {
      for (llvm::Instruction& instruction : block) {
        const auto is_stranded = [&](const llvm::Use& use) {
          return llvm::cast<llvm::Instruction>(use.getUser())->getParent() != &block &&
                 !tree.dominates(&instruction, use);
        };
        if (llvm::any_of(instruction.uses(), is_stranded)) stranded.push_back(&instruction);
      }
    }
    for (llvm::Instruction* instruction : stranded) llvm::DemoteRegToStack(*instruction);
  }

  void locate(isa::Location location) {
    if (wave_.target.lines != nullptr) wave_.target.lines->locate(ir_, location);
  }

  /// A value as each lane last had it, for use after a loop that the lanes leave at different times.
  llvm::Value* capture(isa::Value value) {
    const isa::Value source = function_[value].operands[0];
    if (wave_.shapes.is_uniform(value)) return wave_.scalar(source);
    blend(slots_[value], wave_.mask, wave_.vector(source));
    return read(slots_[value]);
  }

  Wave& wave_;
  llvm::IRBuilder<>& ir_;
  const isa::Function& function_;
  const ModuleFacts& module_;
  isa::ControlFlow flow_;
  std::vector<Segment> segments_;
  InstructionEmitter instructions_;
  BlockId exit_;
  std::vector<BlockState> blocks_;
  llvm::Type* mask_type_;
  llvm::Value* all_lanes_ = nullptr;                     // That called the function.
  llvm::DenseMap<isa::Value, llvm::AllocaInst*> slots_;  // Of phis and captures.
  std::vector<llvm::AllocaInst*> results_;
};

}  // namespace

void emit_function(Wave& wave, const ModuleFacts& module) { FunctionEmitter(wave, module).emit(); }

}  // namespace lockstep::jit
