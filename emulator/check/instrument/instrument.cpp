#include "emulator/check/instrument/instrument.hpp"

#include <algorithm>

#include "emulator/check/instrument/private_shadows.hpp"
#include "isa/analysis/control_flow.hpp"

namespace lockstep::check {
namespace {

/// Whether the value may be the result of a calculation, as opposed to bits that were moved about.
bool is_calculated(const isa::Function& function, Value value, unsigned depth = 4) {
  const Instruction& instruction = function[value];
  switch (instruction.op) {
    case Op::Phi:
    case Op::Bitcast:
      return depth > 0 && std::ranges::any_of(instruction.operands, [&](Value operand) {
               return is_calculated(function, operand, depth - 1);
             });
    case Op::Add:
    case Op::Sub:
    case Op::Result: return true;
    default:
      return is_float(instruction.type) && has_trait(instruction.op, isa::Arithmetic) &&
             instruction.op != Op::Select;
  }
}

class Instrumenter {
 public:
  Instrumenter(const Subject& subject, const Pointers& pointers, const std::vector<Watch>& arguments,
               Instrumented& output)
      : subject_(subject),
        pointers_(pointers),
        arguments_(arguments),
        b_(output.module.functions[0], output.sites),
        follows_values_(wants(Check::Uninit) ||
                        (wants(Check::Subgroup) && contains(b_.function, Op::Shuffle))),
        has_fences_(subject.sites.has(Site::Fence)),
        shadows_(b_, wants(Check::Subgroup),
                 [this](const Instruction& each) { return may_load_undefined(each); }),
        private_shadows_(b_, pointers, shadows_) {
    for_each_instruction(b_.function, [&](Value value, const Instruction& instruction) {
      if (instruction.op == Op::Store) stores_[subject.demands_of(instruction).statement].push_back(value);
      if (has_trait(instruction.op, isa::Memory))
        needs_order_ |= may_race(value, instruction) && !is_wide_atomic(instruction);
    });
  }

  void run() {
    find_repeated_loads();
    b_.run([&](Value value, Instruction& instruction) {
      const bool is_programs = value < subject_.kernel().values.size();
      return is_programs ? visit(value, instruction) : value;
    });
    shadows_.finish();
    private_shadows_.finish();
  }

 private:
  bool wants(Check kinds) const { return subject_.kinds & kinds; }

  Watch watch_of(const Instruction& access) const {
    const Value root = pointers_.root_of(access.operands[0]);
    if (root == kNone) return Watch::Everything;
    const Instruction& definition = subject_.kernel()[root];
    if (definition.op == Op::Parameter) return arguments_[root];
    if (definition.op == Op::Variable) return follows_values_ ? Watch::Contents : Watch::Nothing;
    const bool is_written = pointers_.usage_of(root).is_written;
    switch (subject_.module.globals[definition.immediate].space) {
      case Space::Local: return Watch::Everything;
      case Space::Constant: return is_written ? Watch::Contents : Watch::Nothing;
      default:
        return is_written || pointers_.rootless_usage().is_written ? Watch::Everything : Watch::Nothing;
    }
  }

  bool may_load_undefined(const Instruction& instruction) const {
    return follows_values_ && has_trait(instruction.op, isa::Memory) && instruction.op != Op::Store &&
           watch_of(instruction) >= Watch::Contents;
  }

  bool may_race(Value value, const Instruction& access) const {
    const Watch watch = watch_of(access);
    return wants(Check::Race) && (watch == Watch::Races || watch == Watch::Everything) &&
           (access.as<Access>().marks & Access::Internal) == 0 && !pointers_.is_between_barriers(value);
  }

  /// A load from local memory that cannot race has nothing to show once all of that memory is defined. If it
  /// runs many times between barriers, it pays to ask that once, after each.
  void find_repeated_loads() {
    const isa::Function& kernel = subject_.kernel();
    const isa::ControlFlow flow(kernel);
    const std::vector<BlockId> home = defining_blocks(kernel);
    std::set<BlockId> loops_with_barriers;
    for_each_instruction(kernel, [&](Value value, const Instruction& instruction) {
      if (instruction.op == Op::Barrier) loops_with_barriers.insert(flow.loop[home[value]]);
    });
    for_each_instruction(kernel, [&](Value value, const Instruction& load) {
      const BlockId loop = flow.loop[home[value]];
      if (load.op != Op::Load || load.as<Access>().is_volatile || !pointers_.is_between_barriers(value) ||
          loop == kNone || loops_with_barriers.contains(loop) || needed_alignment(load) != 1)
        return;
      repeated_loads_.insert(value);
      const auto [entry, is_new] = is_settled_.try_emplace(pointers_.root_of(load.operands[0]));
      if (is_new) entry->second = b_.variable({1, 1});
    });
  }

