#pragma once

#include <list>
#include <span>
#include <unordered_map>

#include "emulator/debug/stops/stop.hpp"

namespace lockstep::debug {

/// The breakpoints in code, over all programs.
class Breakpoints {
 public:
  void clear();
  SetBreakpoints::Result add(const Breakpoint& breakpoint, std::span<const Symbols* const> programs);

  std::optional<Stop> check(const Visit& visit, const Symbols& symbols, Conveniences& conveniences,
                            News& news);

 private:
  std::list<Trigger> triggers_;
  std::unordered_map<const Site*, std::vector<Trigger*>> by_site_;
};

}  // namespace lockstep::debug
