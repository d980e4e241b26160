#include "emulator/check/instrument/subject.hpp"

#include <algorithm>
#include <utility>

#include "emulator/check/instrument/probes.hpp"
#include "isa/analysis/control_flow.hpp"
#include "isa/passes/passes.hpp"

namespace lockstep::check {
namespace {

using isa::Note;
using isa::Scope;

/// A larger variable is left in memory.
constexpr uint32_t kMostPromotedPieces = 128;
constexpr uint64_t kMostEventsNamed = 32;
constexpr size_t kLargestExpandedFormula = 64;

/// Such a function has nothing to check inside, and any undefined argument is taken to spoil its results. A
/// short formula is expanded all the same, as it may well ignore a component.
bool is_library_arithmetic(const isa::Module& module, const isa::Function& function) {
  const auto matters = [&](const Instruction& instruction) {
    const Op op = instruction.op;
    if (instruction.location.line != 0 || op == Op::IntToPtr) return true;
    if (op == Op::Global) return module.globals[instruction.immediate].space != Space::Constant;
    return !has_trait(op, isa::Pure) && !has_trait(op, isa::Terminator) && op != Op::Phi && op != Op::Call &&
           op != Op::Result && op != Op::Variable && op != Op::Load && op != Op::Store;
  };
  return function.instruction_count() > kLargestExpandedFormula &&
         std::ranges::count(function.parameters, Type::Ptr) == 0 &&
         std::ranges::count(function.results, Type::Ptr) == 0 && !any_instruction(function, matters);
}

bool is_note(const Instruction& instruction, Note::Kind kind) {
  return instruction.op == Op::Note && instruction.as<Note>().kind == kind;
}

/// Turns notes into probes and Demands.
class NoteReader {
 public:
  explicit NoteReader(Subject& subject)
      : subject_(subject),
        b_(subject.module.functions[0], subject.sites),
        flow_(b_.function),
        has_atomics_(any_instruction(b_.function,
                                     [](const Instruction& each) { return is_note(each, Note::Atomic); })) {}

  void run() {
    if (wants(Check::Barrier)) make_trip_counters();
    b_.run([&](Value value, Instruction& instruction) {
      if (has_trait(instruction.op, isa::Memory)) {
        attach_demands(instruction);
      } else if (has_trait(instruction.op, isa::Terminator)) {
        count_trips(instruction);
      } else if (instruction.op == Op::Barrier || instruction.op == Op::SubgroupBarrier) {
        surround_barrier(value, instruction.op == Op::Barrier ? Scope::WorkGroup : Scope::Subgroup);
        return kNone;
      } else if (instruction.op == Op::Note) {
        read(instruction.as<Note>(), instruction.operands);
        return kNone;
      }
      return value;
    });
  }

 private:
  /// What the stores of one vector or struct have in common: all but a constant offset.
  using StoreTarget = std::tuple<BlockId, isa::Location, Value, Value>;

  bool wants(Check kinds) const { return subject_.kinds & kinds; }

  StoreTarget target_of(const Instruction& store) const {
    const isa::Function& function = b_.function;
    const Instruction& pointer = function[store.operands[0]];
    if (pointer.op != Op::Offset) return {b_.visiting, store.location, store.operands[0], kNone};
    Value index = pointer.operands[1];
    if (function[index].op == Op::Add && function.constant_bits(function[index].operands[1]))
      index = function[index].operands[0];
    return {b_.visiting, store.location, pointer.operands[0], function.constant_bits(index) ? kNone : index};
  }

  Access with_demands(Access access, const Demands& demands) {
    access.allocation = subject_.demands.size();
    subject_.demands.push_back(demands);
    return access;
  }

  void attach_demands(Instruction& instruction) {
    auto access = instruction.as<Access>();
    if (instruction.op == Op::Store) {
      const StoreTarget target = target_of(instruction);
      if (std::exchange(last_target_, target) != target) ++statement_;
    }
    Demands demands{.statement = statement_};
    if (const auto noted = alignments_.extract(instruction.operands[0])) demands.alignment = noted.mapped();
    if (access.is_volatile) demands.atomic = std::exchange(atomic_, std::nullopt);
    access.marks |= Access::Kept;
    instruction.immediate = encode(with_demands(access, demands));
  }

  void read(Note note, const std::vector<Value>& operands) {
    const auto probe_for = [&](Check kinds, Site::Kind kind) {
      if (wants(kinds)) b_.probe({.kind = kind, .note = note}, operands);
    };
    switch (note.kind) {
      case Note::Variable: return forget(note, operands[0]);
      case Note::Aligned:
        if (wants(Check::Bounds)) alignments_[operands[0]] = note.number;
        return;
      case Note::Atomic: atomic_ = note; return;
      case Note::Barrier: barrier_ = note; return;
      case Note::Fence: return probe_for(Check::Race, Site::Fence);
      case Note::Converged:
        return probe_for(note.number != 0 ? Check::Barrier : Check::Subgroup, Site::Converged);
      case Note::BroadcastId: return probe_for(Check::Subgroup, Site::BroadcastId);
      case Note::Cluster: return probe_for(Check::Subgroup, Site::Cluster);
      case Note::Copy:
      case Note::Wait: return read_copy_note(note, operands);
    }
  }

