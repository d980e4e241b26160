#include "emulator/check/instrument/waits.hpp"

#include <set>
#include <utility>

#include "emulator/check/instrument/probes.hpp"
#include "isa/lowering/steps.hpp"

namespace lockstep::check {
namespace {

/// What the loop's branches depend on, of what it reads and what it carries from trip to trip.
std::set<Value> find_state(const isa::Function& kernel, const isa::ControlFlow& flow, BlockId header) {
  std::set<Value> state;
  const std::vector<BlockId> home = defining_blocks(kernel);
  std::vector<Value> pending;
  for (BlockId block = header; block <= flow.latch[header]; ++block)
    pending.push_back(kernel.blocks[block].back());
  for (std::set<Value> seen; !pending.empty();) {
    const Value value = pending.back();
    pending.pop_back();
    if (home[value] == kNone || !flow.in_loop(header, home[value]) || !seen.insert(value).second) continue;
    const Instruction& instruction = kernel[value];
    if (has_trait(instruction.op, isa::Memory) || (instruction.op == Op::Phi && home[value] == header))
      state.insert(value);
    pending.insert(pending.end(), instruction.operands.begin(), instruction.operands.end());
  }
  return state;
}

}  // namespace

void watch_polling_loops(Instrumented& kernel) {
  isa::Function& function = kernel.module.functions[0];
  const isa::ControlFlow flow(function);
  std::set<Value> state;
  std::map<BlockId, isa::Location> latches;  // With the place of the read that the loop is waiting on.
  const std::vector<BlockId> headers = isa::find_polling_loops(kernel.module)[0];
  for (const BlockId header : headers) {
    std::set<Value> own = find_state(function, flow, header);
    isa::Location& location = latches[flow.latch[header]] = function.terminator(flow.latch[header]).location;
    for (const Value value : own) {
      if (has_trait(function[value].op, isa::Memory) && function[value].as<Access>().is_volatile)
        location = function[value].location;
    }
    state.merge(own);
  }

  Prober b(function, kernel.sites);
  std::vector<Value> unshown;
  b.run([&](Value value, Instruction& instruction) {
    if (instruction.op != Op::Phi) {
      for (const Value each : std::exchange(unshown, {})) b.probe({Site::Watch}, {each});
    }
    if (state.contains(value)) unshown.push_back(value);
    if (!has_trait(instruction.op, isa::Terminator) || !latches.contains(b.visiting)) return value;
    b.location = latches[b.visiting];
    const Value gives_up = b.with_constant(Op::Ne, b.probe({Site::Trip}, {}, Type::I32), 0);
    const BlockId stop = b.new_block();
    const BlockId go_on = b.new_block();
    b.branch(gives_up, stop, go_on);
    isa::Builder(function, stop).emit(Op::Return, Type::Void);
    b.block = go_on;
    return value;
  });
}

}  // namespace lockstep::check
