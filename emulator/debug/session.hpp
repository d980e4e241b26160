#pragma once

#include "emulator/debug/channel.hpp"
#include "emulator/debug/inspector.hpp"
#include "emulator/debug/stops/breakpoints.hpp"
#include "emulator/debug/stops/stepping.hpp"
#include "emulator/debug/stops/watchpoints.hpp"

namespace lockstep::debug {

/// The engine's side of the conversation with a front end. It follows one launch at a time. If the front end
/// goes away, kernels run on and nothing stops them.
class Session final : Supervisor {
 public:
  explicit Session(Channel channel) : channel_(std::move(channel)) {}

  /// `programs` are all that breakpoints may be in, this one among them.
  void run(const Symbols& symbols, size_t kernel, const LaunchPlan& plan,
           std::vector<const Symbols*> programs);

 private:
  void visit(const Visit& visit) override;
  void fault(Group& group, Subgroup& subgroup, unsigned lane, const std::string& message) override;
  void end_group(const Group& group) override;

  std::optional<Stop> find_stop(const Visit& visit);
  bool is_interrupted();
  void stop(Stop stop);
  /// Tells the front end, and answers it until it says to resume.
  void converse(const Event& event);
  void detach();

  SetBreakpoints::Reply answer(const SetBreakpoints& request);
  Done answer(const Resume& request);
  Select::Reply answer(const Select& request);
  ListKernels::Reply answer(const ListKernels& request);
  ReadSource::Reply answer(const ReadSource& request);
  template <class AnyRequest>
  typename AnyRequest::Reply answer(const AnyRequest& request);
  Inspector inspector();

  Channel channel_;
  Conveniences conveniences_;
  News news_;
  Breakpoints breakpoints_;
  Watchpoints watchpoints_{conveniences_, news_};
  Stepping stepping_;
  std::vector<const Symbols*> programs_;  ///< The launch's own is first.
  unsigned preferred_lane_ = 0;           ///< The focus goes back to it whenever it can.
  uint64_t visits_ = 0;

  // Of the launch.
  Dispatch* dispatch_ = nullptr;
  size_t kernel_ = 0;
  bool has_visited_ = false;
  std::optional<Cursor> focus_;
  bool is_resuming_ = false;
};

}  // namespace lockstep::debug
