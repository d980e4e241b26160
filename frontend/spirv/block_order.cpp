#include "frontend/spirv/block_order.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

namespace lockstep::frontend::spirv {
namespace {

constexpr std::string_view kLoopBegin = "__lockstep_loop_begin";
constexpr std::string_view kLoopEnd = "__lockstep_loop_end";

const std::string& callee_name(const Unit& unit, const Instruction& call) {
  return unit.object.module.functions[unit.function_index(call[0])].name;
}

const Instruction* merge_instruction(const Block& block) {
  const Instruction& candidate = block.instructions[block.instructions.size() - 2];
  return candidate.op == OpLoopMerge || candidate.op == OpSelectionMerge ? &candidate : nullptr;
}

/// The merge block and, for a loop, the continue target.
Words declared_blocks(const Instruction& merge) { return merge.first(merge.op == OpLoopMerge ? 2 : 1); }

/// LLVM's translator writes an OpLoopMerge to carry an unroll hint, in code that has no structure. So merges
/// count only if every choice is the head of a construct, or else a break, a continue or a back edge.
bool is_structured(const Function& function) {
  std::unordered_set<uint32_t> ways_out;
  for (const Block& block : function.blocks) {
    const Instruction* merge = merge_instruction(block);
    if (merge == nullptr) continue;
    for (const Id label : declared_blocks(*merge)) {
      if (!function.block_index.contains(label)) return false;
      ways_out.insert(function.block(label));
    }
  }
  return !ways_out.empty() && std::ranges::all_of(function.blocks, [&](const Block& block) {
    return block.successors.size() < 2 || merge_instruction(block) != nullptr ||
           std::ranges::any_of(block.successors, [&](uint32_t next) { return ways_out.contains(next); });
  });
}

/// Each construct's blocks, then its continue target, then its merge block, whatever order the module has.
BlockOrder order_by_structure(const Function& function) {
  std::vector<Block> blocks = function.blocks;
  for (Block& block : blocks) {
    const Instruction* merge = merge_instruction(block);
    if (merge == nullptr) continue;
    if (merge->op == OpLoopMerge) block.successors.push_back(function.block((*merge)[1]));
    block.successors.push_back(function.block((*merge)[0]));
  }
  BlockOrder order{.rank = std::vector<uint32_t>(blocks.size())};
  uint32_t next = 0;
  for (const uint32_t index : reverse_postorder(blocks)) order.rank[index] = next++;
  for (uint32_t index = 0; index < blocks.size(); ++index) {
    const Instruction* merge = merge_instruction(blocks[index]);
    if (merge == nullptr || merge->op != OpLoopMerge) continue;
    order.loop_ends[index] = std::max(order.rank[function.block((*merge)[0])], 1U) - 1;
  }
  return order;
}

std::map<uint32_t, uint32_t> find_marked_loops(const Unit& unit, const Function& function) {
  std::map<Id, uint32_t> headers;  // By the constant that numbers the loop.
  std::map<Id, uint32_t> ends;
  for (uint32_t index = 0; index < function.blocks.size(); ++index) {
    for (const Instruction& instruction : function.blocks[index].instructions) {
      if (instruction.op != OpFunctionCall || !is_loop_marker(unit, instruction)) continue;
      (callee_name(unit, instruction) == kLoopBegin ? headers : ends)[instruction[1]] = index;
    }
  }
  std::map<uint32_t, uint32_t> loops;
  for (const auto& [loop, header] : headers) loops[header] = std::max({loops[header], header, ends[loop]});
  return loops;
}

}  // namespace

bool is_loop_marker(const Unit& unit, const Instruction& call) {
  return callee_name(unit, call) == kLoopBegin || callee_name(unit, call) == kLoopEnd;
}

BlockOrder find_block_order(const Unit& unit, const Function& function) {
  BlockOrder order{std::vector<uint32_t>(function.blocks.size()), find_marked_loops(unit, function)};
  if (unit.module.is_shader || (order.loop_ends.empty() && is_structured(function)))
    return order_by_structure(function);
  std::iota(order.rank.begin(), order.rank.end(), 0);
  // A phi in a header shows that an optimiser has been at work. It leaves the code that follows a loop among
  // the loop's own blocks, so such a loop is taken to be its cycle and no more.
  for (uint32_t index = 0; index < function.blocks.size(); ++index) {
    if (function.blocks[index].instructions[1].op == OpPhi) order.loop_ends.try_emplace(index, index);
  }
  return order;
}

}  // namespace lockstep::frontend::spirv
