#include <algorithm>
#include <unordered_map>

#include "isa/analysis/control_flow.hpp"
#include "isa/fold.hpp"
#include "isa/passes/edit.hpp"
#include "isa/passes/passes.hpp"

namespace lockstep::isa {
namespace {

/// Value numbering in one forward walk. What folding emits is numbered too.
class Simplifier final : public Rewriter {
 public:
  explicit Simplifier(Function& function)
      : Rewriter(function),
        flow_(function),
        is_reached_(function.blocks.size()),
        memory_after_(function.blocks.size()) {
    is_reached_[0] = true;
    known_.reserve(function.instruction_count());
  }

  bool simplify() {
    run([&](Value value, Instruction& instruction) {
      if (!is_reached_[visiting]) return kNone;
      if (entered_ != visiting) enter_block();
      const Value result = visit(value, instruction);
      changed_ |= result != value;
      return result;
    });
    remove_unreachable_blocks(function);
    while (remove_idle_phis()) changed_ = true;
    return changed_;
  }

 private:
  struct Known {
    Value value;
    BlockId block;
    uint32_t memory;
  };

  void enter_block() {
    entered_ = visiting;
    const std::vector<BlockId>& from = flow_.predecessors[visiting];
    memory_ = from.size() == 1 ? memory_after_[from[0]] : ++memory_states_;
  }

  Value visit(Value value, Instruction& instruction) {
    if (has_trait(instruction.op, Terminator)) {
      leave_block(instruction);
      return value;
    }
    if (instruction.op == Op::Phi) {
      const Value only = only_choice(value);
      return only != kNone ? only : share(value);
    }
    if (has_trait(instruction.op, Pure)) {
      const Value folded = fold(*this, instruction);
      return folded != kNone ? folded : share(value);
    }
    if (instruction.op == Op::Observe && function.constant_bits(instruction.operands[0]) == 0U)
      return instruction.type == Type::Void ? kNone : constant(instruction.type, 0);
    if (!has_effect(instruction)) {
      return has_trait(instruction.op, Memory) || instruction.op == Op::Host ? share(value) : value;
    }
    memory_ = ++memory_states_;
    return value;
  }

  void leave_block(Instruction& terminator) {
    if (terminator.op == Op::Branch) {
      const Instruction& condition = function[terminator.operands[0]];
      if (condition.op == Op::Constant) {
        terminator = {.op = Op::Jump,
                      .blocks = {terminator.blocks[condition.immediate != 0 ? 0 : 1]},
                      .location = terminator.location};
        changed_ = true;
      } else if (const Value opposite = negated_bool(function, terminator.operands[0]); opposite != kNone) {
        terminator.operands[0] = opposite;
        std::swap(terminator.blocks[0], terminator.blocks[1]);
      }
    }
    for (const BlockId target : terminator.blocks) is_reached_[target] = true;
    memory_after_[visiting] = memory_;
  }

  bool is_edge_gone(BlockId from) const {
    return from < visiting &&
           (!is_reached_[from] || std::ranges::count(function.terminator(from).blocks, visiting) == 0);
  }

  /// The one value, other than itself, that a phi can take; or kNone. During the walk, a phi still lists
  /// the edges that have been folded away.
  Value only_choice(Value value, bool is_walking = true) {
    const Instruction& phi = function[value];
    Value only = kNone;
    for (size_t index = 0; index < phi.operands.size(); ++index) {
      const Value operand = replacements(phi.operands[index]);
      if (operand == value || operand == only || (is_walking && is_edge_gone(phi.blocks[index]))) continue;
      if (only != kNone) return kNone;
      only = operand;
    }
    return only;
  }

  /// A header's phis can be judged only once their loop has been walked.
  bool remove_idle_phis() {
    bool removed = false;
    for (size_t index = function.blocks.size(); index-- > 0;) {
      std::erase_if(function.blocks[index], [&](Value value) {
        const Value only = function[value].op == Op::Phi ? only_choice(value, false) : kNone;
        if (only == kNone) return false;
        replacements.set(value, only);
        return removed = true;
      });
    }
    if (removed) replacements.apply(function);
    return removed;
  }

  Value place(Instruction instruction) override {
    const Value value = function.add(std::move(instruction));
    const Value shared = share(value);
    if (shared == value) function.blocks[block].push_back(value);
    return shared;
  }

  /// An equal value that is available here, or else this one.
  Value share(Value value) {
    const Instruction& instruction = function[value];
    const uint32_t memory = has_trait(instruction.op, Memory) ? memory_ : 0;
    uint64_t hash = instruction.immediate * 31 + memory;
    const auto mix = [&](uint64_t word) { hash = (hash ^ word) * 0x9E3779B97F4A7C15 + (hash >> 32); };
    mix(static_cast<unsigned>(instruction.op) << 8 | static_cast<unsigned>(instruction.type));
    for (const Value operand : instruction.operands) mix(operand);

    const auto [entry, is_new] = known_.try_emplace(hash, Known{value, visiting, memory});
    if (is_new) return value;
    const Known& known = entry->second;
    const Instruction& other = function[known.value];
    const bool is_equal = other.op == instruction.op && other.type == instruction.type &&
                          other.immediate == instruction.immediate &&
                          other.operands == instruction.operands && other.blocks == instruction.blocks &&
                          known.memory == memory;
    // Carrying a value out of a loop would cost more than computing it again.
    const BlockId loop = flow_.loop[known.block];
    const bool is_available =
        instruction.op == Op::Phi
            ? known.block == visiting
            : flow_.dominates(known.block, visiting) && (loop == kNone || flow_.in_loop(loop, visiting));
    if (is_equal && is_available) return known.value;
    entry->second = {value, visiting, memory};
    return value;
  }

  ControlFlow flow_;
  std::vector<bool> is_reached_;
  std::unordered_map<uint64_t, Known> known_;
  // Two loads are equal only in the same state of memory.
  std::vector<uint32_t> memory_after_;
  uint32_t memory_ = 0;
  uint32_t memory_states_ = 0;
  BlockId entered_ = kNone;
  bool changed_ = false;
};

}  // namespace

bool simplify_values(Function& function) { return Simplifier(function).simplify(); }

}  // namespace lockstep::isa
