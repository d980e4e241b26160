#include "emulator/cli/debug/debug.hpp"

#include <unistd.h>

#include "emulator/cli/debug/command.hpp"
#include "emulator/cli/debug/signals.hpp"
#include "emulator/debug/debugger.hpp"
#include "emulator/debug/text.hpp"

namespace lockstep::cli {
namespace {

constexpr const char* kPrompt = "(lockstep) ";

void converse(Console& console) {
  std::string repeated;
  while (!console.is_quitting) {
    const std::optional<Input::Line> line = console.input.read(kPrompt);
    if (!line) return;
    repeated = execute(
        console, line->is_typed && debug::trim(line->text).empty() ? std::string(repeated) : line->text);
  }
}

}  // namespace

int run_debugger(const DebugOptions& options, const Config& config) {
  const bool is_one_kernel = options.command.empty();
  if (is_one_kernel == options.run.launch.source.file.empty())
    reject("give either a kernel's file or -- COMMAND");
  // A kernel's file is debugged as any program is. That program is this same command, which finds itself
  // here.
  if (is_one_kernel && debug::Debugger::attached() != nullptr)
    return static_cast<int>(run(options.run, config));
  Command command{is_one_kernel ? options.own_words : options.command};
  if (is_one_kernel)
    command.arguments.insert(command.arguments.begin(), std::filesystem::read_symlink("/proc/self/exe"));
  // The program must not swallow commands that are piped to us.
  command.reads_nothing = options.script.empty() && isatty(STDIN_FILENO) == 0;

  catch_signals();
  std::optional<Console> console;
  Input input(options.script.empty(), [&](std::string_view before) { return completions(*console, before); });
  console.emplace(std::move(command), config, is_one_kernel, input);
  if (!options.script.empty()) input.insert_script(options.script);
  for (auto file = options.start_files.rbegin(); file != options.start_files.rend(); ++file)
    input.insert_script(*file);
  if (is_one_kernel && console->engine() == nullptr) return console->exit_status();
  if (input.is_terminal())
    fmt::print(
        "Set a breakpoint and \"run\", or \"start\" to stop in the first kernel. \"help\" lists the "
        "commands.\n");
  converse(*console);
  return console->exit_status();
}

}  // namespace lockstep::cli
