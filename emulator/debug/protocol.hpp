#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

// What the debugging engine, which lives in the process that runs kernels, and a front end say to each other.
//
// The engine sends an event and, unless that is Ended, answers requests until it is told to resume. Each
// request gets its own Reply or a Failure. Nothing here is formatted for a terminal.

namespace lockstep::debug {

/// Names the front end's socket. A process that has it is debugged.
inline constexpr const char* kDebuggerVariable = "LOCKSTEP_DEBUGGER";

/// An id or a size, with as many parts as the launch has dimensions.
using Ids = std::vector<uint64_t>;

struct Place {
  std::string function;
  std::string file;
  uint32_t line = 0;  ///< 0 if there is no such place.
  std::string text;   ///< Of that line, if the source is to be had.
  auto fields() { return std::tie(function, file, line, text); }
  auto operator<=>(const Place&) const = default;
};

struct NamedValue {
  std::string name;
  std::string value;
  auto fields() { return std::tie(name, value); }
};

struct Frame {
  Place place;
  std::vector<NamedValue> arguments;
  auto fields() { return std::tie(place, arguments); }
};

enum class LaneState : uint8_t {
  NotStarted,
  Active,
  Waiting,  ///< For other lanes of its subgroup, which have gone another way.
  AtBarrier,
  PastBarrier,  ///< The barrier is complete, but the lane's subgroup has not had its turn since.
  Finished,
};

struct LaneStatus {
  uint32_t lane = 0;
  Ids item;
  LaneState state = LaneState::NotStarted;
  Place place;
  auto fields() { return std::tie(lane, item, state, place); }
};

/// The lane and frame that requests are about.
struct Focus {
  Ids group;
  uint32_t subgroup = 0;
  LaneStatus lane;
  uint32_t active_lanes = 0;
  uint32_t lanes = 0;
  uint32_t level = 0;  ///< Of the frame, from the innermost.
  uint32_t depth = 0;  ///< How many frames there are.
  Frame frame;
  auto fields() { return std::tie(group, subgroup, lane, active_lanes, lanes, level, depth, frame); }
};

struct Breakpoint {
  enum class Kind : uint8_t { Code, Write, Read, Access };
  uint32_t id = 0;
  Kind kind = Kind::Code;
  std::string target;  ///< LINE, FILE:LINE, a function or a kernel; or the expression to watch.
  std::string condition;
  bool is_enabled = true;
  uint64_t ignore = 0;  ///< Hits to let pass.
  auto fields() { return std::tie(id, kind, target, condition, is_enabled, ignore); }
};

struct Done {};
struct Failure {
  std::string message;
  auto fields() { return std::tie(message); }
};

// Requests.

/// Replaces them all. A new watchpoint watches what its expression means in the focus.
struct SetBreakpoints {
  struct Result {
    std::vector<Place> places;
    std::string absence;  ///< Why no program so far has its target.
    std::string error;    ///< What else is wrong with it.
    auto fields() { return std::tie(places, absence, error); }
  };
  struct Reply {
    std::vector<Result> results;
    auto fields() { return std::tie(results); }
  };
  std::vector<Breakpoint> breakpoints;
  auto fields() { return std::tie(breakpoints); }
};

struct Resume {
  enum class How : uint8_t {
    AsBefore,  ///< After an event that is not a stop.
    Continue,
    Step,  ///< To the next line that anything runs, if no subgroup is in focus.
    Next,
    Until,
    Finish,
    Advance,
  };
  using Reply = Done;
  How how = How::AsBefore;
  std::string location;       ///< To advance to.
  bool follows_lane = false;  ///< Stop only where the lane in focus is active.
  auto fields() { return std::tie(how, location, follows_lane); }
};

/// The one request that may be sent while a kernel runs. It has no reply.
struct Interrupt {
  using Reply = Done;
};

/// Moves the focus, or with no field set only asks for it.
struct Select {
  struct Reply {
    /// Absent if the subgroup has yet to start. The engine then resumes, and stops when it does.
    std::optional<Focus> focus;
    auto fields() { return std::tie(focus); }
  };
  Ids item;
  Ids group;
  std::optional<uint32_t> subgroup;
  std::optional<uint32_t> lane;
  std::optional<uint32_t> level;
  auto fields() { return std::tie(item, group, subgroup, lane, level); }
};

struct Evaluate {
  struct Reply {
    std::string value;
    uint32_t number = 0;  ///< In the history.
    auto fields() { return std::tie(value, number); }
  };
  std::string expression;
  char format = 0;  ///< One of gdb's letters, or 0.
  bool is_kept = false;
  auto fields() { return std::tie(expression, format, is_kept); }
};

/// Evaluates a list of expressions, with commas between them, in each lane of the subgroup.
struct EvaluateLanes {
  struct Row {
    LaneStatus lane;
    std::vector<std::string> values;
    auto fields() { return std::tie(lane, values); }
  };
  struct Reply {
    std::vector<std::string> expressions;
    std::vector<Row> rows;
    auto fields() { return std::tie(expressions, rows); }
  };
  std::string expressions;
  char format = 0;
  auto fields() { return std::tie(expressions, format); }
};

struct DescribeType {
  struct Reply {
    std::string name;
    std::string definition;
    auto fields() { return std::tie(name, definition); }
  };
  std::string expression;
  auto fields() { return std::tie(expression); }
};

struct ListVariables {
  struct Reply {
    std::vector<NamedValue> arguments;
    std::vector<NamedValue> locals;  ///< With what a lambda has captured.
    std::vector<NamedValue> globals;
    auto fields() { return std::tie(arguments, locals, globals); }
  };
};

struct ListFrames {
  struct Reply {
    std::vector<Frame> frames;
    auto fields() { return std::tie(frames); }
  };
};

/// Every lane of the work-group in focus.
struct ListLanes {
  struct Reply {
    std::vector<std::vector<LaneStatus>> subgroups;
    auto fields() { return std::tie(subgroups); }
  };
};

struct ListGroups {
  struct Live {
    Ids id;
    Place place;
    auto fields() { return std::tie(id, place); }
  };
  struct Reply {
    uint64_t total = 0;
    uint64_t finished = 0;
    std::vector<Live> live;
    auto fields() { return std::tie(total, finished, live); }
  };
};

struct ListKernels {
  struct Reply {
    std::vector<Place> kernels;  ///< `function` is the kernel's name.
    auto fields() { return std::tie(kernels); }
  };
};

struct ReadSource {
  struct Reply {
    std::string file;
    uint32_t line = 0;
    std::vector<std::string> lines;  ///< The whole file, if it is to be had.
    auto fields() { return std::tie(file, line, lines); }
  };
  std::string location;  ///< As for a breakpoint. If empty, the start of the kernel.
  auto fields() { return std::tie(location); }
};

using Request = std::variant<SetBreakpoints, Resume, Interrupt, Select, Evaluate, EvaluateLanes, DescribeType,
                             ListVariables, ListFrames, ListLanes, ListGroups, ListKernels, ReadSource>;

// Events.

/// What has become of the breakpoints since the last event.
struct News {
  struct Hits {
    uint32_t id = 0;
    uint64_t count = 0;  ///< With those that were let pass.
    auto fields() { return std::tie(id, count); }
  };
  std::vector<Hits> hits;
  std::vector<uint32_t> ended;  ///< Watchpoints on what no longer exists.
  auto fields() { return std::tie(hits, ended); }
};

struct Launching {
  std::string kernel;
  Ids global;
  Ids local;
  uint32_t subgroup_size = 0;
  bool has_new_code = false;  ///< A program has been built since the last launch.
  bool has_lines = true;      ///< If not, the kernel's source is the listing of its instructions.
  auto fields() { return std::tie(kernel, global, local, subgroup_size, has_new_code, has_lines); }
};

struct Stopped {
  enum class Reason : uint8_t {
    Arrived,  ///< Where it was asked to go.
    Returned,
    SubgroupEnded,  ///< The one that was being stepped did, and this is what runs next.
    Breakpoint,
    Watchpoint,
    WatchEnded,  ///< What was watched is gone, and so is the watchpoint.
    Interrupted,
    Fault,
  };
  /// What one watchpoint has seen. The lanes of a single access may hit several.
  struct Watched {
    uint32_t id = 0;
    std::string old_value;  ///< Empty if the value has not changed.
    std::string value;
    auto fields() { return std::tie(id, old_value, value); }
  };
  Reason reason = Reason::Arrived;
  std::vector<uint32_t> ids;  ///< Of the breakpoints and watchpoints.
  std::string message;        ///< The fault, or why a condition could not be tested.
  std::vector<Watched> watched;
  std::string returned_value;
  Focus focus;
  News news;
  auto fields() { return std::tie(reason, ids, message, watched, returned_value, focus, news); }
};

struct Ended {
  News news;
  auto fields() { return std::tie(news); }
};

using Event = std::variant<Launching, Stopped, Ended>;

template <class AnyRequest>
using Answer = std::variant<typename AnyRequest::Reply, Failure>;

}  // namespace lockstep::debug
