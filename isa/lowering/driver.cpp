#include <algorithm>

#include "isa/error.hpp"
#include "isa/lowering/phases.hpp"
#include "isa/lowering/slots.hpp"
#include "isa/lowering/statement_builder.hpp"
#include "isa/passes/demote.hpp"
#include "isa/passes/edit.hpp"

// The lowered kernel has this outline:
//
//   for each work-group:
//     phase = first
//     while there is a phase:
//       for each wave: restore what the phase needs; run it; at a barrier, save, and name the next phase
//
// Reaching a barrier or returning only ends a lane's part in the phase; the rest of its wave runs on. So a
// barrier is passed once every work-item has reached it or returned, whatever the width, and can never be
// passed if two work-items name different phases.
//
// When a wave that polls yields, the device starts the kernel again on another stack. Such a *relief run*
// takes up the waves of the present phase that have not begun, and then returns.

namespace lockstep::isa {
namespace {

// Phases are numbered from 1 in control memory.
constexpr uint64_t kNoPhase = 0;
constexpr uint64_t kBrokenPhase = ~uint64_t{0};

/// The blocks of one stretch of a phase, in order, each with its copy.
using Copies = std::vector<std::pair<BlockId, BlockId>>;
/// For values of the kernel, those of the driver that stand for them.
using Values = std::unordered_map<Value, Value>;

/// From the group's number. Axes along which the grid is known to be flat cost no division.
Value group_id(Builder& b, const Lowering& lowering, Value group, uint32_t dimension) {
  const auto size = [&](uint32_t axis) { return lowering.input(b, input::GridSize + axis); };
  const auto is_flat = [&](uint32_t axis) { return lowering.target.value_of(input::GridSize + axis) == 1U; };
  bool is_last = !is_flat(dimension);
  for (uint32_t axis = dimension + 1; axis < 3; ++axis) is_last &= is_flat(axis);
  for (uint32_t axis = 0; axis < dimension; ++axis) group = b.binary(Op::UDiv, group, size(axis));
  if (!is_last) group = b.binary(Op::URem, group, size(dimension));
  return b.binary(Op::Add, group, lowering.input(b, input::GridOrigin + dimension));
}

/// A function other than the kernel learns its place from control memory.
void answer_from_memory(Function& function, const Lowering& lowering) {
  Rewriter b(function);
  b.run([&](Value value, Instruction& instruction) {
    if (instruction.op != Op::Query) return value;
    const auto query = instruction.as<Query>();
    if (query.kind == Query::WaveIndex) return read_control(b, control::Wave);
    return group_id(b, lowering, read_control(b, control::Group), query.dimension);
  });
}

/// Where an edge from the first of these stretches leads.
BlockId copy_of(BlockId target, std::span<const Copies> stretches) {
  for (const Copies& stretch : stretches) {
    const auto found = std::ranges::lower_bound(stretch, target, {}, &Copies::value_type::first);
    if (found != stretch.end() && found->first == target) return found->second;
  }
  throw InternalError("an edge leaves its phase");
}

class Driver {
 public:
  Driver(Module& module, Lowering& lowering)
      : lowering_(lowering),
        polls_(lowering.kernel.polls),
        plan_(plan_phases(module, lowering)),
        kernel_(module.functions[0]),
        original_(kernel_),
        flow_(kernel_),
        home_(defining_blocks(kernel_)),
        slots_(kernel_, plan_, lowering),
        function_(kernel_.name, {}, {}),
        b_(function_) {}

  Function build() {
    lowering_.layout.control_bytes = slots_.control_bytes();
    pass_values_through_variables();
    const Value next_group = make_counter();
    b_.store(next_group, input(input::FirstGroup));
    b_.repeat(
        [&] { return b_.binary(Op::ULt, group_ = b_.load(Type::I64, next_group), input(input::EndGroup)); },
        [&] {
          run_group();
          b_.store(next_group, b_.with_constant(Op::Add, group_, 1));
        });
    b_.finish();
    return std::move(function_);
  }

 private:
  /// A counter of the driver's. A relief run must see it, so in a kernel that polls it lives in memory.
  struct Cell {
    uint32_t word;
    Value variable;
  };

  Value input(uint32_t index) { return lowering_.input(b_, index); }
  Value make_counter() { return b_.variable({sizeof(uint64_t), alignof(uint64_t)}); }
  Cell make_cell(uint32_t word) { return {word, make_counter()}; }
  Value get(Cell cell) { return polls_ ? read_control(b_, cell.word) : b_.load(Type::I64, cell.variable); }
  void set(Cell cell, Value value) {
    polls_ ? write_control(b_, cell.word, value) : b_.store(cell.variable, value);
  }
  bool has_barriers() const { return plan_.phases.size() > 1; }

