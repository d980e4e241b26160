#pragma once

#include <map>

#include "emulator/cli/debug/inferior.hpp"

namespace lockstep::cli {

/// The user's breakpoints and watchpoints, which outlast each run. Engines are given copies.
class BreakpointTable {
 public:
  struct Entry {
    std::string title() const;

    debug::Breakpoint breakpoint;
    bool is_temporary = false;
    uint64_t hits = 0;
    std::vector<std::string> commands;
    std::vector<debug::Place> places;  ///< Empty while it is pending.
    std::string problem;               ///< Why it is.
  };

  /// `inferior` is null unless an engine is listening. If `may_be_pending`, code that has yet to be built may
  /// have its target. These throw an InputError, and then change nothing.
  void add(debug::Breakpoint breakpoint, bool is_temporary, Inferior* inferior, bool may_be_pending);
  void set_condition(uint32_t id, const std::string& condition, Inferior* inferior);

  /// Throws an InputError if there is none.
  Entry& change(uint32_t id);
  const Entry* find(uint32_t id) const;
  void remove(uint32_t id);
  std::vector<uint32_t> ids() const;
  uint32_t last_id() const { return last_id_; }

  /// Brings the listening engine up to date. Says so if a pending breakpoint finds its place.
  void send(Inferior& inferior, bool has_new_code);
  void take(const debug::News& news);
  /// The watchpoints end with the run, and the counts start again with the next.
  void end_run();
  void begin_run();
  void print() const;

 private:
  std::map<uint32_t, debug::SetBreakpoints::Result> send_all(Inferior& inferior);

  std::map<uint32_t, Entry> entries_;
  uint32_t last_id_ = 0;
  uint64_t version_ = 1;
};

}  // namespace lockstep::cli