  /// Fills the variable with undefined values, which promotion then carries to wherever they are read.
  void forget(Note note, Value variable) {
    if (!wants(Check::Uninit)) return;
    const auto [size, alignment] = b_.function[variable].as<isa::Extent>();
    const uint32_t piece = 1U << std::countr_zero(size | alignment | sizeof(uint64_t));
    if (size / piece > kMostPromotedPieces) {
      b_.probe({.kind = Site::Variable, .note = note}, {variable});
      return;
    }
    const uint32_t site = b_.add_site({.kind = Site::Variable, .note = note});
    const Value undefined = b_.emit(Op::Note, isa::integer_type(piece), {}, site);
    const Access access = with_demands({.space = Space::Private}, {.forgets = site});
    for (uint32_t offset = 0; offset < size; offset += piece)
      b_.store(b_.emit(Op::Offset, Type::Ptr, {variable, b_.i64(offset)}), undefined, access);
  }

  void read_copy_note(Note note, const std::vector<Value>& operands) {
    if (!wants(Check::Race | Check::Barrier) || note.scope != Scope::WorkGroup) return;
    if (note.kind == Note::Copy)
      return b_.store(operands[0], b_.probe({Site::Copy}, {operands.begin() + 1, operands.end()}, Type::I64));
    const std::optional<uint64_t> count = b_.function.constant_bits(operands[1]);
    if (!count || *count > kMostEventsNamed) {
      b_.probe({Site::Wait});
      return;
    }
    for (uint64_t index = 0; index < *count; ++index) {
      const Value event = b_.emit(Op::Offset, Type::Ptr, {operands[0], b_.i64(index * sizeof(uint64_t))});
      b_.probe({Site::Wait}, {b_.load(Type::I64, event)});
    }
  }

  /// With a scope beyond the work-items that wait, a barrier also passes on what they have learnt from
  /// atomics, and lets later atomics pass on what they have done.
  void surround_barrier(Value barrier, Scope waiting) {
    const Note note = std::exchange(barrier_, Note{Note::Barrier});
    const auto fence = [&](Note::Order order) {
      if (wants(Check::Race) && has_atomics_ && note.scope > waiting)
        b_.probe({.kind = Site::Fence, .note = {Note::Fence, note.scope, order, note.memory}});
    };
    const bool is_followed = waiting == Scope::WorkGroup && wants(Check::Race | Check::Barrier);
    fence(Note::Acquire);
    if (is_followed) b_.probe({Site::Arrival}, {hash_trips()});
    b_.keep(barrier);
    // With a narrower scope, it orders less than it waits for.
    const Scope ordered = std::min(waiting, note.scope);
    if (is_followed)
      b_.probe({.kind = Site::Departure, .note = ordered == Scope::WorkGroup ? note : Note{Note::Barrier}});
    if (ordered == Scope::Subgroup && wants(Check::Race))
      b_.probe({.kind = Site::SubgroupBarrier, .note = note});
    fence(Note::Release);
  }

  // Work-items that come to a barrier in different trips of a loop have not come to the same barrier.
  void make_trip_counters() {
    const std::vector<BlockId> home = defining_blocks(b_.function);
    for_each_instruction(b_.function, [&](Value value, const Instruction& instruction) {
      if (instruction.op != Op::Barrier) return;
      for (BlockId loop = flow_.loop[home[value]]; loop != kNone; loop = flow_.outer_loop(loop))
        trips_.try_emplace(loop);
    });
    for (auto& [header, counter] : trips_) counter = b_.variable({4, 4});
  }

  void count_trips(const Instruction& terminator) {
    for (const BlockId target : terminator.blocks) {
      const auto counter = trips_.find(target);
      if (counter == trips_.end()) continue;
      b_.store(counter->second, target > b_.visiting
                                    ? b_.i32(0)
                                    : b_.with_constant(Op::Add, b_.load(Type::I32, counter->second), 1));
    }
  }

  Value hash_trips() {
    constexpr uint32_t kMultiplier = 0x9E3779B1;
    Value hash = b_.i32(0);
    for (BlockId loop = flow_.loop[b_.visiting]; trips_.contains(loop); loop = flow_.outer_loop(loop))
      hash =
          b_.binary(Op::Add, b_.with_constant(Op::Mul, hash, kMultiplier), b_.load(Type::I32, trips_[loop]));
    return hash;
  }

  Subject& subject_;
  Prober b_;
  isa::ControlFlow flow_;
  bool has_atomics_;
  std::map<BlockId, Value> trips_;  // By loop.
  // What has been noted for an instruction to come.
  std::unordered_map<Value, uint32_t> alignments_;
  std::optional<Note> atomic_;
  Note barrier_{Note::Barrier};
  uint32_t statement_ = 0;
  StoreTarget last_target_;
};

}  // namespace

Subject::Subject(const isa::Module& program, uint32_t entry, Check kinds)
    : kinds(kinds), module(isa::extract_and_expand(program, entry, [&](const isa::Function& function) {
        return is_library_arithmetic(program, function);
      })) {
  // Unoptimised code begins by putting its parameters into variables.
  was_optimised = !any_instruction(kernel(), [&](const Instruction& store) {
    return store.op == Op::Store && kernel()[store.operands[0]].op == Op::Variable &&
           kernel()[store.operands[1]].op == Op::Parameter;
  });
  NoteReader(*this).run();
  // A promoted pointer lets its target be promoted.
  isa::Function& function = module.functions[0];
  for (bool changed = true; changed;) {
    isa::simplify_values(function);
    isa::remove_dead_code(function);
    changed = isa::promote_variables(function);
  }
  isa::compact(function);
}

}  // namespace lockstep::check
