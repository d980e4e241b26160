#pragma once

#include <map>
#include <mutex>
#include <set>

#include "emulator/check/setup.hpp"
#include "emulator/check/sites.hpp"

namespace lockstep::check {

struct WorkItem {
  uint64_t group;  ///< Numbered along x, then y, then z; and so is the work-item within it.
  uint32_t number;
  auto operator<=>(const WorkItem&) const = default;
};

/// The faults that share one report.
struct FaultKey {
  enum Sort : uint8_t {
    OutOfBounds,
    WriteOutOfBounds,
    Misaligned,
    Forbidden,
    Mapped,
    Race,
    UndefinedUse,
    MissingLane,
    MissingItem,
    Divergence,
    Disagreement,
    BadCluster,
    Deadlock,
  };
  isa::Location location;
  Sort sort;
  uint32_t other_line = 0;  ///< Of a race.
  auto operator<=>(const FaultKey&) const = default;
};

struct Finding {
  Diagnostic diagnostic;
  WorkItem item{};
  /// The read that gave an undefined value. If that read is at fault itself, this is only a symptom.
  std::optional<isa::Location> symptom_of;
  /// The accesses that are at fault. For an undefined address, their races are only symptoms.
  std::vector<isa::Location> accesses;
};

/// The findings of a launch. Thread-safe.
class Findings {
 public:
  void add(const FaultKey& key, Finding finding);
  /// One for each place in the source and sort of fault, in order of place, without mere symptoms.
  std::vector<Diagnostic> take();

 private:
  std::mutex mutex_;
  std::map<FaultKey, Finding> findings_;
};

/// Words and counts the findings of one worker. Of each sort at each place it describes the first
/// work-item's.
class Reporter {
 public:
  Reporter(const Setup& setup, const isa::Module& module, const engine::Worker& worker)
      : setup_(setup), module_(module), worker_(worker) {}

  /// `describe(finding)` must give the diagnostic's message; it is called only if that is needed.
  template <class Describe>
  void report(const char* kind, const FaultKey& key, WorkItem item, Describe describe) {
    if (last_ == findings_.end() || last_->first != key) last_ = findings_.find(key);
    if (last_ != findings_.end() && last_->second.item <= item) {
      ++last_->second.diagnostic.count;
      return;
    }
    Finding finding = start(kind, key.location, item);
    finding.diagnostic.message = describe(finding);
    finish(key, std::move(finding));
  }

  /// Adds a note, and after it the calls that led there.
  void add_note(Finding& finding, isa::Location location, std::string message) const;
  /// "work-item (5) (work-group (0), subgroup 0, lane 5)".
  std::string name(WorkItem item) const;
  /// "byte 12 of argument 'out'". Also makes it the memory that the finding is about.
  static std::string name(const engine::Place& place, Finding& finding);

  void hand_over(Findings& findings);

  /// The work-item that is running, for the sake of a debugger.
  WorkItem running{};

 private:
  Finding start(const char* kind, isa::Location location, WorkItem item) const;
  void finish(const FaultKey& key, Finding finding);
  DiagnosticNote note_at(isa::Location location, std::string message) const;
  isa::Location in_users_code(isa::Location location) const;
  void add_calls(Finding& finding, isa::Location location) const;
  std::pair<engine::Size3, engine::Size3> group_and_global_id(WorkItem item) const;

  const Setup& setup_;
  const isa::Module& module_;
  const engine::Worker& worker_;
  std::map<FaultKey, Finding> findings_;
  std::map<FaultKey, Finding>::iterator last_ = findings_.end();
};

}  // namespace lockstep::check
