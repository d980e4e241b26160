#include <algorithm>

#include "isa/error.hpp"
#include "isa/lowering/phases.hpp"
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

namespace lockstep::isa {
namespace {

// Phases are numbered from 1 in control memory.
constexpr uint64_t kNoPhase = 0;
constexpr uint64_t kBrokenPhase = ~uint64_t{0};

using Copies = std::vector<std::pair<BlockId, BlockId>>;

Value read_control(Builder& b, uint32_t word) {
  return read_unchecked(b, Type::I64, b.emit(Op::Input, Type::I64, {}, input::ControlMemory),
                        b.i64(8 * word));
}

void write_control(Builder& b, uint32_t word, Value value) {
  write_unchecked(b, b.emit(Op::Input, Type::I64, {}, input::ControlMemory), b.i64(8 * word), value);
}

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
        function_(kernel_.name, {}, {}),
        b_(function_, function_.add_block()) {}

  Function build() {
    order_.push_back(0);
    pass_values_through_variables();
    assign_slots();
    const Value next_group = b_.variable({8, 8});
    b_.store(next_group, input(input::FirstGroup));
    repeat(
        [&] { return b_.binary(Op::ULt, group_ = b_.load(Type::I64, next_group), input(input::EndGroup)); },
        [&] {
          run_group();
          b_.store(next_group, b_.with_constant(Op::Add, group_, 1));
        });
    b_.emit(Op::Return, Type::Void);
    reorder_blocks(function_, order_);
    remove_unreachable_blocks(function_);  // What follows a loop that has no way out.
    return std::move(function_);
  }

 private:
  /// A counter of the driver's. A relief run must see it, so in a kernel that polls it lives in memory.
  struct Cell {
    uint32_t word;
    Value variable;
  };

  struct Slot {
    Sharing sharing;
    uint64_t offset;
  };

  Value input(uint32_t index) { return lowering_.input(b_, index); }
  Cell make_cell(uint32_t word) { return {word, b_.variable({8, 8})}; }
  Value get(Cell cell) { return polls_ ? read_control(b_, cell.word) : b_.load(Type::I64, cell.variable); }
  void set(Cell cell, Value value) {
    polls_ ? write_control(b_, cell.word, value) : b_.store(cell.variable, value);
  }
  bool has_barriers() const { return plan_.phases.size() > 1; }

  void enter(BlockId block) { order_.push_back(b_.block = block); }

  /// The body goes on to `then`, or else to the code after it; it returns if `then` is block 0.
  void when(Value condition, const std::function<void()>& body, BlockId then = kNone) {
    const BlockId taken = function_.add_block();
    const BlockId after = function_.add_block();
    b_.branch(condition, taken, after);
    enter(taken);
    body();
    if (then == 0) {
      b_.emit(Op::Return, Type::Void);
    } else {
      b_.jump(then == kNone ? after : then);
    }
    enter(after);
  }

  void repeat(const std::function<Value()>& condition, const std::function<void()>& body) {
    const BlockId header = function_.add_block();
    b_.jump(header);
    enter(header);
    when(condition(), body, header);
  }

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

  void assign_slots() {
    uint64_t group_bytes = 8 * control::Words;
    uint64_t wave_bytes = 0;
    const auto take = [&](Sharing sharing, Type type) {
      const uint64_t size = sharing == Sharing::Lane ? stored_size(type) * lowering_.target.width : 8;
      uint64_t& end = sharing == Sharing::Group ? group_bytes : wave_bytes;
      end = align_up(end, std::min<uint64_t>(size, 64)) + size;
      return Slot{sharing, end - size};
    };
    for (const auto& [value, sharing] : plan_.saved) slots_[value] = take(sharing, kernel_[value].type);
    if (plan_.arrival != Sharing::Group) arrived_ = take(plan_.arrival, Type::Bool);
    frames_ = align_up(group_bytes, 64);
    frame_stride_ = align_up(wave_bytes, std::min(64U, 8 * lowering_.target.width));
    lowering_.layout.control_bytes = frames_ + frame_stride_ * lowering_.target.waves();
  }

  Value offset_of(Slot slot, Type type) {
    if (slot.sharing == Sharing::Group) return b_.i64(slot.offset);
    const Value start =
        b_.with_constant(Op::Add, b_.with_constant(Op::Mul, wave_, frame_stride_), frames_ + slot.offset);
    if (slot.sharing == Sharing::Wave) return start;
    return b_.binary(Op::Add, start, lane_offset(b_, lowering_.target.width, stored_size(type)));
  }

  Value restore(Slot slot, Type type) {
    const Value offset = offset_of(slot, type);
    return read_unchecked(b_, type, input(input::ControlMemory), offset);
  }

  void save(Slot slot, Value value) {
    const Value offset = offset_of(slot, b_.type_of(value));
    write_unchecked(b_, input(input::ControlMemory), offset, value);
  }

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
    when(b_.logical_not(is_relief), [&] {
      write_control(b_, control::Group, group_);
      begin_phase(b_.i64(1));
    });
    if (!has_barriers() && !polls_) return run_phase(plan_.phases[0]);

