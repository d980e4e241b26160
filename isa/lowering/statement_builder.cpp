#include "isa/lowering/statement_builder.hpp"

#include "isa/passes/edit.hpp"

namespace lockstep::isa {

void StatementBuilder::enter(BlockId next) { order_.push_back(block = next); }

BlockId StatementBuilder::fork(Value condition) {
  const BlockId taken = function.add_block();
  const BlockId skipped = function.add_block();
  branch(condition, taken, skipped);
  enter(taken);
  return skipped;
}

void StatementBuilder::when(Value condition, const Body& body) {
  const BlockId after = fork(condition);
  body();
  jump(after);
  enter(after);
}

void StatementBuilder::when(Value condition, const Body& body, const Body& otherwise) {
  const BlockId after = function.add_block();
  const BlockId other = fork(condition);
  body();
  jump(after);
  enter(other);
  otherwise();
  jump(after);
  enter(after);
}

void StatementBuilder::return_when(Value condition) {
  const BlockId after = fork(condition);
  emit(Op::Return, Type::Void);
  enter(after);
}

void StatementBuilder::repeat(const std::function<Value()>& condition, const Body& body) {
  const BlockId header = function.add_block();
  jump(header);
  enter(header);
  const BlockId after = fork(condition());
  body();
  jump(header);
  enter(after);
}

void StatementBuilder::finish() {
  emit(Op::Return, Type::Void);
  reorder_blocks(function, order_);
  remove_unreachable_blocks(function);
}

}  // namespace lockstep::isa
