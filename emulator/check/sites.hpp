#pragma once

#include <algorithm>
#include <vector>

#include "isa/module.hpp"

// What instrumented code and the checker that it calls agree on.

namespace lockstep::check {

/// What an Op::Observe means. A *mask* has a bit set for each undefined bit of a value, and an *origin* says
/// why: see origin().
struct Site {
  enum Kind : uint8_t {
    Read,       ///< (pointer) -> mask
    Write,      ///< (pointer, value [, mask, origin])
    Exchange,   ///< As a write, but atomic, -> the old mask
    Update,     ///< The same, where the new value depends on the old.
    Acquire,    ///< (pointer) After an atomic that may have read what another has released.
    Alignment,  ///< (pointer) For an access that is not otherwise observed.
    Settled,    ///< (pointer) -> whether all of that local memory is defined.
    Variable,   ///< (pointer) It loses its contents. Also an origin.
    Shuffle,    ///< Only an origin.
    Use,        ///< (origin) An undefined value has an effect.
    Fence,
    Arrival,    ///< (a hash of the trips that the loops around have made) At a work-group barrier.
    Departure,  ///< From one.
    // These have the operands of their notes.
    SubgroupBarrier,
    Converged,
    BroadcastId,
    Cluster,
    Copy,   ///< (target, source, count, stride, event) -> event
    Wait,   ///< (event), or () for all.
    Watch,  ///< (value) One that decides what a polling loop does.
    Trip,   ///< -> whether to give up. At the end of such a loop.
  };
  enum class Effect : uint8_t { Branch, Address, Output, Print };

  Kind kind;
  isa::Location location;
  isa::Note note{};
  Effect effect{};

  // For an access.
  uint8_t size = 0;
  bool is_atomic = false;  ///< With the note's order and scope.
  bool is_async = false;   ///< Made by the copy that its subgroup has last started.
  bool may_race = false;   ///< Not known to be free of races.
  bool may_be_local = false;
  bool follows_contents = false;  ///< Gives the mask of what it reads.
  bool synchronizes = false;      ///< May acquire or release, by itself or with a fence.
  uint32_t alignment = 1;
};

class Sites {
 public:
  uint32_t add(const Site& site) {
    sites_.push_back(site);
    return sites_.size() - 1;
  }
  const Site& operator[](uint32_t number) const { return sites_[number]; }
  uint32_t size() const { return sites_.size(); }
  bool has(Site::Kind kind) const { return std::ranges::count(sites_, kind, &Site::kind) != 0; }
  const std::vector<Site>& all() const { return sites_; }

 private:
  std::vector<Site> sites_{1};  // No site is numbered 0.
};

/// The site at which a value became undefined and, for a shuffle, the lane that it asked for, up to 255.
inline constexpr unsigned kOriginLaneBits = 8;
inline constexpr uint32_t kOriginLaneMask = (1U << kOriginLaneBits) - 1;
/// Added to the origin of a write that only copies a part of something larger, which need not be defined.
inline constexpr uint32_t kMerelyCopied = 1U << 31;

constexpr uint32_t origin(uint32_t site) { return site << kOriginLaneBits; }
constexpr uint32_t site_of(uint32_t origin) { return (origin & ~kMerelyCopied) >> kOriginLaneBits; }

/// A kernel that reports to the checker.
struct Instrumented {
  isa::Module module;
  Sites sites;
};

}  // namespace lockstep::check