    Value number = kNone;
    repeat([&] { return b_.binary(Op::SLt, b_.i64(kNoPhase), number = get(phase)); },
           [&] {
             run_one_of(number, 0, plan_.phases.size());
             if (polls_) {
               when(is_relief, [] {}, 0);
               b_.emit(Op::Host, Type::I64, {}, encode(Service::Join));
             }
             begin_phase(has_barriers() ? read_control(b_, control::NextPhase) : b_.i64(kNoPhase));
           });
  }

  /// A binary search for the phase with this number.
  void run_one_of(Value number, size_t first, size_t end) {
    if (end - first == 1) return run_phase(plan_.phases[first]);
    const size_t middle = (first + end) / 2;
    const BlockId done = function_.add_block();
    when(b_.with_constant(Op::SLe, number, middle), [&] { run_one_of(number, first, middle); }, done);
    run_one_of(number, middle, end);
    b_.jump(done);
    enter(done);
  }

  void run_phase(const Phase& phase) {
    // Read before any wave writes their next values.
    std::unordered_map<Value, Value> values;
    for (const Value value : phase.needs) {
      const auto slot = slots_.find(value);
      if (slot != slots_.end() && slot->second.sharing == Sharing::Group)
        values[value] = restore(slot->second, original_[value].type);
    }
    repeat([&] { return b_.with_constant(Op::ULt, wave_ = get(next_wave_), lowering_.target.waves()); },
           [&] {
             set(next_wave_, b_.with_constant(Op::Add, wave_, 1));
             if (lowering_.target.shuffles_waves)
               wave_ = b_.emit(Op::Host, Type::I64, {wave_}, encode(Service::WaveOrder));
             write_control(b_, control::Wave, wave_);
             Value takes_part = b_.constant(Type::Bool, 1);
             if (arrived_) {
               if (phase.start != 0) takes_part = restore(*arrived_, Type::Bool);
               save(*arrived_, b_.constant(Type::Bool, 0));
             }
             when(takes_part, [&] {
               bring_back(phase, values);
               copy_body(phase);
             });
           });
  }

  Value answer(Query query) const {
    return query.kind == Query::WaveIndex ? wave_ : group_ids_[query.dimension];
  }

  void bring_back(const Phase& phase, std::unordered_map<Value, Value>& values) {
    for (const Value value : phase.needs) {
      const Instruction& instruction = original_[value];
      if (instruction.op == Op::Query) {
        values[value] = answer(instruction.as<Query>());
      } else if (!slots_.contains(value)) {
        std::vector<Value> operands = instruction.operands;
        for (Value& operand : operands) {
          const auto bits = original_.constant_bits(operand);
          operand = bits ? b_.constant(original_[operand].type, *bits) : values.at(operand);
        }
        values[value] = b_.emit(instruction.op, instruction.type, std::move(operands), instruction.immediate);
      } else if (!values.contains(value)) {
        values[value] = restore(slots_[value], instruction.type);
      }
      b_.store(variable_of(value), values[value]);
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
        enter(copy);
        for (const Value value : function_.blocks[copy]) {
          Instruction& instruction = function_[value];
          if (instruction.op == Op::Query)
            instruction = {Op::Add, Type::I64, {answer(instruction.as<Query>()), b_.i64(0)}};
        }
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
    enter(done);
  }

  void arrive(size_t index, const std::vector<bool>& is_in_phase) {
    for (const Value value : plan_.phases[index].needs) {
      // A value from an earlier phase is in its slot already.
      if (!slots_.contains(value) || !is_in_phase[home_[value]]) continue;
      save(slots_[value], b_.load(original_[value].type, variable_of(value)));
    }
    Value number = b_.i64(index + 1);
    if (arrived_) {
      save(*arrived_, b_.constant(Type::Bool, 1));
      const Value named = read_control(b_, control::NextPhase);
      const Value is_named = b_.with_constant(Op::Ne, named, kNoPhase);
      const Value differs = b_.binary(Op::And, is_named, b_.binary(Op::Ne, named, number));
      when(b_.binary(Op::And, differs, b_.with_constant(Op::Ne, named, kBrokenPhase)),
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
  Function function_;
  Builder b_;
  std::vector<BlockId> order_;
  std::unordered_map<Value, Value> variables_;
  std::unordered_map<Value, Value> adopted_;

  std::unordered_map<Value, Slot> slots_;
  std::optional<Slot> arrived_;
  uint64_t frames_ = 0;
  uint64_t frame_stride_ = 0;

  Cell next_wave_{};
  Value group_ = kNone;
  Value wave_ = kNone;
  std::array<Value, 3> group_ids_{};
};

}  // namespace

void build_driver(Module& module, Lowering& lowering) {
  Function driver = Driver(module, lowering).build();
  remove_unreachable_blocks(driver);  // A kernel may never return.
  module.functions[0] = std::move(driver);
  for (Function& function : std::span(module.functions).subspan(1)) answer_from_memory(function, lowering);
}

}  // namespace lockstep::isa
