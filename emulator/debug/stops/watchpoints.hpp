#pragma once

#include <map>

#include "emulator/debug/stops/stop.hpp"

namespace lockstep::debug {

/// An object in memory is watched at its address, whoever touches it. Any other expression is evaluated again
/// and again in the frame where it was given.
class Watchpoints {
 public:
  Watchpoints(Conveniences& conveniences, News& news) : conveniences_(conveniences), news_(news) {}

  bool empty() const { return watches_.empty(); }
  /// Throws an InputError. `focus` is needed only for a new one.
  void set(const Breakpoint& breakpoint, const Symbols& symbols, const std::optional<Cursor>& focus);
  void keep_only(const std::vector<Breakpoint>& breakpoints);
  /// Takes the values as they are now: what the user or the host has changed is no news.
  void refresh(Dispatch& dispatch, const Cursor& anyone);

  std::optional<Stop> check(const Visit& visit, Dispatch& dispatch);
  void end_group(const Group& group);

 private:
  struct Watch {
    enum class Life { Frame, Group, Allocation };
    Breakpoint::Kind kind;
    Life life;
    Expression expression;
    Value object;  ///< With no address if the expression is what is watched.
    SubgroupId owner;
    unsigned lane;
    unsigned depth;
    const Symbols* symbols;
    const SourcePosition* position;
    bool is_enabled = true;
    std::optional<Trigger> trigger;
    Value last;
  };

  Watch create(const Breakpoint& breakpoint, const Symbols& symbols, const Cursor& focus);
  /// These two throw an InputError once what is watched is gone. The first gives the value from before.
  Value update(Watch& watch, Dispatch& dispatch, Cursor anyone);
  std::optional<Stop> check(Watch& watch, const Visit& visit, Dispatch& dispatch);

  Conveniences& conveniences_;
  News& news_;
  std::map<uint32_t, Watch> watches_;
};

}  // namespace lockstep::debug
