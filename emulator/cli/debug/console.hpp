#pragma once

#include "emulator/cli/debug/breakpoint_table.hpp"
#include "emulator/cli/debug/input.hpp"

namespace lockstep::cli {

/// An expression to show, as `print` takes it.
struct Printing {
  std::string expression;
  char format = 0;
  bool is_across_lanes = false;
};

/// What the commands work on: the program, and all that the user has set up around it.
class Console {
 public:
  /// `is_one_kernel` says that the command builds one program and launches once, with no other effect. It can
  /// then be started ahead of time, to answer questions about its code.
  Console(Command command, const Config& config, bool is_one_kernel, Input& input)
      : input(input), command_(std::move(command)), config_(config), is_one_kernel_(is_one_kernel) {}

  /// Null if there is none to be had now.
  Inferior* engine();
  /// These throw an InputError that says what to do first.
  Inferior& stopped_kernel();
  const debug::Focus& focus();
  bool is_stopped() const { return focus_.has_value(); }
  bool is_one_kernel() const { return is_one_kernel_; }
  /// The launch that is under way, or else the last.
  const std::optional<debug::Launching>& launch() const { return launch_; }

  void run(debug::Resume::How how);
  /// Returns whether it stopped only where it was asked to.
  bool resume(debug::Resume request);
  void select(const debug::Select& request);
  void kill();
  /// With no label, the value is kept in the history, and goes by its number there.
  void show(const Printing& printing, const std::string& label);
  void show_display(uint32_t number);
  void show_frame();

  /// As `lockstep run` or `exec` would give it for the last run; 0 if that has not ended and has had no
  /// fault.
  int exit_status() const { return exit_status_; }

  Input& input;
  BreakpointTable breakpoints;
  std::map<uint32_t, Printing> displays;
  uint32_t last_display = 0;
  std::vector<uint32_t> last_hit;
  bool steps_lane = false;
  bool is_quitting = false;
  /// What `list` has shown, or nothing since the kernel last moved.
  struct Listed {
    std::string file;
    uint32_t first, end;
  };
  std::optional<Listed> listed;

 private:
  void start_process();
  /// Until the program stops or ends, or until its first launch if that is to be held.
  bool await(debug::Resume::How at_launch, bool holds_launch = false);
  /// Takes in a stop, and queues its breakpoints' commands. Returns what resume() does.
  bool announce(const debug::Stopped& stop);
  /// Says only what has changed since the last stop that was shown.
  void show_stop(const debug::Stopped& stop);
  /// Returns whether the frame is to be named even if it has not changed.
  bool announce_cause(const debug::Stopped& stop);
  void conclude(const Termination& termination, bool is_silent);

  Command command_;
  Config config_;
  bool is_one_kernel_;
  std::optional<Inferior> inferior_;
  bool is_held_ = false;  ///< At its launch, before the user has said to run.
  std::optional<debug::Launching> launch_;
  bool is_launch_announced_ = false;
  std::optional<debug::Focus> focus_;
  std::optional<debug::Focus> shown_;
  int exit_status_ = 0;
};

}  // namespace lockstep::cli
