#include "emulator/cli/parser/options.hpp"

#include <array>
#include <cmath>

#include "emulator/cli/text.hpp"

namespace lockstep::cli {

CLI::Option* add_repeated(CLI::App& app, const std::string& names, std::vector<std::string>& values,
                          const std::string& syntax, const std::string& help) {
  return app
      .add_option(
          names,
          [&](const CLI::results_t& results) {
            values = results;
            return true;
          },
          help)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->option_text(syntax);
}

void add_amount(CLI::App& app, const std::string& name, const std::string& syntax, const std::string& help,
                const std::function<void(double)>& keep) {
  const auto complain = [](const std::string& text) {
    const auto number = parse_whole<double>(text);
    return number && std::isfinite(*number) && *number >= 0 ? "" : "'" + text + "' is not a number from 0 up";
  };
  app.add_option_function<double>(name, keep, help)->option_text(syntax)->check(complain);
}

CLI::Option* add_source_options(CLI::App& app, SourceOptions& source) {
  CLI::Option* file = app.add_option("file", source.file,
                                     "OpenCL C, GLSL (.comp), SPIR-V (.spv, .spvasm) or a program binary")
                          ->option_text(" ");
  const std::array options = {
      app.add_option("-k,--kernel", source.kernel, "The kernel, if the file has several")
          ->option_text("NAME"),
      add_repeated(app, "-D,--define", source.defines, "NAME[=VALUE]", "Define a macro"),
      add_repeated(app, "-I,--include", source.include_folders, "FOLDER", "Look for headers here too"),
      app.add_option("--build-options", source.build_options,
                     "As clBuildProgram takes them (default -cl-std=CL3.0)")
          ->option_text("TEXT"),
  };
  for (CLI::Option* option : options) option->needs(file);
  return file;
}

CLI::Option* add_launch_options(CLI::App& app, LaunchOptions& launch) {
  CLI::Option* file = add_source_options(app, launch.source);
  const std::array options = {
      app.add_option("-g,--global", launch.global, "Work-items in all: 512, 64x64 or 8,8,8")
          ->option_text("SIZE"),
      app.add_option("--groups", launch.groups, "Or work-groups in all, as vkCmdDispatch takes them")
          ->option_text("SIZE")
          ->excludes("--global"),
      app.add_option("-l,--local", launch.local, "Work-items in a work-group")->option_text("SIZE"),
      app.add_option("--offset", launch.offset, "The first global id")->option_text("X[,Y[,Z]]"),
      add_repeated(app, "-a,--arg", launch.arguments, "[NAME=]VALUE",
                   "An argument, by name, by position or in order"),
      add_repeated(app, "--expect", launch.expectations, "NAME=VALUE",
                   "Fail unless the buffer ends up like this"),
  };
  for (CLI::Option* option : options) option->needs(file);
  return file;
}

CLI::Option* add_run_options(CLI::App& command, RunOptions& options) {
  CLI::Option* file = add_launch_options(command, options.launch);
  add_amount(command, "--rtol", "X", "Relative tolerance of --expect (default 0)",
             [&](double given) { options.tolerance.relative = given; });
  add_amount(command, "--atol", "X", "Absolute tolerance of --expect (default 0)",
             [&](double given) { options.tolerance.absolute = given; });
  add_repeated(command, "--save", options.saves, "NAME=FILE",
               "Write the buffer as .npy, if the run succeeds");
  add_repeated(command, "--print", options.prints, "NAME",
               "Show the buffer (default: the outputs, if nothing else is asked)")
      ->delimiter(',');
  command.add_flag("--full", options.in_full, "Show long buffers in full");
  command.add_flag("-q,--quiet", options.quiet, "Show only what is asked for, and failures");
  return file;
}

}  // namespace lockstep::cli
