#include "isa/passes/demote.hpp"

#include <algorithm>
#include <utility>

#include "isa/analysis/control_flow.hpp"
#include "isa/analysis/instructions.hpp"

namespace lockstep::isa {
namespace {

class Demoter {
 public:
  Demoter(Function& function, const std::vector<bool>& chosen) : function_(function), chosen_(chosen) {}

  std::unordered_map<Value, Value> demote(std::span<const Value> also) {
    for (BlockId block = 0; block < function_.blocks.size(); ++block) {
      if (chosen_[block]) demote_phis(block);
    }
    home_ = defining_blocks(function_);
    for (const Value value : also) variable_of(value);
    for (BlockId block = 0; block < function_.blocks.size(); ++block) load_operands(block);
    for (Block& block : function_.blocks) store_results(block);
    function_.blocks[0].insert(function_.blocks[0].begin(), made_.begin(), made_.end());
    return std::move(variables_);
  }

 private:
  Value make_variable(Type type) {
    const uint32_t size = byte_size(type);
    return made_.emplace_back(
        function_.add({.op = Op::Variable, .type = Type::Ptr, .immediate = encode(Extent{size, size})}));
  }

  Value variable_of(Value value) {
    const auto [entry, is_new] = variables_.try_emplace(value);
    if (is_new) entry->second = make_variable(function_[value].type);
    return entry->second;
  }

  static Instruction load(Type type, Value variable) {
    return {Op::Load, type, {variable}, encode(Access{})};
  }

  Value add_store(Value variable, Value value) {
    return function_.add({Op::Store, Type::Void, {variable, value}, encode(Access{})});
  }

  /// A phi becomes a load, in place, of what its predecessors store.
  void demote_phis(BlockId block) {
    const auto phis = phis_of(function_, block);
    for (const Value phi : Block(phis.begin(), phis.end())) {
      const Type type = function_[phi].type;
      const Value variable = make_variable(type);
      const Instruction old = std::exchange(function_[phi], load(type, variable));
      for (size_t index = 0; index < old.blocks.size(); ++index) {
        Block& from = function_.blocks[old.blocks[index]];
        from.insert(from.end() - 1, add_store(variable, old.operands[index]));
      }
    }
  }

  /// Makes a block load what it uses from the other chosen blocks. A phi's operand counts as used at the end
  /// of the block that it comes from.
  void load_operands(BlockId block) {
    Block code;
    const auto reload = [&](Value& operand) {
      const BlockId home = operand < home_.size() ? home_[operand] : kNone;
      if (home == kNone || home == block || !chosen_[home]) return;
      operand = code.emplace_back(function_.add(load(function_[operand].type, variable_of(operand))));
    };
    for (const Value value : std::span(function_.blocks[block]).subspan(phis_of(function_, block).size())) {
      std::ranges::for_each(function_[value].operands, reload);
      for (const BlockId target : function_[value].blocks) {
        for (const Value value_there : phis_of(function_, target)) {
          Instruction& phi = function_[value_there];
          reload(phi.operands[std::ranges::find(phi.blocks, block) - phi.blocks.begin()]);
        }
      }
      code.push_back(value);
    }
    function_.blocks[block].resize(phis_of(function_, block).size());
    function_.blocks[block].insert(function_.blocks[block].end(), code.begin(), code.end());
  }

  void store_results(Block& block) {
    Block stores;
    for (const Value value : block) {
      if (const auto found = variables_.find(value); found != variables_.end())
        stores.push_back(add_store(found->second, value));
    }
    block.insert(block.end() - 1, stores.begin(), stores.end());
  }

  Function& function_;
  const std::vector<bool>& chosen_;
  std::vector<BlockId> home_;
  std::vector<Value> made_;
  std::unordered_map<Value, Value> variables_;
};

}  // namespace

std::unordered_map<Value, Value> demote_to_variables(Function& function, const std::vector<bool>& chosen,
                                                     std::span<const Value> also) {
  return Demoter(function, chosen).demote(also);
}

}  // namespace lockstep::isa
