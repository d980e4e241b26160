#include "emulator/cli/debug/console.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/cli/debug/presentation.hpp"
#include "emulator/cli/error.hpp"

namespace lockstep::cli {

using debug::fail;
using How = debug::Resume::How;
using Reason = debug::Stopped::Reason;

void Console::start_process() {
  focus_.reset();
  inferior_.reset();
  inferior_.emplace(command_, config_);
}

Inferior* Console::engine() {
  if (!inferior_ && is_one_kernel_) {
    start_process();
    await(How::AsBefore, true);
  }
  return inferior_ && inferior_->is_listening() ? &*inferior_ : nullptr;
}

const debug::Focus& Console::focus() {
  if (focus_) return *focus_;
  if (inferior_ && !is_held_) fail("No kernel is running. \"step\" goes on to the next one.");
  fail("The program is not running. Use \"start\", or set a breakpoint and \"run\".");
}

Inferior& Console::stopped_kernel() {
  focus();
  return *inferior_;
}

void Console::run(How how) {
  // Someone at a terminal may have edited the kernel since it was built.
  if (!is_held_ || input.is_terminal()) {
    kill();
    exit_status_ = static_cast<int>(ExitStatus::BadInput);  // If it cannot be started.
    start_process();
  }
  exit_status_ = 0;
  breakpoints.begin_run();
  if (std::exchange(is_held_, false)) {
    resume({how});
  } else {
    await(how);
  }
}

void Console::kill() {
  if (inferior_ && !is_held_) breakpoints.end_run();
  focus_.reset();
  inferior_.reset();
  is_held_ = false;
}

bool Console::resume(debug::Resume request) {
  if (!inferior_ || is_held_) focus();
  if (!inferior_->is_listening()) return await(request.how);
  request.follows_lane = steps_lane;
  breakpoints.send(*inferior_, false);
  std::fflush(stdout);
  inferior_->ask(request);
  return await(How::AsBefore);
}

bool Console::await(How at_launch, bool holds_launch) {
  input.drop_unseen();
  focus_.reset();
  while (true) {
    const Inferior::Happening happening = inferior_->wait();
    if (const auto* stop = std::get_if<debug::Stopped>(&happening)) return announce(*stop);
    if (const auto* ended = std::get_if<debug::Ended>(&happening)) breakpoints.take(ended->news);
    if (const auto* launch = std::get_if<debug::Launching>(&happening)) {
      launch_ = *launch;
      is_launch_announced_ = false;
      breakpoints.send(*inferior_, launch->has_new_code);
      if (holds_launch) return is_held_ = true;
      std::fflush(stdout);
      inferior_->ask(debug::Resume{std::exchange(at_launch, How::AsBefore)});
    }
    if (std::holds_alternative<Inferior::Paused>(happening)) {
      fmt::print(
          "\nInterrupted while no kernel was running. \"continue\" goes on, and \"step\" stops in the next "
          "kernel.\n");
      return false;
    }
    if (const auto* termination = std::get_if<Termination>(&happening)) {
      conclude(*termination, holds_launch);
      return false;
    }
  }
}

void Console::conclude(const Termination& termination, bool is_silent) {
  const bool was_killed = termination.kind == Termination::Kind::Signalled;
  constexpr int kSignalBase = 128;
  exit_status_ = was_killed       ? kSignalBase + termination.code
                 : is_one_kernel_ ? termination.code
                                  : inferior_->host().conclude(termination);
  kill();
  if (is_silent) return;
  fmt::print("[The program {}]\n", termination.succeeded() ? "exited normally"
                                   : was_killed ? "was " + termination.describe()
                                                : fmt::format("exited with status {}", termination.code));
}

bool Console::announce_cause(const debug::Stopped& stop) {
  if (!stop.ids.empty() && !stop.message.empty())
    fmt::print("The condition cannot be tested. {}\n", stop.message);
  switch (stop.reason) {
    case Reason::Arrived: return false;
    case Reason::Breakpoint:
      if (const BreakpointTable::Entry* entry = breakpoints.find(stop.ids[0]))
        fmt::print("{}, ", entry->title());
      break;
    case Reason::Watchpoint:
      for (const auto& [id, old_value, value] : stop.watched) {
        if (const BreakpointTable::Entry* entry = breakpoints.find(id))
          fmt::print("{}: {}\n", entry->title(), entry->breakpoint.target);
        if (!old_value.empty()) fmt::print("Old value = {}\n", old_value);
        fmt::print("{} = {}\n", old_value.empty() ? "Value" : "New value", value);
      }
      break;
    case Reason::Fault:
      fmt::print("Fault: {}\n", stop.message);
      exit_status_ = static_cast<int>(ExitStatus::Failure);
      break;
    default: break;
  }
  return true;
}

void Console::show_stop(const debug::Stopped& stop) {
  const debug::Focus& now = stop.focus;
  if (stop.reason == Reason::Interrupted) fmt::print("\nInterrupted.\n");
  if (stop.reason == Reason::SubgroupEnded) fmt::print("[The subgroup has finished]\n");
  if (!std::exchange(is_launch_announced_, true)) {
    fmt::print("[Kernel {}: {} work-items in groups of {}, subgroups of {}]\n", launch_->kernel,
               fmt::join(launch_->global, "x"), fmt::join(launch_->local, "x"), launch_->subgroup_size);
    if (!launch_->has_lines) fmt::print("[It has no debug information, so its lines are ISA instructions]\n");
    shown_.reset();
  }
  const bool is_same_item = shown_ && shown_->lane.item == now.lane.item;
  if (!is_same_item || shown_->active_lanes != now.active_lanes || !stop.ids.empty()) print_focus(now);
  const bool is_same_frame = shown_ && shown_->group == now.group && shown_->subgroup == now.subgroup &&
                             shown_->depth - shown_->level == now.depth &&
                             shown_->frame.place.function == now.frame.place.function;
  if (announce_cause(stop) || !is_same_frame) fmt::print("{}\n", format_frame(now.frame));
  print_source_line(now.frame.place);
  if (!stop.returned_value.empty()) fmt::print("Value returned is {}\n", stop.returned_value);
  for (const auto& [number, printing] : displays) show_display(number);
  shown_ = now;
}

bool Console::announce(const debug::Stopped& stop) {
  focus_ = stop.focus;
  listed.reset();
  last_hit = stop.ids;
  breakpoints.take(stop.news);
  std::vector<std::string> commands;
  for (const uint32_t id : stop.ids) {
    if (const BreakpointTable::Entry* entry = breakpoints.find(id))
      std::ranges::copy(entry->commands, std::back_inserter(commands));
  }
  if (inferior_->was_interrupted()) commands.clear();
  const bool is_silent = !commands.empty() && commands[0] == "silent";
  std::erase(commands, "silent");
  input.insert_unseen(commands);

  if (!is_silent) show_stop(stop);
  for (const uint32_t id : stop.ids) {
    if (const BreakpointTable::Entry* entry = breakpoints.find(id); entry != nullptr && entry->is_temporary)
      breakpoints.remove(id);
  }
  return stop.reason == Reason::Arrived;
}

void Console::select(const debug::Select& request) {
  breakpoints.send(stopped_kernel(), false);
  const debug::Select::Reply reply = inferior_->ask(request);
  if (!reply.focus) {
    await(How::AsBefore);
    return;
  }
  shown_ = focus_ = reply.focus;
  listed.reset();
  if (!request.level) print_focus(*focus_);
  show_frame();
}

void Console::show_frame() {
  const debug::Focus& now = focus();
  fmt::print("#{:<2} {}\n", now.level, format_frame(now.frame));
  print_source_line(now.frame.place);
}

void Console::show(const Printing& printing, const std::string& label) {
  if (printing.is_across_lanes)
    return print_lane_values(stopped_kernel().ask(debug::EvaluateLanes{printing.expression, printing.format}),
                             focus());
  const auto reply =
      stopped_kernel().ask(debug::Evaluate{printing.expression, printing.format, label.empty()});
  fmt::print("{} = {}\n", label.empty() ? fmt::format("${}", reply.number) : label, reply.value);
}

void Console::show_display(uint32_t number) {
  const Printing& printing = displays.at(number);
  try {
    show(printing, fmt::format("{}: {}", number, printing.expression));
  } catch (const InputError&) {
    return;  // It means nothing in this frame.
  }
}

}  // namespace lockstep::cli
