#include <algorithm>

#include "emulator/cli/debug/command.hpp"
#include "emulator/cli/text.hpp"
#include "emulator/debug/code/sources.hpp"
#include "emulator/debug/text.hpp"

namespace lockstep::cli {
namespace {

using debug::fail;
using Source = debug::ReadSource::Reply;

constexpr uint32_t kLinesListed = 10;

/// From the engine, which has the text as it was compiled; or else from a file, such as the host's own
/// source.
Source read_source(Console& console, const std::string& location) {
  std::string problem =
      "No kernel has been built. \"start\" runs to the first, and \"list FILE:LINE\" shows any file.";
  if (Inferior* engine = console.engine()) {
    try {
      Source source = engine->ask(debug::ReadSource{location});
      if (!source.lines.empty()) return source;
      problem = fmt::format("The source file {} cannot be read.", source.file);
    } catch (const InputError& error) {
      problem = error.what();
    }
  }
  const size_t colon = location.rfind(':');
  const auto line = parse_whole<uint32_t>(location.substr(colon + 1));
  Source source{location.substr(0, colon), line.value_or(1)};
  source.lines = debug::split_lines(debug::read_source_file(source.file));
  if (source.lines.empty()) fail("{}", problem);
  return source;
}

void print_lines(Console& console, const Source& source, uint32_t first, uint32_t count,
                 uint32_t marked = 0) {
  first = std::max(first, 1U);
  if (first > source.lines.size())
    fail("There is no line {} in {}, which has {}.", first, source.file, source.lines.size());
  const auto end =
      static_cast<uint32_t>(std::min<uint64_t>(uint64_t{first} + count, source.lines.size() + 1));
  for (uint32_t line = first; line < end; ++line)
    fmt::print("{}{}\t{}\n", marked == 0 ? "" : line == marked ? "=> " : "   ", line, source.lines[line - 1]);
  console.listed = {source.file, first, end};
}

uint32_t before(uint32_t line, uint32_t count) { return line - std::min(line, count); }

void list(Console& console, std::string_view arguments) {
  if (const auto listed = console.listed;
      listed && (arguments.empty() || arguments == "-" || arguments == "+")) {
    const Source source = read_source(console, listed->file + ":1");
    if (arguments != "-") return print_lines(console, source, listed->end, kLinesListed);
    if (listed->first == 1) fail("That was the start of {}.", listed->file);
    return print_lines(console, source, before(listed->first, kLinesListed),
                       std::min(kLinesListed, listed->first - 1));
  }
  if (arguments == "." || arguments == "-" || arguments == "+") arguments = "";
  // A comma may also be part of a template's name or a file's.
  const size_t comma = arguments.rfind(',');
  const std::string_view tail =
      comma != std::string_view::npos ? debug::trim(arguments.substr(comma + 1)) : "";
  const auto last = parse_whole<uint32_t>(tail);
  const bool is_range = comma != std::string_view::npos && (last || tail.empty());
  const std::string start(is_range ? debug::trim(arguments.substr(0, comma)) : arguments);
  const Source source =
      read_source(console, start.empty() && !console.is_stopped() ? "" : complete_location(console, start));
  if (!is_range) return print_lines(console, source, before(source.line, kLinesListed / 2), kLinesListed);
  const uint32_t first = start.empty() && last ? before(*last, kLinesListed) + 1 : std::max(source.line, 1U);
  print_lines(console, source, first, last ? before(*last, first - 1) : kLinesListed);
}

void disassemble(Console& console, std::string_view) {
  const uint32_t line = console.focus().frame.place.line;
  if (console.launch()->has_lines)
    fail(
        "This kernel is debugged by its source: use \"list\". \"lockstep compile --emit isa\" shows its "
        "instructions.");
  const Source source = read_source(console, complete_location(console, ""));
  uint32_t first = line;
  uint32_t last = line;
  while (first > 1 && !source.lines[first - 1].starts_with("function ")) --first;
  while (last < source.lines.size() && source.lines[last - 1] != "}") ++last;
  print_lines(console, source, first, last - first + 1, line);
}

const DebugCommand kCommands[] = {
    {"list",
     {"l"},
     "[LOCATION | FIRST,LAST | - | .]",
     "Show the source\nWith no argument, around the current line and then onwards. - goes back, and . "
     "returns to the current line.",
     list,
     true},
    {"disassemble",
     {"disas"},
     "",
     "Show the function's instructions, in a module that has no debug information",
     disassemble},
};

}  // namespace

std::span<const DebugCommand> source_commands() { return kCommands; }

std::string complete_location(Console& console, const std::string& location) {
  if (location.empty() || location[0] == '+' || location[0] == '-') {
    const debug::Place& here = console.focus().frame.place;
    if (here.line == 0) fail("This lane is in code that has no source.");
    const uint32_t offset = location.empty() ? 0 : parse_number(location.substr(1), "a count of lines");
    return fmt::format("{}:{}", here.file,
                       location[0] == '-' ? before(here.line, offset) : here.line + offset);
  }
  if (!parse_whole<uint32_t>(location)) return location;
  if (console.listed) return console.listed->file + ":" + location;
  return console.is_stopped() && console.focus().frame.place.line != 0
             ? console.focus().frame.place.file + ":" + location
             : location;
}

}  // namespace lockstep::cli
