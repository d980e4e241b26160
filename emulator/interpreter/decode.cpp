#include "emulator/interpreter/decode.hpp"

#include <algorithm>
#include <unordered_set>

#include "emulator/interpreter/control.hpp"
#include "emulator/interpreter/registers.hpp"
#include "isa/error.hpp"

namespace lockstep::interpreter {
namespace {

using isa::BlockId;
using isa::Op;
using isa::Type;
using isa::Value;

/// A place in the code: a block, or with the number of blocks, the function's `leave`.
struct Label {
  uint32_t function;
  BlockId block;
};

/// What is known of one function.
struct Routine {
  Plan plan;
  std::vector<uint32_t> registers;   ///< By value.
  std::vector<uint32_t> results;     ///< The registers in which it leaves them for its caller.
  std::vector<uint32_t> first_step;  ///< By Label::block.
};

/// A register to be written.
struct Destination {
  Type type;
  uint32_t offset;
  Demand demand = Demand::AllLanes;
  bool is_uniform = false;
};

struct Move {
  Destination to;
  Register from;
};

class Decoder {
 public:
  Decoder(const engine::Program& program, const InstructionSet& instruction_set)
      : module_(*program.module),
        instruction_set_(instruction_set),
        shapes_(isa::analyze_shapes(module_, program.width)),
        file_(program.width, instruction_set.chunk_lanes) {
    out_.waiting_stack =
        file_.reserve(sizeof(Waiting) * waiting_capacity(program.width, module_.functions.size()));
    out_.lane_indices = file_.reserve(Type::I32, Demand::AllLanes);
    routines_.reserve(module_.functions.size());
    for (const isa::Function& function : module_.functions) {
      Routine& routine = routines_.emplace_back(Routine{Plan(function, shapes_[routines_.size()])});
      routine.registers = assign_registers(routine.plan, file_);
      for (const Type type : function.results)
        routine.results.push_back(file_.reserve(type, Demand::AllLanes));
    }
  }

  Decoded decode() {
    for (current_ = 0; current_ < routines_.size(); ++current_) decode_function();
    for (const auto& [step, which, label] : references_) {
      out_.steps[step].targets[which] =
          static_cast<int32_t>(routines_[label.function].first_step[label.block] - step);
    }
    out_.last_step = routines_[0].first_step.back();
    out_.size = file_.size();
    return std::move(out_);
  }

 private:
  /// Target `which` of a step is to be the label's step.
  struct Reference {
    uint32_t step;
    unsigned which;
    Label label;
  };

  const Plan& plan() const { return routines_[current_].plan; }
  const isa::Function& function() const { return module_.functions[current_]; }
  Label exit_of(uint32_t function) const {
    return {function, static_cast<BlockId>(module_.functions[function].blocks.size())};
  }

  Register constant(Type type, uint64_t bits) {
    const auto [entry, is_new] = out_.constants.try_emplace({type, bits});
    if (is_new) entry->second = file_.reserve(type, Demand::FirstChunk);
    return {entry->second, 0};
  }

  Register source(Value value) {
    const isa::Instruction& instruction = function()[value];
    if (instruction.op == Op::Constant) return constant(instruction.type, instruction.immediate);
    return {instruction.op == Op::LaneIndex ? out_.lane_indices : routines_[current_].registers[value],
            plan().is_uniform(value) ? 0 : file_.chunk_bytes(instruction.type)};
  }

  static Destination destination(const Routine& routine, Value value) {
    const Plan& plan = routine.plan;
    return {plan.function()[value].type, routine.registers[value], plan.demand(value),
            plan.is_uniform(value)};
  }

  Step& emit(const Variant& variant, const Destination& to = {}) {
    const Handler handler = instruction_set_.find_handler(variant);
    ensure(handler != nullptr, "the interpreter has no handler for an operation at this type");
    return out_.steps.emplace_back(Step{.run = handler,
                                        .result = to.offset,
                                        .chunks = static_cast<uint8_t>(file_.chunks(to.demand)),
                                        .is_uniform = to.is_uniform});
  }

  /// Makes a target of the given step the label's, once that is known.
  void refer(size_t step, unsigned which, Label label) {
    references_.push_back({static_cast<uint32_t>(step), which, label});
  }

