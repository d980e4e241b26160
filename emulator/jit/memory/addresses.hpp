#pragma once

#include <map>
#include <optional>
#include <vector>

#include "emulator/jit/runtime_calls.hpp"
#include "isa/analysis/shapes.hpp"

// How the lanes' addresses lie to one another, which decides the instructions for an access.

namespace lockstep::jit {

/// An offset as rest + constant + scale * extend(index + delta), less its constant and delta.
struct Pattern {
  isa::Value base;
  isa::Value size;
  std::map<isa::Value, int64_t> rest;  ///< A sum of i64 values, each with its factor.
  /// Narrower than 64 bits, or kNone. It may wrap between lanes, so its shape does not carry over unchecked.
  isa::Value index = isa::kNone;
  bool is_signed = false;
  int64_t scale = 0;
  bool operator==(const Pattern&) const = default;
};

/// A number that the index is below, and is not negative, going by how it was made; or else UINT64_MAX.
uint64_t index_limit(const isa::Function& function, const Pattern& pattern);

/// Reads or writes of one size at small fixed distances, such as the components of a vector, done as one.
struct AccessGroup {
  struct Member {
    isa::Value value;
    int64_t constant;
    int64_t delta;
    int64_t displacement;  ///< constant + scale * delta
  };
  Pattern pattern;
  std::vector<Member> members;  ///< In program order.
  unsigned bytes;
  bool has_one_bound;  ///< All lanes point into the same allocation.
  Runs rest;           ///< Of the sum.
  Runs whole;          ///< Of the offset, provided that the index does not wrap.
  /// If `whole` says nothing: what the index will probably turn out to be, which a test can confirm.
  std::optional<Runs> likely_index;

  int64_t lowest() const;
  /// From the lowest member's first byte to the highest one's last.
  int64_t extent() const;
};

class AddressAnalysis {
 public:
  AddressAnalysis(const isa::Function& function, const isa::Shapes& shapes)
      : function_(function), shapes_(shapes) {}

  /// By the instruction at which each is to be done: the first of some reads, or the last of some writes.
  std::map<isa::Value, AccessGroup> group_accesses(isa::BlockId block);

 private:
  AccessGroup describe(isa::Value access);
  void add_terms(isa::Value value, uint64_t factor, std::map<isa::Value, int64_t>& terms, uint64_t& constant,
                 unsigned depth) const;
  Runs runs_of(isa::Value value) const;
  std::optional<Runs> guess(isa::Value value);
  std::optional<Runs> guess_anew(isa::Value value);

  const isa::Function& function_;
  const isa::Shapes& shapes_;
  std::map<isa::Value, std::optional<Runs>> guesses_;
  unsigned guess_depth_ = 0;
};

}  // namespace lockstep::jit
