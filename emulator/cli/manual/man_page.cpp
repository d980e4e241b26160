#include "emulator/cli/manual/man_page.hpp"

#include <fmt/format.h>

#include <sstream>

#include "emulator/device/settings.hpp"

namespace lockstep::cli {
namespace {

constexpr const char* kEnding = R"(.SH EXIT STATUS
.TP
.B 0
Success.
.TP
.B 1
A kernel fault or a mismatch.
.TP
.B 2
Bad usage or input.
.PP
.B exec
returns its command's status, or 1 if that was 0 and a fault was reported.
.SH SEE ALSO
The full manual starts at
.I share/doc/lockstep/README.md
under the installation's prefix.
)";

/// One line of text, such that roff shows it as it is.
std::string escaped(std::string_view text) {
  std::string result = text.starts_with('.') ? "\\&" : "";
  for (const char character : text) {
    switch (character) {
      case '\\': result += "\\e"; break;
      case '-': result += "\\-"; break;
      case '\'': result += "\\(aq"; break;
      case '~': result += "\\(ti"; break;
      default: result += character;
    }
  }
  return result;
}

void print_entry(std::string_view name, std::string_view value, std::string_view help) {
  const bool is_apart = !value.empty() && !value.starts_with("[=");
  fmt::print(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n", escaped(name), is_apart ? " " : "", escaped(value),
             escaped(help));
}

void print_options(const CommandSyntax& command) {
  for (const OptionSyntax& option : command.options)
    print_entry(fmt::to_string(fmt::join(option.names, ", ")), option.value, option.help);
}

void print_synopsis(const CommandSyntax& command) {
  const auto print_form = [&](std::string_view ending) {
    fmt::print("\\fBlockstep {}\\fR [\\fIOPTIONS\\fR]{}{}\n.br\n", command.name,
               command.settings.empty() ? "" : " [\\fISETTINGS\\fR]", ending);
  };
  if (!command.file_help.empty())
    print_form(command.needs_file || command.takes_program ? " \\fIFILE\\fR" : " [\\fIFILE\\fR]");
  if (command.takes_program) print_form(R"( \-\- \fICOMMAND\fR...)");
  if (command.file_help.empty() && !command.takes_program) print_form("");
}

void print_command(const CommandSyntax& command) {
  fmt::print(".SS {}\n{}.\n", command.name, escaped(command.help));
  if (!command.file_help.empty()) print_entry("", "FILE", command.file_help);
  print_options(command);
  if (command.footer.empty()) return;
  fmt::print(".PP\n.EX\n");
  std::istringstream footer(command.footer);
  for (std::string line; std::getline(footer, line);) fmt::print("{}\n", escaped(line));
  fmt::print(".EE\n");
}

}  // namespace

void print_man_page(const CommandSyntax& tool) {
  fmt::print(".TH LOCKSTEP 1 \"\" \"Lockstep {}\" \"User Commands\"\n.nh\n.ad l\n", LOCKSTEP_VERSION);
  fmt::print(".SH NAME\nlockstep \\- a GPU in software\n.SH SYNOPSIS\n");
  for (const CommandSyntax& command : tool.commands) print_synopsis(command);
  fmt::print(".SH DESCRIPTION\n{}\n", escaped(tool.help));
  print_options(tool);
  fmt::print(".SH COMMANDS\n");
  for (const CommandSyntax& command : tool.commands) print_command(command);
  fmt::print(
      ".SH SETTINGS\nEach is a flag, and an environment variable that the OpenCL driver and the C++ API read "
      "too.\nThe flag wins.\n");
  for (const device::Setting& setting : device::settings())
    print_entry(fmt::format("{}, --{}", setting.variable, setting.name), setting.syntax, setting.help);
  fmt::print("{}", kEnding);
}

}  // namespace lockstep::cli