  /// The variables move to the new entry block, so that all phases share them.
  void pass_values_through_variables() {
    std::vector<Value> needs;
    for (const Phase& phase : plan_.phases) needs.insert(needs.end(), phase.needs.begin(), phase.needs.end());
    variables_ = demote_to_variables(kernel_, std::vector<bool>(kernel_.blocks.size(), true), needs);
    std::erase_if(kernel_.blocks[0], [&](Value value) {
      if (kernel_[value].op != Op::Variable) return false;
      function_.blocks[0].push_back(adopted_[value] = function_.add(kernel_[value]));
      return true;
    });
  }

  Value variable_of(Value value) const { return adopted_.at(variables_.at(value)); }

  void run_group() {
    for (uint32_t axis = 0; axis < 3; ++axis) group_ids_[axis] = group_id(b_, lowering_, group_, axis);
    const Cell phase = make_cell(control::Phase);
    next_wave_ = make_cell(control::NextWave);
    const auto begin_phase = [&](Value number) {
      set(phase, number);
      set(next_wave_, b_.i64(0));
      if (has_barriers()) write_control(b_, control::NextPhase, b_.i64(kNoPhase));
    };
    const Value is_relief =
        polls_ ? b_.with_constant(Op::Ne, input(input::IsRelief), 0) : b_.constant(Type::Bool, 0);
    b_.when(b_.logical_not(is_relief), [&] {
      write_control(b_, control::Group, group_);
      begin_phase(b_.i64(1));
    });
    if (!has_barriers() && !polls_) return run_phase(plan_.phases[0]);

    Value number = kNone;
    b_.repeat([&] { return b_.binary(Op::SLt, b_.i64(kNoPhase), number = get(phase)); },
              [&] {
                run_one_of(number, 0, plan_.phases.size());
                if (polls_) {
                  b_.return_when(is_relief);
                  b_.emit(Op::Host, Type::I64, {}, encode(Service::Join));
                }
                begin_phase(has_barriers() ? read_control(b_, control::NextPhase) : b_.i64(kNoPhase));
              });
  }

  /// A binary search for the phase with this number.
  void run_one_of(Value number, size_t first, size_t end) {
    if (end - first == 1) return run_phase(plan_.phases[first]);
    const size_t middle = (first + end) / 2;
    b_.when(
        b_.with_constant(Op::SLe, number, middle), [&] { run_one_of(number, first, middle); },
        [&] { run_one_of(number, middle, end); });
  }

  void run_phase(const Phase& phase) {
    // Read before any wave writes their next values.
    Values values;
    for (const Value value : phase.needs) {
      const auto slot = slots_.of(value);
      if (slot && slot->sharing == Sharing::Group) values[value] = slots_.restore(b_, *slot, kNone);
    }
    b_.repeat([&] { return b_.with_constant(Op::ULt, wave_ = get(next_wave_), lowering_.target.waves()); },
              [&] { run_wave(phase, values); });
  }

  void run_wave(const Phase& phase, Values& values) {
    set(next_wave_, b_.with_constant(Op::Add, wave_, 1));
    if (lowering_.target.shuffles_waves)
      wave_ = b_.emit(Op::Host, Type::I64, {wave_}, encode(Service::WaveOrder));
    write_control(b_, control::Wave, wave_);
    Value takes_part = b_.constant(Type::Bool, 1);
    if (const auto arrived = slots_.arrived()) {
      if (phase.start != 0) takes_part = slots_.restore(b_, *arrived, wave_);
      slots_.save(b_, *arrived, wave_, b_.constant(Type::Bool, 0));
    }
    b_.when(takes_part, [&] {
      bring_back(phase, values);
      copy_body(phase);
    });
  }

  Value answer(Query query) const {
    return query.kind == Query::WaveIndex ? wave_ : group_ids_[query.dimension];
  }

