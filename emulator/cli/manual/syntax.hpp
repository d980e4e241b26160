#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace lockstep::cli {

struct OptionSyntax {
  std::vector<std::string> names;  ///< With their dashes, the short one first.
  std::string value;               ///< As in --help: "FILE", "auto|jit", "[=KINDS]". Empty for a plain flag.
  std::string help;
  bool needs_value = false;
};

/// What the parser accepts, as plain data for the manual page and for completion.
struct CommandSyntax {
  std::string name;
  std::string help;
  std::string footer;
  std::string file_help;  ///< Empty if it takes no file.
  bool needs_file = false;
  bool takes_program = false;
  std::vector<OptionSyntax> options;
  std::vector<OptionSyntax> settings;
  std::vector<CommandSyntax> commands;
};

/// Whether what follows -- is another program's command line.
bool takes_program(std::string_view command);

/// Leaves out whatever --help hides.
CommandSyntax describe_syntax(const CLI::App& app);

}  // namespace lockstep::cli
