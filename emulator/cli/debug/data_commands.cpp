#include <fmt/printf.h>

#include <algorithm>

#include "emulator/cli/debug/command.hpp"
#include "emulator/cli/text.hpp"
#include "emulator/debug/expression/syntax.hpp"
#include "emulator/debug/text.hpp"

namespace lockstep::cli {
namespace {

using debug::fail;

constexpr std::string_view kFormats = "xzotducaf";

Printing parse_printing(std::string_view arguments) {
  Printing printing;
  for (const char letter : arguments.starts_with('/') ? take_word(arguments).substr(1) : "") {
    if (letter != 'l' && kFormats.find(letter) == std::string_view::npos)
      fail("There is no format /{}. There are /l, for every lane, and /x, /z, /o, /t, /d, /u and /c.",
           letter);
    if (letter == 'l') {
      printing.is_across_lanes = true;
    } else {
      printing.format = letter;
    }
  }
  printing.expression = arguments;
  return printing;
}

void print(Console& console, std::string_view arguments) {
  Printing printing = parse_printing(arguments);
  if (printing.expression.empty()) printing.expression = "$";
  console.show(printing, "");
}

void display(Console& console, std::string_view arguments) {
  const Printing printing = parse_printing(arguments);
  if (printing.expression.empty()) {
    for (const auto& [number, each] : console.displays) console.show_display(number);
    return;
  }
  if (console.is_stopped())
    console.show(printing, fmt::format("{}: {}", console.last_display + 1, printing.expression));
  console.displays[++console.last_display] = printing;
}

void undisplay(Console& console, std::string_view arguments) {
  if (arguments.empty()) console.displays.clear();
  while (!arguments.empty()) {
    const uint32_t number = parse_number(take_word(arguments), "a display's number");
    if (console.displays.erase(number) == 0)
      fail("There is no display {}. \"info display\" lists them.", number);
  }
}

/// What one conversion of C's printf makes of an expression's value.
std::string convert(Inferior& kernel, std::string conversion, const std::string& expression) {
  std::erase_if(conversion, [](char letter) { return letter == 'l' || letter == 'h' || letter == 'z'; });
  const auto value_after = [&](const char* prefix, char format) {
    return kernel.ask(debug::Evaluate{fmt::format("{}({})", prefix, expression), format}).value;
  };
  const auto as_integer = [&](const auto& number) {
    if (!number) fail("{} is not a number. %s shows any value.", expression);
    return fmt::sprintf(conversion.insert(conversion.size() - 1, "l"), *number);
  };
  switch (conversion.back()) {
    case 's': return fmt::sprintf(conversion, kernel.ask(debug::Evaluate{expression}).value);
    case 'p': return value_after("(ulong)", 'x');
    case 'c':
    case 'd':
    case 'i': return as_integer(parse_whole<long>(value_after("(long)", 0)));
    case 'o':
    case 'u':
    case 'x':
    case 'X': return as_integer(parse_whole<unsigned long>(value_after("+", 'u')));
    default: return fmt::sprintf(conversion, std::strtod(value_after("(double)", 0).c_str(), nullptr));
  }
}

void print_formatted(Console& console, std::string_view arguments) {
  const size_t end = arguments.rfind('"');
  if (!arguments.starts_with('"') || end == 0) fail("The format must be in double quotes.");
  const std::vector<std::string> values = debug::split_list(arguments.substr(end + 1));
  std::string text;
  size_t used = 1;  // What is before the first comma is no value.
  for (std::string_view format = arguments.substr(1, end - 1); !format.empty();) {
    size_t length = (format[0] == '\\' && format.size() > 1) || format.starts_with("%%") ? 2 : 1;
    if (length == 2) {
      text += format[1] == 'n' ? '\n' : format[1] == 't' ? '\t' : format[1];
    } else if (format[0] != '%') {
      text += format[0];
    } else {
      length = format.find_first_of("cdiouxXeEfgGaAps") + 1;
      if (length == 0 || used == values.size()) fail("The format does not fit the values.");
      text += convert(console.stopped_kernel(), std::string(format.substr(0, length)), values[used++]);
    }
    format.remove_prefix(length);
  }
  if (used != values.size()) fail("The format does not fit the values.");
  fmt::print("{}", text);
}

void examine(Console& console, std::string_view arguments) {
  const std::string_view letters = arguments.starts_with('/') ? take_word(arguments).substr(1) : "";
  if (arguments.empty()) fail("Give the address to examine.");
  const std::string_view digits = letters.substr(0, letters.find_first_not_of("0123456789"));
  constexpr std::string_view kSizes = "bhwg";
  char format = 'x';
  std::optional<size_t> size;
  for (const char letter : letters.substr(digits.size())) {
    if (kSizes.find(letter) != std::string_view::npos) {
      size = kSizes.find(letter);
    } else if (kFormats.find(letter) != std::string_view::npos) {
      format = letter;
    } else {
      fail("There is no format or size /{}. See \"help x\".", letter);
    }
  }
  constexpr std::array kIntegers = {"char", "short", "int", "long"};
  constexpr std::array kReals = {"float", "half", "float", "double"};
  const char* type = (format == 'f' ? kReals : kIntegers)[size.value_or(format == 'c' ? 0 : 2)];
  Inferior& kernel = console.stopped_kernel();
  const std::string address = kernel.ask(debug::Evaluate{fmt::format("(ulong)({})", arguments), 'x'}).value;
  const std::string expression = fmt::format("*({}*){}@{}", type, address, digits.empty() ? "1" : digits);
  fmt::print("{}: {}\n", address, kernel.ask(debug::Evaluate{expression, format}).value);
}

void set(Console& console, std::string_view arguments) {
  std::string_view rest = arguments;
  const std::string_view first = take_word(rest);
  if (arguments.find('=') != std::string_view::npos) {
    const bool has_keyword = (first == "var" || first == "variable") && !rest.starts_with('=');
    console.stopped_kernel().ask(debug::Evaluate{std::string(has_keyword ? rest : arguments)});
  } else if (first == "stepping" && (rest == "lane" || rest == "subgroup")) {
    console.steps_lane = rest == "lane";
  } else if ((first != "pagination" && first != "confirm") || rest != "off") {  // Those two always are.
    fail("Use \"set var NAME = VALUE\", \"set stepping lane\" or \"set stepping subgroup\".");
  }
}

template <std::string debug::DescribeType::Reply::* Field>
void describe_type(Console& console, std::string_view arguments) {
  fmt::print("type = {}\n", console.stopped_kernel().ask(debug::DescribeType{std::string(arguments)}).*Field);
}

const DebugCommand kCommands[] = {
    {"print",
     {"p", "pr", "pri", "prin", "inspect"},
     "[/FORMAT] EXPRESSION",
     "Show a value in this lane, or with /l in every lane\n"
     "Expressions are C's, with swizzles, *p@N for N elements, get_global_id(0) and its like, $lane, "
     "$subgroup,\n"
     "$group, $item and earlier values such as $2. /x is hexadecimal, /t binary, and /o, /d, /u, /z and /c "
     "as in gdb.\n"
     "Examples: print v.xy; print *out@8; print/l i, x, in[i]; print/lx mask",
     print},
    {"printf",
     {},
     "\"FORMAT\", EXPRESSION...",
     "Print as C does\n%s shows any value, such as a vector.",
     print_formatted},
    {"display", {"disp"}, "[/FORMAT] [EXPRESSION]", "Print it at every stop", display},
    {"undisplay", {}, "[NUMBER...]", "Stop doing so", undisplay},
    {"set",
     {},
     "var NAME = VALUE | stepping lane | stepping subgroup",
     "Change a variable in this lane, or how steps go\n"
     "\"print/l NAME = VALUE\" changes it in every lane. After \"set stepping lane\", a step passes over the "
     "lines\n"
     "at which the lane in focus is not active.",
     set},
    {"x",
     {},
     "[/COUNT FORMAT SIZE] ADDRESS",
     "Examine memory\nFORMAT is as for print, or f. SIZE is b, h, w or g. Example: x/8fw out",
     examine},
    {"whatis", {}, "EXPRESSION", "Name its type", describe_type<&debug::DescribeType::Reply::name>},
    {"ptype",
     {},
     "EXPRESSION",
     "Show its type in full",
     describe_type<&debug::DescribeType::Reply::definition>},
};

}  // namespace

std::span<const DebugCommand> data_commands() { return kCommands; }

}  // namespace lockstep::cli