  void ask_what_is_settled() {
    for (const auto& [root, variable] : is_settled_) {
      const Instruction& definition = b_.function[root];
      const Value pointer =
          definition.op == Op::Global ? b_.emit(Op::Global, Type::Ptr, {}, definition.immediate) : root;
      b_.store(variable, b_.probe({Site::Settled}, {pointer}, Type::I8));
    }
  }

  /// The alignment that must be checked as the kernel runs: 1 if the access is certain to be aligned. That is
  /// never so for an argument's memory, since the argument itself may point anywhere.
  uint32_t needed_alignment(const Instruction& access) const {
    const Value pointer = access.operands[0];
    const uint32_t alignment = subject_.demands_of(access).alignment;
    const bool may_be_argument = access.as<Access>().space != Space::Local &&
                                 watch_of(access) != Watch::Nothing && !private_shadows_.covers(pointer);
    return !may_be_argument && pointers_.is_aligned(pointer, alignment) ? 1 : alignment;
  }

  bool is_wide_atomic(const Instruction& access) const {
    const auto& atomic = subject_.demands_of(access).atomic;
    return atomic && atomic->scope == isa::Scope::Device;
  }

  void report_use(Value value, Site::Effect effect) {
    const Shadow shadow = shadows_.of(value);
    if (!shadow.is_defined())
      b_.probe_if(shadows_.any(shadow), b_.add_site({.kind = Site::Use, .effect = effect}), {shadow.origin});
  }

  bool is_probe(const Instruction& instruction, Site::Kind kind) const {
    const Site* site = site_at(b_.sites, instruction);
    return site != nullptr && site->kind == kind;
  }

  Value visit(Value value, Instruction& instruction) {
    if (has_trait(instruction.op, isa::Memory)) return visit_access(value, instruction);
    if (is_probe(instruction, Site::Variable)) {
      forget(instruction.operands[1], instruction.as<isa::Probe>().site);
      return kNone;
    }
    if (is_probe(instruction, Site::Departure)) ask_what_is_settled();
    if (instruction.op == Op::Branch) report_use(instruction.operands[0], Site::Effect::Branch);
    if (instruction.op == Op::Host && instruction.as<isa::Service>() == isa::Service::Print) {
      for (const Value operand : instruction.operands) report_use(operand, Site::Effect::Print);
    }
    shadows_.visit(value, instruction);
    if (follows_values_) private_shadows_.visit(value, instruction);
    // An undefined value is zero, as it is when nothing is checked.
    if (instruction.op == Op::Note)
      instruction = {Op::Add, instruction.type, std::vector(2, b_.constant(instruction.type, 0))};
    return value;
  }

  void forget(Value variable, uint32_t site) {
    if (private_shadows_.covers(variable)) return private_shadows_.forget(variable, site);
    b_.probe_if(b_.constant(Type::Bool, 1), site, {variable});
  }

  Value visit_access(Value value, const Instruction& access) {
    const Demands& demands = subject_.demands_of(access);
    const Value pointer = access.operands[0];
    if (demands.forgets != 0) {
      if (b_.function[pointer].op == Op::Variable) forget(pointer, demands.forgets);
      return kNone;
    }
    report_use(pointer, Site::Effect::Address);
    const bool is_private = private_shadows_.covers(pointer);
    if (!is_private && watch_of(access) != Watch::Nothing) return observe_access(value, access);

    if (needed_alignment(access) != 1)
      b_.probe({.kind = Site::Alignment, .size = size_of(access), .alignment = demands.alignment}, {pointer});
    if (!is_private) {
      if (access.op != Op::Load && access.op != Op::Store)
        report_use(access.operands.back(), Site::Effect::Output);
    } else if (follows_values_) {
      const Type type = accessed_type(b_.function, access);
      if (access.op != Op::Store) shadows_.set(value, private_shadows_.load(pointer, type));
      if (access.op != Op::Load) private_shadows_.store(pointer, type, shadows_.of(access.operands.back()));
    }
    return value;
  }

  uint8_t size_of(const Instruction& access) const { return byte_size(accessed_type(b_.function, access)); }

  static Site::Kind kind_of(const Instruction& access) {
    if (access.op == Op::Load) return Site::Read;
    if (access.op == Op::Store) return Site::Write;
    return access.op == Op::Atomic && access.as<Access>().combine == Op::Select ? Site::Exchange
                                                                                : Site::Update;
  }

