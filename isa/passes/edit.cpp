#include "isa/passes/edit.hpp"

#include <algorithm>

namespace lockstep::isa {
namespace {

template <class Keep>
void filter_incoming(Instruction& phi, Keep keep) {
  size_t kept = 0;
  for (size_t index = 0; index < phi.blocks.size(); ++index) {
    if (!keep(phi.blocks[index])) continue;
    phi.blocks[kept] = phi.blocks[index];
    phi.operands[kept++] = phi.operands[index];
  }
  phi.blocks.resize(kept);
  phi.operands.resize(kept);
}

}  // namespace

void reorder_blocks(Function& function, std::span<const BlockId> order) {
  std::vector<BlockId> position(function.blocks.size(), kNone);
  std::vector<Block> blocks;
  for (const BlockId block : order) {
    position[block] = blocks.size();
    blocks.push_back(std::move(function.blocks[block]));
  }
  function.blocks = std::move(blocks);
  for_each_instruction(function, [&](Value, Instruction& instruction) {
    if (instruction.op == Op::Phi) {
      filter_incoming(instruction, [&](BlockId from) { return position[from] != kNone; });
    }
    for (BlockId& block : instruction.blocks) block = position[block];
  });
}

void remove_unreachable_blocks(Function& function) {
  std::vector<bool> reached(function.blocks.size());
  reached[0] = true;
  std::vector<BlockId> order;
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    if (!reached[block]) continue;
    order.push_back(block);
    for (const BlockId target : function.terminator(block).blocks) reached[target] = true;
  }
  for (const BlockId block : order) {
    for (const Value phi : phis_of(function, block)) {
      filter_incoming(function[phi], [&](BlockId from) {
        return reached[from] && std::ranges::count(function.terminator(from).blocks, block) != 0;
      });
    }
  }
  if (order.size() != function.blocks.size()) reorder_blocks(function, order);
}

void Replacements::set(Value old_value, Value new_value) {
  if (table_.size() <= old_value) table_.resize(old_value + 1, kNone);
  table_[old_value] = new_value;
}

Value Replacements::operator()(Value value) {
  Value last = value;
  while (last < table_.size() && table_[last] != kNone) last = table_[last];
  while (value != last) value = std::exchange(table_[value], last);
  return last;
}

void Replacements::apply(Instruction& instruction) {
  for (Value& operand : instruction.operands) operand = (*this)(operand);
}

void Replacements::apply(Function& function) {
  for_each_instruction(function, [&](Value, Instruction& instruction) { apply(instruction); });
}

void Rewriter::run(const std::function<Value(Value, Instruction&)>& rule) {
  const size_t count = function.blocks.size();
  std::vector<BlockId> last_part(count);
  std::vector<Value> phis;
  order_.clear();
  // The variables must stay in the entry block if it is split.
  std::ranges::stable_partition(function.blocks[0],
                                [&](Value value) { return function[value].op == Op::Variable; });
  for (visiting = 0; visiting < count; ++visiting) {
    block = visiting;
    order_.push_back(block);
    for (const Value value : std::exchange(function.blocks[block], {})) {
      Instruction& instruction = function[value];
      replacements.apply(instruction);
      location = instruction.location;
      const Value result = rule(value, instruction);
      if (result == value) {
        function.blocks[block].push_back(value);
        if (instruction.op == Op::Phi) phis.push_back(value);
      } else if (result != kNone) {
        replacements.set(value, result);
      }
    }
    last_part[visiting] = block;
  }
  replacements.apply(function);
  if (order_.size() == count) return;
  for (const Value phi : phis) {
    for (BlockId& from : function[phi].blocks) from = last_part[from];
  }
  reorder_blocks(function, order_);
}

BlockId Rewriter::new_block() {
  order_.push_back(function.add_block());
  return order_.back();
}

void Rewriter::when(Value condition, const std::function<void()>& body) {
  const BlockId before = block;
  const BlockId taken = block = new_block();
  body();
  const BlockId after = new_block();
  jump(after);
  block = before;
  branch(condition, taken, after);
  block = after;
}

std::vector<Value> Rewriter::when(Value condition, const std::function<std::vector<Value>()>& body,
                                  std::span<const Value> otherwise) {
  std::vector<BlockId> sources = {block};
  std::vector<Value> values;
  when(condition, [&] {
    values = body();
    sources.push_back(block);
  });
  for (size_t index = 0; index < values.size(); ++index) {
    values[index] = emit(Op::Phi, type_of(values[index]), {otherwise[index], values[index]});
    function[values[index]].blocks = sources;
  }
  return values;
}

void Cloner::clone(std::span<const std::pair<BlockId, BlockId>> pairs) {
  for (const auto& [original, copy] : pairs) {
    for (const Value value : source_.blocks[original]) {
      values[value] = target_.add(source_[value]);
      target_.blocks[copy].push_back(values[value]);
    }
  }
  const std::unordered_map<BlockId, BlockId> blocks(pairs.begin(), pairs.end());
  for (const auto& [original, copy] : pairs) {
    for (const Value value : source_.blocks[original]) {
      Instruction& instruction = target_[values[value]];
      for (Value& operand : instruction.operands) operand = (*this)(operand);
      for (BlockId& block : instruction.blocks) {
        if (const auto found = blocks.find(block); found != blocks.end()) block = found->second;
      }
    }
  }
}

void Cloner::clone_body() {
  std::vector<std::pair<BlockId, BlockId>> pairs;
  pairs.reserve(source_.blocks.size());
  for (BlockId block = 0; block < source_.blocks.size(); ++block) pairs.emplace_back(block, block);
  target_.blocks.resize(pairs.size());
  clone(pairs);
}

Value Cloner::operator()(Value original) {
  if (const auto found = values.find(original); found != values.end()) return found->second;
  const Instruction& instruction = source_[original];
  return instruction.op == Op::Constant ? target_.constant(instruction.type, instruction.immediate)
                                        : original;
}

}  // namespace lockstep::isa
