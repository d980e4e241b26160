#include "isa/lowering/steps.hpp"
#include "isa/passes/edit.hpp"

namespace lockstep::isa {
namespace {

Value is_time_up(Builder& b) {
  const Value flag = b.emit(Op::Input, Type::I64, {}, input::StopFlag);
  const Access access{.space = Space::Private, .is_volatile = true, .proved = true};
  return b.with_constant(Op::Ne, b.emit(Op::Read, Type::I32, {flag, b.i64(4), b.i64(0)}, encode(access)), 0);
}

/// The first loop to be left is the one that was running.
void note_stop(Builder& b, Location loop) {
  const Value earlier = read_control(b, control::StoppedAt);
  const Value here = b.i64(encode(StopPlace{loop.line, loop.column, loop.file}));
  write_control(b, control::StoppedAt, b.select(b.with_constant(Op::Eq, earlier, 0), here, earlier));
}

void return_zeros(Builder& b) {
  std::vector<Value> zeros;
  zeros.reserve(b.function.results.size());
  for (const Type type : b.function.results) zeros.push_back(b.constant(type, 0));
  b.emit(Op::Return, Type::Void, std::move(zeros));
}

/// The jump back may have no line of its own.
Location locate_loop(const Function& function, BlockId header, BlockId latch) {
  if (function.terminator(latch).location.line != 0) return function.terminator(latch).location;
  for (BlockId block = header; block <= latch; ++block) {
    for (const Value value : function.blocks[block]) {
      if (function[value].location.line != 0) return function[value].location;
    }
  }
  return {};
}

}  // namespace

void insert_stops(Function& function) {
  const ControlFlow flow(function);
  std::unordered_map<Value, Location> back_jumps;
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    if (flow.is_header(block))
      back_jumps[function.blocks[flow.latch[block]].back()] = locate_loop(function, block, flow.latch[block]);
  }
  Rewriter b(function);
  b.run([&](Value value, Instruction&) {
    if (!back_jumps.contains(value)) return value;
    const BlockId leave = b.new_block();
    const BlockId stay = b.new_block();
    b.branch(is_time_up(b), leave, stay);
    b.block = leave;
    note_stop(b, back_jumps[value]);
    return_zeros(b);
    b.block = stay;
    return value;
  });
}

}  // namespace lockstep::isa
