#pragma once

#include <map>
#include <set>

#include "emulator/check/instrument/subject.hpp"

namespace lockstep::check {

/// What can be told, before any launch, about the memory that a kernel's pointers lead to. The *root* of a
/// pointer is the parameter, variable or global from which it is certainly derived.
class Pointers {
 public:
  /// How a root is accessed through the pointers that are known to be its own.
  struct Usage {
    bool is_written = false;
    bool is_only_atomic = true;  ///< Of the widest scope, so that its accesses cannot race with each other.
    bool has_atomics = false;
    bool has_ordered_atomics = false;
    bool is_copied_async = false;
    bool escapes = false;  ///< Pointers with no root may lead to it.
    uint32_t alignment = 1;
  };

  explicit Pointers(const Subject& subject);

  /// kNone if there is none.
  isa::Value root_of(isa::Value pointer) const {
    return roots_[pointer] == kSeveral ? isa::kNone : roots_[pointer];
  }
  Usage usage_of(isa::Value root) const { return usage_.contains(root) ? usage_.at(root) : Usage{}; }
  /// How global memory is accessed through pointers with no root.
  const Usage& rootless_usage() const { return rootless_; }
  /// Whether the pointer's distance from its root is always a multiple of this.
  bool is_aligned(isa::Value pointer, uint32_t alignment) const;
  /// Whether an access is to local memory which, between the barriers before and after it, is only read or
  /// only used by atomics.
  bool is_between_barriers(isa::Value access) const { return between_barriers_.contains(access); }

 private:
  static constexpr isa::Value kSeveral = isa::kNone - 1;

  bool trace(isa::Value value);
  void note_uses(const Subject& subject, const isa::Instruction& instruction);
  void find_accesses_between_barriers(const Subject& subject);

  const isa::Function& kernel_;
  std::vector<isa::Value> roots_;           // kNone for a null or undefined pointer.
  std::vector<uint8_t> zero_bits_;          // The low bits known to be zero.
  std::map<uint64_t, isa::Value> globals_;  // The value that stands as the root for each.
  std::map<isa::Value, Usage> usage_;
  Usage rootless_;
  std::set<isa::Value> between_barriers_;
};

}  // namespace lockstep::check
