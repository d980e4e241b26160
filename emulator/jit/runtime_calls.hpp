#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "emulator/engine/checked_access.hpp"

// What generated code calls when it leaves its fast paths. It hands over as little as it can, since the code
// for that is compiled at every access: a number for each run of lanes, where that says it all.

namespace lockstep::jit {

inline constexpr unsigned kMostGrouped = 16;

/// A value given for the first lane of each run.
struct Runs {
  uint32_t run = isa::kMaxLanes;
  int64_t stride = 0;

  auto fields() { return std::tie(run, stride); }
};

/// A host call, or a group of accesses whose offsets are rest + constant + scale * extend(index + delta).
/// Only what fields() lists comes back from the cache.
struct Site {
  struct Member {
    const isa::Instruction* instruction;
    int64_t constant = 0;
    int64_t delta = 0;

    auto fields() { return std::tie(constant, delta); }
  };
  std::vector<Member> members;
  unsigned bytes = 0;
  Runs bounds, rest, index;
  isa::Type index_type = isa::Type::I32;
  bool is_signed = false;
  int64_t scale = 0;

  auto fields() { return std::tie(members, bytes, bounds, rest, index, index_type, is_signed, scale); }
};

struct Context {
  using Words = std::array<uint64_t, isa::kMaxLanes>;
  engine::LaneMask active;
  engine::Runtime* runtime;
  const Site* sites;
  unsigned width;
  bool has_results;
  alignas(64) Words base;
  Words size, rest;
  std::array<uint32_t, isa::kMaxLanes> index;
  /// For each member, the lanes' operands and then their results, packed. A swap takes two.
  alignas(64) std::array<Words, kMostGrouped> data;
};

/// A `void (Context*, uint32_t site)`: checks and carries out the accesses lane by lane.
inline constexpr const char* kAccessSymbol = "lockstep_access";

/// A `void (Context*, uint32_t site, uint64_t* words, uint32_t lanes)`. The words hold each operand for each
/// of `lanes` lanes, 1 if the call is uniform; the results replace the first.
inline constexpr const char* kServeSymbol = "lockstep_serve";

/// A `void (Context*, uint32_t site, uint32_t uniform)`. Context::data has a row for each operand, which is
/// one word if its bit in `uniform` is set. The results go to Context::base; `has_results` says if there are
/// any.
inline constexpr const char* kObserveSymbol = "lockstep_observe";

/// These three, and the library functions that LLVM may call.
std::vector<std::pair<const char*, uint64_t>> runtime_symbols();

}  // namespace lockstep::jit
