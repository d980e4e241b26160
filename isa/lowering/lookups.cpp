#include "isa/lowering/steps.hpp"
#include "isa/passes/edit.hpp"

namespace lockstep::isa {
namespace {

// Each argument that is tried adds a comparison and two selects to each lookup.
constexpr size_t kMostTried = 8;
constexpr size_t kMostLookups = 64;

bool is_service(const Instruction& instruction, Service service) {
  return instruction.op == Op::Host && instruction.as<Service>() == service;
}

using Bounds = std::vector<Value>;  // A base and a size.

Bounds prefer_if_inside(Builder& b, Value address, const Bounds& candidate, const Bounds& otherwise) {
  const Value is_inside = b.binary(Op::ULt, b.binary(Op::Sub, address, candidate[0]), candidate[1]);
  return {b.select(is_inside, candidate[0], otherwise[0]), b.select(is_inside, candidate[1], otherwise[1])};
}

/// What one lookup in the code found last, on this worker.
class Memo {
 public:
  Memo(Builder& b, const Lowering& lowering, size_t lookup)
      : b_(b),
        lowering_(lowering),
        word_(control::FoundAllocations + 2 * lookup % (control::Words - control::FoundAllocations)) {}

  Bounds read() const { return {read_control(b_, word_), read_control(b_, word_ + 1)}; }

  /// A private variable is left out, since only its own work-item may find it.
  void write(const Bounds& found) const {
    const Value place = b_.binary(Op::Sub, found[0], lowering_.input(b_, input::PrivateMemory));
    const Value is_private = b_.binary(Op::ULt, place, lowering_.input(b_, input::PrivateBytes));
    write_control(b_, word_, found[0]);
    write_control(b_, word_ + 1, b_.select(is_private, b_.i64(0), found[1]));
  }

 private:
  Builder& b_;
  const Lowering& lowering_;
  uint32_t word_;
};

}  // namespace

void try_arguments_first(Function& function, const Lowering& lowering) {
  if (lowering.target.reaches_system_memory) return;  // An argument's bounds might hold every address.
  std::vector<uint32_t> words;
  const std::vector<Type>& parameters = lowering.kernel.module.functions[0].parameters;
  for (uint32_t index = 0; index < parameters.size() && words.size() < kMostTried; ++index) {
    if (parameters[index] == Type::Ptr && !lowering.kernel.is_local_argument[index])
      words.push_back(input::argument(index));
  }
  size_t lookups = 0;
  for_each_instruction(function, [&](Value, const Instruction& instruction) {
    lookups += is_service(instruction, Service::AllocationBase) ? 1 : 0;
  });
  if (lookups == 0 || lookups > kMostLookups) return;

  Rewriter b(function);
  std::unordered_map<Value, Value> size_by_base;
  b.run([&](Value value, Instruction& instruction) {
    if (is_service(instruction, Service::AllocationSize) && size_by_base.contains(instruction.operands[0])) {
      return size_by_base[instruction.operands[0]];
    }
    if (!is_service(instruction, Service::AllocationBase)) return value;
    const Value address = instruction.operands[0];
    const Memo memo(b, lowering, size_by_base.size());
    Bounds known = prefer_if_inside(b, address, memo.read(), {b.i64(0), b.i64(0)});
    for (size_t index = words.size(); index-- > 0;) {
      const Bounds argument = {lowering.input(b, words[index]), lowering.input(b, words[index] + 1)};
      known = prefer_if_inside(b, address, argument, known);
    }
    const Value is_unknown = b.with_constant(Op::Eq, known[0], 0);
    const Bounds bounds = b.when(
        b.binary(Op::And, is_unknown, b.with_constant(Op::Ne, address, 0)),
        [&] {
          const Value base = b.emit(Op::Host, Type::I64, {address}, encode(Service::AllocationBase));
          Bounds found = {base, b.emit(Op::Host, Type::I64, {base}, encode(Service::AllocationSize))};
          memo.write(found);
          return found;
        },
        known);
    size_by_base[bounds[0]] = bounds[1];
    return bounds[0];
  });
}

}  // namespace lockstep::isa
