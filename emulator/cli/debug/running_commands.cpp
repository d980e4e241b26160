#include <algorithm>

#include "emulator/cli/debug/command.hpp"
#include "emulator/cli/debug/presentation.hpp"

namespace lockstep::cli {
namespace {

using debug::fail;
using How = debug::Resume::How;

template <How Manner>
void run(Console& console, std::string_view arguments) {
  if (!arguments.empty())
    fail("The program's arguments are those on the command line of \"lockstep debug\".");
  console.run(Manner);
}

template <How Manner>
void step(Console& console, std::string_view arguments) {
  uint32_t count = arguments.empty() ? 1 : parse_number(arguments, "a count of steps");
  while (count-- > 0 && console.resume({Manner})) continue;
}

template <How Manner>
void step_instruction(Console& console, std::string_view arguments) {
  if (console.is_stopped() && console.launch()->has_lines)
    fail("This kernel has source lines, so it moves by those: use \"step\" or \"next\".");
  step<Manner>(console, arguments);
}

void continue_running(Console& console, std::string_view arguments) {
  if (!arguments.empty()) {
    const uint32_t count = std::max(parse_number(arguments, "a count of hits"), 1U);
    for (const uint32_t id : console.last_hit) {
      if (console.breakpoints.find(id) != nullptr)
        console.breakpoints.change(id).breakpoint.ignore = count - 1;
    }
  }
  console.resume({How::Continue});
}

void advance(Console& console, std::string_view arguments) {
  console.focus();
  if (arguments.empty()) fail("Say where: a line, FILE:LINE or a function.");
  console.resume({How::Advance, complete_location(console, std::string(arguments))});
}

void finish(Console& console, std::string_view) {
  const debug::Focus& focus = console.focus();
  if (focus.level + 1 < focus.depth)
    fmt::print("Run till exit from #{:<2} {}\n", focus.level, format_frame(focus.frame));
  console.resume({How::Finish});
}

const DebugCommand kCommands[] = {
    {"run", {"r"}, "", "Run the program from its beginning", run<How::Continue>},
    {"start", {}, "", "The same, but stop at the first line of the first kernel", run<How::Step>},
    {"continue",
     {"c", "cont"},
     "[N]",
     "Go on until something stops it\nWith N, until the Nth hit of this breakpoint. Ctrl-C stops it at any "
     "time.",
     continue_running,
     true},
    {"next",
     {"n"},
     "[N]",
     "Run the subgroup to its next line, over calls\n"
     "Where its lanes part, it goes through one branch and then the other; see \"help set\" to follow one "
     "lane.\n"
     "At a barrier the other subgroups catch up, without stopping at breakpoints.",
     step<How::Next>,
     true},
    {"step",
     {"s"},
     "[N]",
     "The same, but into calls\nIt passes over built-in functions and the SYCL and C++ headers.",
     step<How::Step>,
     true},
    {"nexti",
     {"ni"},
     "[N]",
     "As next, in a module that has no debug information",
     step_instruction<How::Next>,
     true},
    {"stepi", {"si"}, "[N]", "As step, in such a module", step_instruction<How::Step>, true},
    {"finish", {"fin"}, "", "Run the subgroup until the function has returned", finish, true},
    {"until",
     {"u"},
     "[LOCATION]",
     "As next, but to a later line, so out of a loop\nWith a location, as advance.",
     [](Console& console, std::string_view arguments) {
       (arguments.empty() ? step<How::Until> : advance)(console, arguments);
     },
     true},
    {"advance", {}, "LOCATION", "Run the subgroup to a location, or out of the function", advance},
    {"kill", {"k"}, "", "End the program", [](Console& console, std::string_view) { console.kill(); }},
};

}  // namespace

std::span<const DebugCommand> running_commands() { return kCommands; }

}  // namespace lockstep::cli