  void refer_from_last(unsigned which, Label label) { refer(out_.steps.size() - 1, which, label); }

  void emit_move(Op op, const Move& move) { emit({op, move.to.type}, move.to).operands[0] = move.from; }

  void decode_function() {
    std::vector<uint32_t>& first_step = routines_[current_].first_step;
    for (BlockId block = 0; block < function().blocks.size(); ++block) {
      first_step.push_back(out_.steps.size());
      for (const Value value : function().blocks[block]) {
        if (plan().demand(value) != Demand::None) decode_instruction(block, value);
      }
    }
    first_step.push_back(out_.steps.size());
    emit({Op::Return});
  }

  void decode_instruction(BlockId block, Value value) {
    const isa::Instruction& instruction = function()[value];
    if (has_trait(instruction.op, isa::Memory)) return decode_access(value);
    switch (instruction.op) {
      case Op::Phi:
      case Op::LaneIndex: return;
      case Op::Jump:
        return decode_edge(phi_moves(block, instruction.blocks[0]), {current_, instruction.blocks[0]});
      case Op::Branch: return decode_branch(block, instruction);
      case Op::Return: return decode_return(instruction);
      case Op::Call: return decode_call(instruction);
      case Op::Result: return decode_result(value);
      case Op::Host: return decode_host(value);
      case Op::Observe: return decode_observation(value);
      default: return decode_operation(value);
    }
  }

  void decode_operation(Value value) {
    const isa::Instruction& instruction = function()[value];
    const auto& operands = instruction.operands;
    const Destination to = destination(routines_[current_], value);
    Step& step = emit(
        {instruction.op, instruction.type, operands.empty() ? Type::Void : function()[operands[0]].type}, to);
    ensure(operands.size() <= step.operands.size(), "an operation has more operands than a step");
    step.immediate = instruction.immediate;
    std::ranges::transform(operands, step.operands.begin(), [&](Value operand) { return source(operand); });
    // These two are selections on the active lanes.
    if (instruction.op == Op::Fill) step.operands = {kActiveLanes, step.operands[0], step.operands[1]};
    if (instruction.op == Op::Capture)
      step.operands = {kActiveLanes, step.operands[0], to.is_uniform ? step.operands[0] : source(value)};
  }

  void decode_access(Value value) {
    const isa::Instruction& instruction = function()[value];
    const auto& operands = instruction.operands;
    const auto& offset = plan().offset(value);
    const Site& site = out_.sites.emplace_back(
        Site{.instruction = &instruction,
             .accessed = isa::accessed_type(function(), instruction),
             .base = source(operands[0]),
             .size = source(operands[1]),
             .index = source(offset.index),
             .term = offset.term == isa::kNone ? constant(Type::I64, 0) : source(offset.term),
             .offset = offset});
    const Destination to = destination(routines_[current_], value);
    const Variant variant{
        .op = instruction.op,
        .type = site.accessed,
        .operand = function()[offset.index].type,
        .is_plain = plan().is_uniform(operands[0]) && plan().is_uniform(operands[1]) &&
                    !engine::is_atomic(instruction) && (!to.is_uniform || plan().is_uniform(offset.index)),
        .is_linear = offset.is_linear,
        .is_uniform = instruction.op == Op::Read ? to.is_uniform : plan().is_uniform(offset.index)};
    Step& step = emit(variant, to);
    step.site = &site;
    std::ranges::transform(std::span(operands).subspan(Plan::kOffsetOperand + 1), step.operands.begin(),
                           [&](Value operand) { return source(operand); });
  }

  void decode_host(Value value) {
    const isa::Instruction& instruction = function()[value];
    Site& site = out_.sites.emplace_back(Site{&instruction});
    for (const Value operand : instruction.operands) site.arguments.push_back(source(operand));
    Step& step = emit({Op::Host}, destination(routines_[current_], value));
    step.site = &site;
    step.operands[0].offset = file_.reserve(sizeof(uint64_t) * (site.arguments.size() + 1));
  }

