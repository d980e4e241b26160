#include <algorithm>

#include "emulator/cli/debug/command.hpp"
#include "emulator/cli/debug/presentation.hpp"

namespace lockstep::cli {
namespace {

using debug::fail;

template <std::optional<uint32_t> debug::Select::* Field>
void select_by_number(Console& console, std::string_view arguments) {
  debug::Select request;
  if (!arguments.empty()) request.*Field = parse_number(arguments, "a number");
  console.select(request);
}

template <debug::Ids debug::Select::* Field>
void select_by_id(Console& console, std::string_view arguments) {
  debug::Select request;
  if (!arguments.empty()) request.*Field = parse_id(arguments);
  console.select(request);
}

template <int Direction>
void move_frame(Console& console, std::string_view arguments) {
  const debug::Focus& focus = console.focus();
  const int64_t count = arguments.empty() ? 1 : parse_number(arguments, "a count of frames");
  const uint32_t level =
      std::clamp<int64_t>(focus.level + Direction * count, 0, std::max(focus.depth, 1U) - 1);
  if (level == focus.level && count != 0)
    fail("This is the {} frame.", Direction > 0 ? "outermost" : "innermost");
  console.select({.level = level});
}

void backtrace(Console& console, std::string_view arguments) {
  const bool is_full = arguments.starts_with("full") || arguments.starts_with("-full");
  if (is_full) take_word(arguments);
  Inferior& kernel = console.stopped_kernel();
  const std::vector<debug::Frame> frames = kernel.ask(debug::ListFrames{}).frames;
  const size_t count = arguments.empty() ? frames.size() : parse_number(arguments, "a count of frames");
  if (frames.empty()) console.show_frame();
  for (uint32_t level = 0; level < std::min(count, frames.size()); ++level) {
    fmt::print("#{:<2} {}\n", level, format_frame(frames[level]));
    if (!is_full) continue;
    kernel.ask(debug::Select{.level = level});
    const std::vector<debug::NamedValue> locals = kernel.ask(debug::ListVariables{}).locals;
    for (const auto& [name, value] : locals) fmt::print("        {} = {}\n", name, value);
  }
  if (is_full) kernel.ask(debug::Select{.level = console.focus().level});
}

const DebugCommand kCommands[] = {
    {"lane",
     {},
     "[N]",
     "Move to a lane of this subgroup, active or not",
     select_by_number<&debug::Select::lane>},
    {"subgroup",
     {"warp"},
     "[N]",
     "Move to a subgroup of this work-group\nOne that has not started is run to its first line. The others "
     "stay where they are.",
     select_by_number<&debug::Select::subgroup>},
    {"group",
     {"work-group", "block"},
     "[X[,Y[,Z]]]",
     "Move to a work-group that has not finished\nOne that has not started is run to its first line. The "
     "others stay where they are.",
     select_by_id<&debug::Select::group>},
    {"item",
     {"work-item", "thread", "t"},
     "[X[,Y[,Z]]]",
     "Move to a work-item, by its global id",
     select_by_id<&debug::Select::item>},
    {"backtrace",
     {"bt", "where"},
     "[full] [N]",
     "Show the lane's calls\nWith full, their variables too.",
     backtrace},
    {"frame",
     {"f"},
     "[N]",
     "Move to one of them",
     [](Console& console, std::string_view arguments) {
       arguments.empty() ? console.show_frame() : select_by_number<&debug::Select::level>(console, arguments);
     }},
    {"up", {}, "[N]", "Move to the caller", move_frame<1>, true},
    {"down", {}, "[N]", "Move back towards the innermost call", move_frame<-1>, true},
};

}  // namespace

std::span<const DebugCommand> focus_commands() { return kCommands; }

}  // namespace lockstep::cli
