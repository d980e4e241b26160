#include "emulator/debug/session.hpp"

#include <algorithm>

#include "emulator/debug/error.hpp"

namespace lockstep::debug {
namespace {

using Reason = Stopped::Reason;

/// Looking for an interruption takes a system call.
constexpr uint64_t kVisitsPerLook = 1 << 10;

}  // namespace

void Session::run(const Symbols& symbols, size_t kernel, const LaunchPlan& plan,
                  std::vector<const Symbols*> programs) {
  Dispatch dispatch(plan, symbols, *this);
  dispatch_ = &dispatch;
  kernel_ = kernel;
  has_visited_ = false;
  const bool has_new_code = !std::ranges::is_permutation(programs, programs_);
  programs_ = std::move(programs);
  std::iter_swap(programs_.begin(), std::ranges::find(programs_, &symbols));
  const auto shown = [&](const Size3& size) { return Ids(size.begin(), size.begin() + plan.dimensions); };
  converse(Launching{symbols.kernels()[kernel].readable_name, shown(plan.global), shown(plan.local),
                     plan.subgroup_size, has_new_code, symbols.has_lines()});
  const std::exception_ptr failure = dispatch.run();
  channel_.send(Event(Ended{std::exchange(news_, {})}));
  if (failure) std::rethrow_exception(failure);
}

void Session::visit(const Visit& visit) {
  if (std::optional<Stop> found = find_stop(visit)) stop(std::move(*found));
}

std::optional<Stop> Session::find_stop(const Visit& visit) {
  const Site::Kind kind = visit.site.kind;
  std::optional<Stop> found;
  if (!std::exchange(has_visited_, true))
    watchpoints_.refresh(*dispatch_, {&visit.group, &visit.subgroup, engine::first_lane(visit.lanes)});
  if (!watchpoints_.empty()) found = watchpoints_.check(visit, *dispatch_);
  if (kind == Site::Kind::Line && !visit.subgroup.is_seen && !stepping_.is_about_another(visit)) {
    if (std::optional<Stop> hit = breakpoints_.check(visit, dispatch_->symbols, conveniences_, news_))
      add_hit(std::move(*hit), found);
  }
  if (!found) found = stepping_.check(visit);
  if (!found && (kind == Site::Kind::Line || kind == Site::Kind::Loop) && is_interrupted())
    found = {{Reason::Interrupted}, &visit.group, &visit.subgroup, visit.lanes};
  return found;
}

bool Session::is_interrupted() {
  if (++visits_ % kVisitsPerLook != 0 || !channel_.is_open() || !channel_.is_readable()) return false;
  if (channel_.receive<Request>()) return true;
  detach();
  return false;
}

void Session::fault(Group& group, Subgroup& subgroup, unsigned lane, const std::string& message) {
  stop({{.reason = Reason::Fault, .message = message}, &group, &subgroup, lane_bit(lane)});
}

void Session::end_group(const Group& group) {
  watchpoints_.end_group(group);
  stepping_.end_group(group);
}

void Session::stop(Stop stop) {
  if (!channel_.is_open()) return;
  const unsigned lane =
      (stop.lanes & lane_bit(preferred_lane_)) != 0 ? preferred_lane_ : engine::first_lane(stop.lanes);
  const Reason reason = stop.event.reason;
  // A step that takes the subgroup where the preferred lane does not go only borrows another.
  if (reason != Reason::Arrived && reason != Reason::Returned && reason != Reason::Interrupted)
    preferred_lane_ = lane;
  focus_ = {stop.group, stop.subgroup, lane};
  if (reason == Reason::Returned && stepping_.result()) {
    const Viewpoint viewpoint = focus_->viewpoint(dispatch_->symbols);
    if (const auto value = viewpoint.value_of(*stepping_.result()))
      stop.event.returned_value = describe(*value, viewpoint, Detail::Full);
  }
  stepping_ = {};
  stop.event.focus = inspector().focus();
  stop.event.news = std::exchange(news_, {});
  converse(stop.event);
  watchpoints_.refresh(*dispatch_, *focus_);
  dispatch_->favour(stepping_.subgroup().value_or(focus_->subgroup_id()), stepping_.subgroup().has_value());
  focus_.reset();
}

void Session::converse(const Event& event) {
  channel_.send(event);
  for (is_resuming_ = false; !is_resuming_;) {
    const std::optional<Request> request = channel_.receive<Request>();
    if (!request) return detach();
    std::visit(
        [&]<class AnyRequest>(const AnyRequest& each) {
          // One that was sent as the kernel stopped by itself is too late to matter.
          if constexpr (!std::is_same_v<AnyRequest, Interrupt>) {
            try {
              channel_.send(Answer<AnyRequest>(answer(each)));
            } catch (const std::exception& error) {
              channel_.send(Answer<AnyRequest>(Failure{error.what()}));
            }
          }
        },
        *request);
  }
}

void Session::detach() {
  answer(SetBreakpoints{});
  stepping_ = {};
}

Inspector Session::inspector() {
  if (!focus_) fail("No kernel is stopped. Use \"start\", or set a breakpoint and \"run\".");
  return {*dispatch_, *focus_, conveniences_};
}

template <class AnyRequest>
typename AnyRequest::Reply Session::answer(const AnyRequest& request) {
  return inspector().answer(request);
}

SetBreakpoints::Reply Session::answer(const SetBreakpoints& request) {
  SetBreakpoints::Reply reply;
  breakpoints_.clear();
  watchpoints_.keep_only(request.breakpoints);
  for (const Breakpoint& breakpoint : request.breakpoints) {
    SetBreakpoints::Result& result = reply.results.emplace_back();
    try {
      if (breakpoint.kind == Breakpoint::Kind::Code) {
        result = breakpoints_.add(breakpoint, programs_);
      } else {
        watchpoints_.set(breakpoint, dispatch_->symbols, focus_);
      }
    } catch (const InputError& error) {
      result.error = error.what();
    }
  }
  return reply;
}

Done Session::answer(const Resume& request) {
  if (request.how == Resume::How::Continue) {
    stepping_ = {};
  } else if (request.how != Resume::How::AsBefore) {
    stepping_ = focus_ ? Stepping(request, *focus_, dispatch_->symbols) : Stepping::anywhere();
  }
  is_resuming_ = true;
  return {};
}

Select::Reply Session::answer(const Select& request) {
  const std::optional<Inspector::Destination> destination = inspector().select(request);
  if (!destination) {
    if (request.lane || request.subgroup || !request.item.empty() || !request.group.empty())
      preferred_lane_ = focus_->lane;
    return {inspector().focus()};
  }
  preferred_lane_ = destination->lane;
  stepping_ = Stepping::to_start(destination->subgroup);
  is_resuming_ = true;
  return {};
}

ListKernels::Reply Session::answer(const ListKernels&) {
  ListKernels::Reply reply;
  for (const Symbols* symbols : programs_) {
    for (const Symbols::Kernel& kernel : symbols->kernels()) {
      reply.kernels.push_back(symbols->place(kernel.start != nullptr ? kernel.start->position : nullptr));
      reply.kernels.back().function = kernel.readable_name;
    }
  }
  return reply;
}

ReadSource::Reply Session::answer(const ReadSource& request) {
  const std::string& location =
      request.location.empty() ? dispatch_->symbols.kernels()[kernel_].name : request.location;
  for (const Symbols* symbols : programs_) {
    if (const std::optional<Sources::Line> line = symbols->find_line(location))
      return {line->file, line->number, symbols->sources().lines(line->file)};
  }
  fail("{}", dispatch_->symbols.find(location).absence);
}

}  // namespace lockstep::debug
