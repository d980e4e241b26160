#include <algorithm>

#include "emulator/cli/debug/command.hpp"
#include "emulator/cli/text.hpp"
#include "emulator/debug/text.hpp"

namespace lockstep::cli {
namespace {

using debug::fail;
using debug::trim;
using Kind = debug::Breakpoint::Kind;

/// Each word that restricts a breakpoint, and the function that gives that id.
constexpr std::pair<std::string_view, std::string_view> kRestrictions[] = {
    {"item", "get_global_id"}, {"work-item", "get_global_id"}, {"thread", "get_global_id"},
    {"group", "get_group_id"}, {"subgroup", "$subgroup"},      {"lane", "$lane"}};

/// Where a word stands by itself in the text, or the text's size.
size_t find_word(std::string_view text, std::string_view word) {
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const std::string_view after = text.substr(at + word.size());
    if ((at == 0 || text[at - 1] == ' ' || text[at - 1] == '\t') &&
        (after.empty() || after.find_first_of(" \t(") == 0))
      return at;
  }
  return text.size();
}

/// Splits "TARGET [item N] [if CONDITION]" into a target and one condition.
debug::Breakpoint parse_breakpoint(std::string_view text, Kind kind) {
  const size_t condition_start = find_word(text, "if");
  const bool has_condition = condition_start != text.size();
  const std::string_view condition = has_condition ? trim(text.substr(condition_start + 2)) : "";
  if (has_condition && condition.empty()) fail("A condition must follow \"if\".");
  text = trim(text.substr(0, condition_start));

  std::map<size_t, size_t, std::greater<>> restrictions;
  for (size_t index = 0; index < std::size(kRestrictions); ++index) {
    // A variable or a function may have one of these names, but no id follows it.
    const size_t at = find_word(text, kRestrictions[index].first);
    const std::string_view after =
        at != text.size() ? trim(text.substr(at + kRestrictions[index].first.size())) : "";
    if (after.find_first_of("(0123456789") == 0) restrictions[at] = index;
  }
  std::vector<std::string> tests;
  for (const auto& [at, index] : restrictions) {
    const auto& [word, function] = kRestrictions[index];
    const std::string_view given = trim(text.substr(at + word.size()));
    const debug::Ids id =
        function.starts_with('$') ? debug::Ids{parse_number(given, "a number")} : parse_id(given);
    for (size_t axis = id.size(); axis-- > 0;) {
      tests.insert(tests.begin(), function.starts_with('$')
                                      ? fmt::format("{} == {}", function, id[axis])
                                      : fmt::format("{}({}) == {}", function, axis, id[axis]));
    }
    text = trim(text.substr(0, at));
  }
  if (has_condition) tests.push_back(tests.empty() ? std::string(condition) : fmt::format("({})", condition));
  return {.kind = kind, .target = std::string(text), .condition = fmt::to_string(fmt::join(tests, " && "))};
}

void add_breakpoint(Console& console, std::string_view arguments, bool is_temporary) {
  debug::Breakpoint breakpoint = parse_breakpoint(arguments, Kind::Code);
  if (breakpoint.target.empty() && !console.is_stopped())
    fail("Say where: a line, FILE:LINE, a kernel or a function.");
  breakpoint.target = complete_location(console, breakpoint.target);
  console.breakpoints.add(breakpoint, is_temporary, console.engine(), !console.is_one_kernel());
}

template <Kind WatchKind>
void add_watchpoint(Console& console, std::string_view arguments) {
  // What gdb does only with this option is done here in any case.
  if (arguments.starts_with("-l ") || arguments.starts_with("-location ")) take_word(arguments);
  const debug::Breakpoint watchpoint = parse_breakpoint(arguments, WatchKind);
  if (watchpoint.target.empty()) fail("Give the expression to watch.");
  console.breakpoints.add(watchpoint, false, &console.stopped_kernel(), false);
}

uint32_t take_id(std::string_view& arguments) {
  return parse_number(take_word(arguments), "a breakpoint's number");
}

/// Numbers and ranges such as 2-4; all, if there are none.
std::vector<uint32_t> parse_ids(Console& console, std::string_view arguments) {
  if (arguments.starts_with("break")) take_word(arguments);
  std::vector<uint32_t> all = console.breakpoints.ids();
  if (arguments.empty()) return all;
  std::vector<uint32_t> ids;
  while (!arguments.empty()) {
    std::vector<std::string_view> ends = split(take_word(arguments), "-");
    const uint32_t first = take_id(ends.front());
    const uint32_t last = ends.size() == 1 ? first : take_id(ends.back());
    if (first == last) console.breakpoints.change(first);
    std::ranges::copy_if(all, std::back_inserter(ids), [&](uint32_t id) {
      return id >= first && id <= last && std::ranges::count(ids, id) == 0;
    });
  }
  return ids;
}

template <bool IsEnabled>
void set_enabled(Console& console, std::string_view arguments) {
  for (const uint32_t id : parse_ids(console, arguments))
    console.breakpoints.change(id).breakpoint.is_enabled = IsEnabled;
}

void clear(Console& console, std::string_view arguments) {
  const std::string location = complete_location(console, std::string(arguments));
  std::vector<uint32_t> found;
  for (const uint32_t id : console.breakpoints.ids()) {
    const BreakpointTable::Entry& entry = *console.breakpoints.find(id);
    const bool is_there = std::ranges::any_of(entry.places, [&](const debug::Place& place) {
      const std::string whole = fmt::format("/{}:{}", place.file, place.line);
      return whole.ends_with("/" + location) || whole.ends_with(":" + location);
    });
    if (is_there || entry.breakpoint.target == location) found.push_back(id);
  }
  if (found.empty()) fail("There is no breakpoint at {}.", location);
  for (const uint32_t id : found) console.breakpoints.remove(id);
  fmt::print("Deleted {} {}.\n", found.size() == 1 ? "breakpoint" : "breakpoints", fmt::join(found, ", "));
}

void ignore(Console& console, std::string_view arguments) {
  BreakpointTable::Entry& entry = console.breakpoints.change(take_id(arguments));
  entry.breakpoint.ignore = parse_number(arguments, "a count of hits to let pass");
  fmt::print("{} will let {} pass.\n", entry.title(), counted(entry.breakpoint.ignore, "hit"));
}

void attach_commands(Console& console, std::string_view arguments) {
  if (console.input.is_terminal()) fmt::print("Type the commands, one a line, and then \"end\".\n");
  // They are read first, so that a script's are not run if the number is wrong.
  std::vector<std::string> commands;
  while (const std::optional<Input::Line> line = console.input.read(">")) {
    const std::string_view text = trim(line->text);
    if (text == "end") break;
    if (!text.empty()) commands.emplace_back(text);
  }
  console.breakpoints.change(arguments.empty() ? console.breakpoints.last_id() : take_id(arguments))
      .commands = commands;
}

const DebugCommand kCommands[] = {
    {"break",
     {"b", "br"},
     "[LOCATION] [item ID] [group ID] [subgroup N] [lane N] [if CONDITION]",
     "Stop at a line, a kernel or a function\n"
     "LOCATION is LINE, FILE:LINE or a name. Each subgroup that comes there stops, if one of its active "
     "lanes\n"
     "meets the conditions, and the focus moves to that lane.\n"
     "Examples: break 12 item 70; break sum.cl:12 if x < 0; break reduce group 3,1",
     [](Console& console, std::string_view arguments) { add_breakpoint(console, arguments, false); }},
    {"tbreak",
     {"tb"},
     "LOCATION ...",
     "As break, but only once",
     [](Console& console, std::string_view arguments) { add_breakpoint(console, arguments, true); }},
    {"watch",
     {"wa"},
     "EXPRESSION [if CONDITION]",
     "Stop when a value changes\n"
     "An object in memory is watched at the address that it has now, whichever work-item writes there.\n"
     "A private variable is that of the lane in focus.",
     add_watchpoint<Kind::Write>},
    {"rwatch",
     {},
     "EXPRESSION [if CONDITION]",
     "Stop when an object in global or local memory is read",
     add_watchpoint<Kind::Read>},
    {"awatch",
     {},
     "EXPRESSION [if CONDITION]",
     "Stop when it is read or written",
     add_watchpoint<Kind::Access>},
    {"condition",
     {},
     "NUMBER [CONDITION]",
     "Change or remove a breakpoint's condition",
     [](Console& console, std::string_view arguments) {
       const uint32_t id = take_id(arguments);
       console.breakpoints.set_condition(id, std::string(arguments), console.engine());
     }},
    {"ignore", {}, "NUMBER COUNT", "Let a breakpoint's next hits pass", ignore},
    {"commands",
     {},
     "[NUMBER]",
     "Give commands to run at each hit\nThey end with a line \"end\". If the first is \"silent\", the stop "
     "is not announced.",
     attach_commands},
    {"delete",
     {"d"},
     "[NUMBER...]",
     "Delete breakpoints; all, if none is named",
     [](Console& console, std::string_view arguments) {
       for (const uint32_t id : parse_ids(console, arguments)) console.breakpoints.remove(id);
     }},
    {"clear", {}, "[LOCATION]", "Delete the breakpoints at a location", clear},
    {"disable", {"dis", "disa"}, "[NUMBER...]", "Turn breakpoints off", set_enabled<false>},
    {"enable", {}, "[NUMBER...]", "Turn them on again", set_enabled<true>},
};

}  // namespace

std::span<const DebugCommand> breakpoint_commands() { return kCommands; }

}  // namespace lockstep::cli
