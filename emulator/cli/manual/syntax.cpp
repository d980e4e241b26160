#include "emulator/cli/manual/syntax.hpp"

#include <CLI/App.hpp>

namespace lockstep::cli {
namespace {

OptionSyntax describe_option(const CLI::Option& option) {
  OptionSyntax syntax{.value = option.get_option_text(),
                      .help = option.get_description(),
                      .needs_value = option.get_items_expected_min() > 0};
  for (const std::string& name : option.get_snames()) syntax.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) syntax.names.push_back("--" + name);
  return syntax;
}

}  // namespace

bool takes_program(std::string_view command) {
  return command == "exec" || command == "sweep" || command == "debug";
}

CommandSyntax describe_syntax(const CLI::App& app) {
  CommandSyntax syntax{.name = app.get_name(),
                       .help = app.get_description(),
                       .footer = app.get_footer(),
                       .takes_program = takes_program(app.get_name())};
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_positional()) {
      syntax.file_help = option->get_description();
      syntax.needs_file = option->get_required();
    } else if (option->get_group().starts_with("Settings")) {
      syntax.settings.push_back(describe_option(*option));
    } else if (!option->get_group().empty()) {
      syntax.options.push_back(describe_option(*option));
    }
  }
  for (const CLI::App* command : app.get_subcommands({})) {
    if (!command->get_group().empty()) syntax.commands.push_back(describe_syntax(*command));
  }
  return syntax;
}

}  // namespace lockstep::cli
