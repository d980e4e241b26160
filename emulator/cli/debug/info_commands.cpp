#include "emulator/cli/debug/command.hpp"
#include "emulator/cli/debug/presentation.hpp"

namespace lockstep::cli {
namespace {

using debug::fail;

template <std::vector<debug::NamedValue> debug::ListVariables::Reply::* Field>
void list_variables(Console& console, std::string_view) {
  const std::vector<debug::NamedValue> variables =
      console.stopped_kernel().ask(debug::ListVariables{}).*Field;
  if (variables.empty()) fmt::print("There are none here.\n");
  for (const auto& [name, value] : variables) fmt::print("{} = {}\n", name, value);
}

void list_kernels(Console& console, std::string_view) {
  Inferior* engine = console.engine();
  if (engine == nullptr) fail("No kernel is running. \"start\" or \"step\" runs to one.");
  std::vector<std::vector<std::string>> rows;
  for (const debug::Place& kernel : engine->ask(debug::ListKernels{}).kernels) {
    const bool is_running = console.is_stopped() && kernel.function == console.launch()->kernel;
    rows.push_back({is_running ? "*" : "", kernel.function, kernel.line != 0 ? format_place(kernel) : ""});
  }
  print_table(rows);
}

void list_displays(Console& console, std::string_view) {
  if (console.displays.empty()) fmt::print("There are no displays.\n");
  for (const auto& [number, printing] : console.displays)
    fmt::print("{}: {}{}\n", number, printing.expression, printing.is_across_lanes ? ", in every lane" : "");
}

const DebugCommand kCommands[] = {
    {"lanes",
     {"threads"},
     "",
     "Which lanes of the subgroup are active, and where the others wait",
     [](Console& console, std::string_view) {
       const debug::Focus& focus = console.focus();
       print_lanes(console.stopped_kernel().ask(debug::ListLanes{}).subgroups[focus.subgroup], focus);
     }},
    {"subgroups",
     {"warps"},
     "",
     "Where the work-group's subgroups are, and at which barrier they wait",
     [](Console& console, std::string_view) {
       print_subgroups(console.stopped_kernel().ask(debug::ListLanes{}), console.focus());
     }},
    {"groups",
     {"work-groups", "blocks"},
     "",
     "Which work-groups are under way",
     [](Console& console, std::string_view) {
       print_groups(console.stopped_kernel().ask(debug::ListGroups{}), console.focus());
     }},
    {"locals",
     {},
     "",
     "The frame's variables, with what a lambda has captured",
     list_variables<&debug::ListVariables::Reply::locals>},
    {"args", {}, "", "The frame's arguments", list_variables<&debug::ListVariables::Reply::arguments>},
    {"globals",
     {"variables"},
     "",
     "The variables at program scope",
     list_variables<&debug::ListVariables::Reply::globals>},
    {"frame",
     {"f"},
     "",
     "The lane and the frame in focus",
     [](Console& console, std::string_view) { console.select({}); }},
    {"breakpoints",
     {"b", "watchpoints"},
     "",
     "The breakpoints and watchpoints",
     [](Console& console, std::string_view) { console.breakpoints.print(); }},
    {"display", {}, "", "What is printed at every stop", list_displays},
    {"kernels", {}, "", "The kernels that have been built", list_kernels},
};

}  // namespace

std::span<const DebugCommand> info_commands() { return kCommands; }

}  // namespace lockstep::cli
