#include "emulator/jit/segments.hpp"

#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

#include <algorithm>
#include <numeric>

namespace lockstep::jit {
namespace {

using isa::BlockId;

// In the units of weight().
constexpr size_t kLongestWhole = 4000;
constexpr size_t kLongestSegment = 1500;
constexpr size_t kShortestSegment = 200;

/// Roughly how many LLVM instructions a block becomes.
size_t weight(const isa::Function& function, BlockId block) {
  constexpr size_t kOfBranching = 8;
  size_t total = kOfBranching;
  for (const isa::Value value : function.blocks[block])
    total += has_trait(function[value].op, isa::Memory) ? kOfBranching : 1;
  return total;
}

/// Where the longest segment from `first` ends; `first` itself if none is worth a call.
BlockId longest_from(BlockId first, const isa::ControlFlow& flow, std::span<const size_t> weights) {
  BlockId end = first;
  BlockId last_needed = first;
  size_t total = 0;
  if (flow.is_header(first)) return end;
  for (BlockId block = first; block < weights.size(); ++block) {
    total += weights[block];
    if (total > kLongestSegment && block != first) break;
    if (block != first && flow.predecessors[block].front() < first) break;
    if (const BlockId loop = flow.loop[block]; loop < first && flow.latch[loop] == block) break;
    if (flow.is_header(block)) last_needed = std::max(last_needed, flow.latch[block]);
    if (block >= last_needed && total >= kShortestSegment) end = block + 1;
  }
  return end;
}

/// By range.
std::vector<std::vector<llvm::AllocaInst*>> own_slots(llvm::Function& function,
                                                      std::span<const BlockRange> ranges) {
  // Counts from 1, so that the other blocks give 0.
  llvm::DenseMap<const llvm::BasicBlock*, size_t> number;
  for (size_t index = 0; index < ranges.size(); ++index) {
    for (const llvm::BasicBlock& block : ranges[index]) number[&block] = index + 1;
  }
  const auto home = [&](const llvm::User* user) {
    return number.lookup(llvm::cast<llvm::Instruction>(user)->getParent());
  };
  std::vector<std::vector<llvm::AllocaInst*>> slots(ranges.size());
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (slot == nullptr || slot->use_empty()) continue;
    const size_t owner = home(slot->user_back());
    if (owner != 0 &&
        llvm::all_of(slot->users(), [&](const llvm::User* user) { return home(user) == owner; }))
      slots[owner - 1].push_back(slot);
  }
  return slots;
}

}  // namespace

std::vector<Segment> find_segments(const isa::Function& function, const isa::ControlFlow& flow) {
  std::vector<size_t> weights(function.blocks.size());
  for (BlockId block = 0; block < weights.size(); ++block) weights[block] = weight(function, block);
  std::vector<Segment> segments;
  if (std::reduce(weights.begin(), weights.end()) <= kLongestWhole) return segments;
  for (BlockId first = 0; first < weights.size();) {
    const BlockId end = longest_from(first, flow, weights);
    if (end != first) segments.push_back({first, end});
    first = std::max(end, first + 1);
  }
  return segments;
}

void outline(llvm::Function& function, std::span<const BlockRange> ranges) {
  if (ranges.empty()) return;
  const std::vector<std::vector<llvm::AllocaInst*>> slots = own_slots(function, ranges);
  std::vector<std::vector<llvm::BasicBlock*>> regions;
  for (size_t index = 0; index < ranges.size(); ++index) {
    regions.emplace_back();
    for (llvm::BasicBlock& block : ranges[index]) regions.back().push_back(&block);
    for (llvm::AllocaInst* slot : slots[index]) slot->moveBefore(regions.back().front()->begin());
  }
  // It serves to find slots to take along, which has been done.
  const std::unique_ptr<llvm::Function> empty(
      llvm::Function::Create(function.getFunctionType(), llvm::Function::InternalLinkage));
  const llvm::CodeExtractorAnalysisCache no_slots(*empty);
  for (size_t index = 0; index < ranges.size(); ++index) {
    llvm::CodeExtractor extractor(regions[index], nullptr, false, nullptr, nullptr, nullptr, false,
                                  /*AllowAlloca=*/true);
    llvm::Function* made = extractor.extractCodeRegion(no_slots);
    for (llvm::AllocaInst* slot : slots[index])
      slot->moveBefore((made != nullptr ? *made : function).getEntryBlock().begin());
  }
}

}  // namespace lockstep::jit
