#pragma once

#include <bitset>
#include <span>

#include "tests/random_kernels/syntax.hpp"

namespace lockstep::random_kernels {

inline constexpr size_t kLargestGroup = 256;

/// The model has a lane for each work-item of a work-group.
using Lanes = std::bitset<kLargestGroup>;
/// By lane.
using Values = std::vector<uint64_t>;

/// The part of the model that has no control flow: a work-group's ids, memory and subgroups.
class WorkGroup {
 public:
  WorkGroup(const Kernel& kernel, unsigned subgroup_size, Size2 id, Output& output);

  unsigned lane_count() const { return count_; }

  /// What an expression gives in one of the `lanes` that have evaluated its operands together.
  uint64_t in_lane(const Expression& e, const std::vector<Values>& operands, const Lanes& lanes,
                   unsigned lane);

  /// A pointer is the number of an Array. Out of bounds, these note that in the output and do nothing.
  uint64_t load(Type type, uint64_t pointer, uint64_t index, unsigned lane);
  void store(Type type, uint64_t pointer, uint64_t index, unsigned lane, uint64_t number);

 private:
  unsigned local_id(unsigned lane, size_t axis) const;
  /// The global id, less the offset.
  unsigned position(unsigned lane, size_t axis) const;
  unsigned item(unsigned lane) const;
  std::span<uint32_t> elements(Array array, unsigned lane);
  /// Empty if it is out of bounds.
  std::span<std::byte> locate(Type type, uint64_t pointer, uint64_t index, unsigned lane);
  uint64_t over_subgroup(const Expression& e, const std::vector<Values>& operands, const Lanes& lanes,
                         unsigned lane) const;

  const Kernel& kernel_;
  unsigned subgroup_size_;
  Size2 id_;
  Size2 size_{};
  unsigned count_;
  Output& output_;
  std::array<uint32_t, kSlots> table_ = kTable;
  std::vector<uint32_t> input_, tile_, scratch_, private_;
};

}  // namespace lockstep::random_kernels