  /// Fills the variables that the phase reads, from slots or by computing their values again.
  void bring_back(const Phase& phase, Values& values) {
    for (const Value value : phase.needs) {
      const Instruction& instruction = original_[value];
      const auto slot = slots_.of(value);
      if (instruction.op == Op::Query) {
        values[value] = answer(instruction.as<Query>());
      } else if (!slot) {
        std::vector<Value> operands = instruction.operands;
        for (Value& operand : operands) {
          const auto bits = original_.constant_bits(operand);
          operand = bits ? b_.constant(original_[operand].type, *bits) : values.at(operand);
        }
        values[value] = b_.emit(instruction.op, instruction.type, std::move(operands), instruction.immediate);
      } else if (!values.contains(value)) {
        values[value] = slots_.restore(b_, *slot, wave_);
      }
      b_.store(variable_of(value), values[value]);
    }
  }

  /// Each query becomes a sum with zero, which keeps its uses valid until it is folded away.
  void answer_queries(BlockId block) {
    for (const Value value : function_.blocks[block]) {
      Instruction& instruction = function_[value];
      if (instruction.op == Op::Query)
        instruction = {Op::Add, Type::I64, {answer(instruction.as<Query>()), b_.i64(0)}};
    }
  }

  void copy_body(const Phase& phase) {
    std::vector<Copies> stretches;
    std::vector<bool> is_in_phase(kernel_.blocks.size());
    for (const std::vector<BlockId>& blocks : stretches_of(kernel_, flow_, plan_, phase)) {
      stretches.emplace_back();
      for (const BlockId block : blocks) {
        stretches.back().emplace_back(block, function_.add_block());
        is_in_phase[block] = true;
      }
    }
    b_.jump(stretches[0][0].second);
    const BlockId done = function_.add_block();

    Cloner cloner(function_, kernel_);
    cloner.values = adopted_;
    for (size_t index = 0; index < stretches.size(); ++index) {
      cloner.clone(stretches[index]);
      for (const auto& [original, copy] : stretches[index]) {
        b_.enter(copy);
        answer_queries(copy);
        Instruction& terminator = function_.terminator(copy);
        const auto next_phase = plan_.phase_after.find(original);
        if (next_phase == plan_.phase_after.end() && terminator.op != Op::Return) {
          terminator.blocks = kernel_.terminator(original).blocks;
          for (BlockId& target : terminator.blocks)
            target = copy_of(target, std::span(stretches).subspan(index));
          continue;
        }
        b_.location = terminator.location;
        function_.blocks[copy].pop_back();
        if (next_phase != plan_.phase_after.end()) arrive(next_phase->second, is_in_phase);
        b_.jump(done);
        b_.location = {};
      }
    }
    b_.enter(done);
  }

  /// At the barrier before the phase with this index: saves what it needs, and names it as the next.
  void arrive(size_t index, const std::vector<bool>& is_in_phase) {
    for (const Value value : plan_.phases[index].needs) {
      // A value from an earlier phase is in its slot already.
      if (const auto slot = slots_.of(value); slot && is_in_phase[home_[value]])
        slots_.save(b_, *slot, wave_, b_.load(slot->type, variable_of(value)));
    }
    Value number = b_.i64(index + 1);
    if (const auto arrived = slots_.arrived()) {
      slots_.save(b_, *arrived, wave_, b_.constant(Type::Bool, 1));
      const Value named = read_control(b_, control::NextPhase);
      const Value is_named = b_.with_constant(Op::Ne, named, kNoPhase);
      const Value differs = b_.binary(Op::And, is_named, b_.binary(Op::Ne, named, number));
      b_.when(b_.binary(Op::And, differs, b_.with_constant(Op::Ne, named, kBrokenPhase)),
              [&] { b_.emit(Op::Host, Type::I64, {}, encode(Service::BarrierMismatch)); });
      number = b_.select(differs, b_.i64(kBrokenPhase), number);
    }
    write_control(b_, control::NextPhase, number);
  }

  Lowering& lowering_;
  bool polls_;
  PhasePlan plan_;
  Function& kernel_;
  const Function original_;  // Before its values were passed through variables.
  ControlFlow flow_;
  std::vector<BlockId> home_;
  Slots slots_;
  Function function_;
  StatementBuilder b_;
  std::unordered_map<Value, Value> variables_;  // Within the kernel: the variable that carries each value.
  Values adopted_;                              // Those variables.

  Cell next_wave_{};
  Value group_ = kNone;
  Value wave_ = kNone;
  std::array<Value, 3> group_ids_{};
};

}  // namespace

void build_driver(Module& module, Lowering& lowering) {
  module.functions[0] = Driver(module, lowering).build();
  for (Function& function : std::span(module.functions).subspan(1)) answer_from_memory(function, lowering);
}

}  // namespace lockstep::isa