  void decode_observation(Value value) {
    const isa::Instruction& instruction = function()[value];
    ensure(instruction.operands.size() <= 1 + isa::kMostObserved, "too many values are observed at once");
    Site& site = out_.sites.emplace_back(Site{&instruction});
    for (const Value operand : std::span(instruction.operands).subspan(1)) {
      site.arguments.push_back(source(operand));
      site.argument_types.push_back(function()[operand].type);
    }
    Step& step = emit({Op::Observe}, destination(routines_[current_], value));
    step.site = &site;
    step.operands[0] = source(instruction.operands[0]);
  }

  void decode_call(const isa::Instruction& call) {
    const auto callee = static_cast<uint32_t>(call.immediate);
    for (Value parameter = 0; parameter < call.operands.size(); ++parameter)
      emit_move(Op::Parameter, {destination(routines_[callee], parameter), source(call.operands[parameter])});
    emit({Op::Call});
    refer_from_last(0, {callee, 0});
    refer_from_last(1, exit_of(callee));
  }

  void decode_result(Value value) {
    const isa::Instruction& result = function()[value];
    const Routine& callee = routines_[function()[result.operands[0]].immediate];
    emit_move(Op::Result, {destination(routines_[current_], value),
                           {callee.results[result.immediate], file_.chunk_bytes(result.type)}});
  }

  void decode_return(const isa::Instruction& instruction) {
    std::vector<Move> moves;
    moves.reserve(instruction.operands.size());
    for (size_t i = 0; i < instruction.operands.size(); ++i)
      moves.push_back(
          {{function().results[i], routines_[current_].results[i]}, source(instruction.operands[i])});
    decode_edge(moves, exit_of(current_));
  }

  /// The phis of an edge take their values all at once, so one that an earlier move would overwrite is saved
  /// first.
  std::vector<Move> phi_moves(BlockId from, BlockId to) {
    std::vector<Move> saves;
    std::vector<Move> moves;
    std::unordered_set<uint32_t> overwritten;
    for (const Value value : function().blocks[to]) {
      const isa::Instruction& phi = function()[value];
      if (phi.op != Op::Phi) break;
      if (plan().demand(value) == Demand::None) continue;
      Move move{destination(routines_[current_], value),
                source(phi.operands[std::ranges::find(phi.blocks, from) - phi.blocks.begin()])};
      if (move.from.offset == move.to.offset) continue;
      if (overwritten.contains(move.from.offset)) {
        Move& save = saves.emplace_back(move);
        save.to.offset = file_.reserve(phi.type, move.to.demand);
        move.from = {save.to.offset, file_.chunk_bytes(phi.type)};
      }
      // Only on a loop's back edge can one phi of a block be the operand of another.
      if (to <= from) overwritten.insert(move.to.offset);
      moves.push_back(move);
    }
    moves.insert(moves.begin(), saves.begin(), saves.end());
    return moves;
  }

  void decode_edge(const std::vector<Move>& moves, Label target) {
    for (const Move& move : moves) {
      emit_move(Op::Phi, move);
      refer_from_last(0, target);
    }
    emit({Op::Jump});
    refer_from_last(0, target);
  }

  /// An edge that has moves gets steps of its own just after the branch, where they come before any other
  /// block.
  void decode_branch(BlockId block, const isa::Instruction& branch) {
    const size_t step = out_.steps.size();
    emit({Op::Branch}).operands[0] = source(branch.operands[0]);
    for (const unsigned which : {0, 1}) {
      const Label target{current_, branch.blocks[which]};
      if (const std::vector<Move> moves = phi_moves(block, target.block); moves.empty()) {
        refer(step, which, target);
      } else {
        out_.steps[step].targets[which] = static_cast<int32_t>(out_.steps.size() - step);
        decode_edge(moves, target);
      }
    }
  }

  const isa::Module& module_;
  const InstructionSet& instruction_set_;
  std::vector<isa::Shapes> shapes_;
  RegisterFile file_;
  std::vector<Routine> routines_;
  std::vector<Reference> references_;
  uint32_t current_ = 0;  // The function being decoded.
  Decoded out_;
};

}  // namespace

Decoded decode(const engine::Program& program, const InstructionSet& instruction_set) {
  return Decoder(program, instruction_set).decode();
}

}  // namespace lockstep::interpreter