  Value observe_access(Value value, const Instruction& access) {
    const Demands& demands = subject_.demands_of(access);
    const isa::Note note = demands.atomic.value_or(isa::Note{});
    const Site site{
        .kind = kind_of(access),
        .note = note,
        .size = size_of(access),
        .is_atomic = demands.atomic.has_value(),
        .is_async = (access.as<Access>().marks & Access::Async) != 0,
        .may_race = may_race(value, access),
        .may_be_local =
            access.as<Access>().space == Space::Local || access.as<Access>().space == Space::Generic,
        .follows_contents = may_load_undefined(access),
        .synchronizes = demands.atomic && needs_order_ && (has_fences_ || note.order != isa::Note::Relaxed),
        .alignment = needed_alignment(access)};
    const Value pointer = access.operands[0];
    const uint32_t number = b_.add_site(site);

    const Value is_needed =
        repeated_loads_.contains(value)
            ? b_.with_constant(Op::Eq, b_.load(Type::I8, is_settled_[pointers_.root_of(pointer)]), 0)
            : b_.constant(Type::Bool, 1);
    const Value mask = b_.probe_if(is_needed, number, operands_to_show(value, access),
                                   site.follows_contents ? isa::integer_type(site.size) : Type::Void);
    if (site.follows_contents) shadows_.set(value, {mask, b_.i32(origin(number))});
    b_.keep(value);
    // Another thread may release between the probe and the access.
    if (site.synchronizes && access.op != Op::Store &&
        (has_fences_ || (note.order & isa::Note::Acquire) != 0))
      b_.probe({.kind = Site::Acquire, .note = note, .size = site.size}, {pointer});
    return kNone;
  }

  std::vector<Value> operands_to_show(Value value, const Instruction& access) {
    std::vector<Value> operands = {access.operands[0]};
    if (access.op == Op::Load) return operands;
    const Value data = access.operands.back();
    operands.push_back(b_.type_of(data) == Type::Ptr ? b_.reinterpret(data, Type::I64) : data);
    Shadow shadow = shadows_.of(data);
    if (access.op == Op::CompareExchange) shadow = shadows_.either(shadow, shadows_.of(access.operands[1]));
    if (shadow.is_defined()) return operands;
    operands.push_back(shadows_.bits(shadow, b_.type_of(data)));
    const Value mark = b_.select(is_merely_copied(value, access), b_.i32(kMerelyCopied), b_.i32(0));
    operands.push_back(b_.binary(Op::Or, shadow.origin, mark));
    return operands;
  }

  /// A vector or struct may be stored with padding, and with members that were never set, if some part was.
  Value is_merely_copied(Value value, const Instruction& store) {
    if (store.op != Op::Store || is_calculated(subject_.kernel(), store.operands[1]))
      return b_.constant(Type::Bool, 0);
    if ((store.as<Access>().marks & Access::Piece) != 0) return b_.constant(Type::Bool, 1);
    const Value data = store.operands[1];
    if (!subject_.was_optimised || !is_integer(b_.type_of(data))) return has_defined_part(value, store);
    // An optimiser moves a small struct as one integer.
    const Value mask = shadows_.bits(shadows_.of(data), b_.type_of(data));
    return b_.binary(Op::Or, b_.with_constant(Op::Ne, mask, ~uint64_t{0}), has_defined_part(value, store));
  }

  /// Whether any of the stores that go together with this one has a defined value.
  Value has_defined_part(Value value, const Instruction& store) {
    const auto [entry, is_new] = partly_defined_.try_emplace(subject_.demands_of(store).statement);
    if (!is_new) return entry->second;
    const std::vector<Value>& parts = stores_[entry->first];
    Value found = b_.constant(Type::Bool, 0);
    for (const Value part : parts.size() > 1 ? parts : std::vector<Value>{}) {
      // What is computed only after this store is taken to be defined.
      const Shadow shadow =
          b_.function[part].operands[1] < value ? shadows_.of(b_.function[part].operands[1]) : Shadow{};
      found = b_.binary(Op::Or, found, b_.logical_not(shadows_.any(shadow)));
    }
    return entry->second = found;
  }

  const Subject& subject_;
  const Pointers& pointers_;
  const std::vector<Watch>& arguments_;
  Prober b_;
  bool follows_values_;
  bool has_fences_;
  bool needs_order_ = false;  // Whether what atomics order could make any difference.
  Shadows shadows_;
  PrivateShadows private_shadows_;
  std::set<Value> repeated_loads_;
  std::map<Value, Value> is_settled_;  // By root, a variable.

  // Both by statement.
  std::unordered_map<uint32_t, std::vector<Value>> stores_;
  std::unordered_map<uint32_t, Value> partly_defined_;
};

}  // namespace

Instrumented instrument(const Subject& subject, const Pointers& pointers,
                        const std::vector<Watch>& arguments) {
  Instrumented output{subject.module, subject.sites};
  if (subject.kinds != Check::None) Instrumenter(subject, pointers, arguments, output).run();
  return output;
}

}  // namespace lockstep::check
