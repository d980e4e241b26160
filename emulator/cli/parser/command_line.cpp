#include "emulator/cli/parser/command_line.hpp"

#include <CLI/CLI.hpp>

#include "emulator/cli/compile.hpp"
#include "emulator/cli/debug/debug.hpp"
#include "emulator/cli/exec.hpp"
#include "emulator/cli/info.hpp"
#include "emulator/cli/manual/completion.hpp"
#include "emulator/cli/manual/man_page.hpp"
#include "emulator/cli/parser/mistakes.hpp"
#include "emulator/cli/parser/options.hpp"
#include "emulator/cli/registration.hpp"
#include "emulator/cli/run.hpp"
#include "emulator/cli/sweep/sweep.hpp"
#include "emulator/device/settings.hpp"

namespace lockstep::cli {
namespace {

constexpr const char* kValueHelp = R"(Values:
  3, -1.5, 0xff, 1,2,3,4      a scalar, a vector or the contents of a buffer
  FILE.npy                    a NumPy array of the parameter's type
  zeros:N, iota:N, fill:N:V   a buffer of N elements; N may be a shape, as in 16x16
  undefined:N                 zeros that --check takes for uninitialised
  random:N[:SEED[:LOW:HIGH]]  seeded values, by default from 0 to 1, or to 100 if whole
  local:N                     N elements of local memory
  float:1,int:2               the members of a struct

A shader's arguments go by the name of a block, a member or a specialisation constant, or by SET.BINDING.

Examples:
  lockstep run scale.comp --groups 8 --arg data=iota:512 --arg 0.1=zeros:512 --arg factor=0.5
  lockstep run add.cl --global 512 --arg a=iota:512 --arg b=b.npy --arg sum=zeros:512 --save sum=sum.npy)";

constexpr const char* kSweepHelp = R"(Examples:
  lockstep sweep sum.cl --global 256 --local 128 --arg in=iota:256 --arg out=zeros:2
  lockstep sweep --sizes 8,32,64 -- ./my_tests

'lockstep run --help' lists the forms of values.)";

constexpr const char* kDebugHelp = R"(Examples:
  lockstep debug sum.cl --global 256 --local 128 --arg in=iota:256 --arg out=zeros:2
  lockstep debug --subgroup-size 16 -- ./my_program

The commands are gdb's, and 'help' at the prompt lists them.)";

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "lockstep " LOCKSTEP_VERSION);
    app_.get_formatter()->column_width(32);
    app_.require_subcommand(0, 1);
    add_run();
    add_exec();
    add_sweep();
    add_debug();
    add_compile();
    add_info();
    add_registration("register", "Make Lockstep a platform for every OpenCL program", register_icd);
    add_registration("unregister", "Remove that registration", unregister_icd);
    // For the build and the shells' scripts, so they are in no group that --help shows.
    add_command("man-page", "", [&] { print_man_page(describe_syntax(app_)); }).group("");
    add_command("complete", "", [&] { print_completions(describe_syntax(app_), command_); }).group("");
  }

  int dispatch(std::vector<std::string> words) {
    debug_.own_words = words;
    const std::string first_word = words.empty() ? "" : words.front();
    // What follows -- is another program's command line, and none of our parser's business.
    if (takes_program(first_word) || first_word == "complete") {
      const auto separator = std::ranges::find(words, "--");
      if (separator != words.end()) command_.assign(separator + 1, words.end());
      words.erase(separator, words.end());
    }
    std::ranges::reverse(words);
    try {
      app_.parse(words);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      reject_usage(error, first_word);
    }
    if (!app_.get_subcommands().empty()) return status_;
    std::cerr << app_.help();
    return static_cast<int>(ExitStatus::BadInput);
  }

 private:
  [[noreturn]] void reject_usage(const CLI::ParseError& error, const std::string& first_word) const {
    if (app_.get_subcommands().empty()) reject("'{}' is not a command. See 'lockstep --help'.", first_word);
    const CLI::App& command = *app_.get_subcommands().front();
    std::string cause = error.what();
    if (first_word != command.get_name())
      cause = fmt::format("the command comes first: move '{}' after '{}'", first_word, command.get_name());
    else if (dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr && !command.remaining().empty())
      cause = explain_stray_word(describe_syntax(command), debug_.own_words, command.remaining().front());
    reject("{}\nSee 'lockstep {} --help'.", cause, command.get_name());
  }

  CLI::App& add_command(const std::string& name, const std::string& help, std::function<void()> action) {
    return *app_.add_subcommand(name, help)->callback(std::move(action));
  }

  void add_settings(CLI::App& command) {
    for (const device::Setting& setting : device::settings()) {
      const std::string name = std::string("--") + setting.name;
      // A sweep's --timeout is its own, and limits whole runs.
      if (command.get_option_no_throw(name) != nullptr) continue;
      const auto keep = [&](const std::string& text) { flags_.emplace_back(&setting, text); };
      CLI::Option* option =
          setting.implied == nullptr
              ? command.add_option_function<std::string>(name, keep, setting.help)
              : command.add_flag(name + '{' + setting.implied + '}', setting.help)->each(keep);
      option->option_text(setting.syntax)->group("Settings (also as LOCKSTEP_* variables)");
    }
  }

  Config config() const {
    Config config = device::config_from_environment();
    for (const auto& flag : flags_)
      concerning(std::string("--") + flag.first->name, [&] { flag.first->parse(config, flag.second); });
    return config;
  }

  void add_run() {
    CLI::App& command =
        add_command("run", "Run one kernel", [&] { status_ = static_cast<int>(run(run_, config())); });
    add_run_options(command, run_)->required();
    add_settings(command);
    command.footer(kValueHelp);
  }

  void add_debug() {
    CLI::App& command = add_command("debug", "Run a kernel or a program under the debugger", [&] {
      debug_.command = command_;
      status_ = run_debugger(debug_, config());
    });
    command.add_option("--commands", debug_.script, "Take the commands from this file, and then quit")
        ->option_text("FILE");
    add_repeated(command, "-x", debug_.start_files, "FILE", "Run the commands in this file first");
    add_run_options(command, debug_.run);
    add_settings(command);
    command.footer(kDebugHelp);
  }

  void add_exec() {
    CLI::App& command =
        *app_.add_subcommand("exec", "Run a program with Lockstep as its only OpenCL platform");
    command.prefix_command()->callback([&] {
      // With no file to mistake it for, the program needs no -- before it.
      if (const std::vector<std::string> rest = command.remaining(); !rest.empty()) {
        if (!command_.empty() || rest.front().starts_with('-')) throw CLI::ExtrasError(rest);
        command_ = rest;
      }
      if (command_.empty()) throw CLI::RequiredError("-- COMMAND");
      status_ = exec(command_, config());
    });
    add_settings(command);
    command.footer("Example:\n  lockstep exec --subgroup-size 16 -- python3 my_tests.py");
  }

  void add_sweep() {
    CLI::App& command =
        add_command("sweep", "Run a kernel or a program at every subgroup size, and compare", [&] {
          sweep_.command = command_;
          status_ = static_cast<int>(sweep(sweep_, config()));
        });
    add_launch_options(command, sweep_.launch);
    add_repeated(command, "--sizes", sweep_.sizes, "N,...",
                 "The subgroup sizes (default: all of the device's)")
        ->delimiter(',');
    add_repeated(command, "--profiles", sweep_.profiles, "NAME,...|all",
                 "Go through these devices, each at its own sizes")
        ->delimiter(',');
    add_repeated(command, "--ignore", sweep_.rules.ignored, "BUFFER", "Do not compare this buffer")
        ->delimiter(',');
    add_repeated(command, "--unordered", sweep_.rules.unordered, "BUFFER",
                 "Compare this buffer's values in any order")
        ->delimiter(',');
    add_amount(command, "--rtol", "X", "Relative tolerance of floats (default 1e-4 for float)",
               [&](double given) { sweep_.rules.relative_tolerance = given; });
    add_amount(command, "--atol", "X", "Absolute tolerance (default: rtol times the buffer's median)",
               [&](double given) { sweep_.rules.absolute_tolerance = given; });
    add_amount(command, "--timeout", "SECONDS", "The limit on each run, or 0 for none",
               [&](double given) { sweep_.timeout = given; });
    command.add_option("--junit", sweep_.junit, "Write JUnit XML")->option_text("FILE");
    add_settings(command);
    command.footer(kSweepHelp);
  }

  void add_compile() {
    CLI::App& command = add_command("compile", "Compile ahead of time, or show a kernel's code",
                                    [&] { compile(compile_, config()); });
    add_launch_options(command, compile_.launch)->required();
    command.remove_option(command.get_option("--expect"));
    command
        .add_option("--emit", compile_.emit, "What to write (default binary, for clCreateProgramWithBinary)")
        ->check(CLI::IsMember(output_forms()))
        ->option_text(CLI::detail::join(output_forms(), "|"));
    command
        .add_option("-o,--output", compile_.output, "Where (default: NAME.bin, NAME.spv or standard output)")
        ->option_text("FILE");
    command
        .add_flag("--explain", compile_.explains,
                  "List each gather, scatter, per-lane fallback and bounds check")
        ->excludes("--emit");
    add_settings(command);
  }

  void add_info() {
    CLI::App& command = add_command(
        "info", "Describe the device, or a file's entry points and arguments",
        [&] { described_.file.empty() ? print_info(config()) : print_module_info(described_, config()); });
    add_source_options(command, described_);
    add_settings(command);
  }

  void add_registration(const std::string& name, const std::string& help,
                        void (*action)(const std::filesystem::path&)) {
    add_command(name, help, [this, action] { action(vendors_); })
        .add_option("--vendors", vendors_, "The OpenCL loader's folder (default " + vendors_ + ")")
        ->option_text("FOLDER");
  }

  CLI::App app_{
      "Lockstep is a GPU in software: it runs kernels and compute shaders on subgroups of any size.",
      "lockstep"};
  std::vector<std::pair<const device::Setting*, std::string>> flags_;
  std::vector<std::string> command_;
  RunOptions run_;
  SweepOptions sweep_;
  DebugOptions debug_;
  CompileOptions compile_;
  SourceOptions described_;
  std::string vendors_ = default_vendors_folder();
  int status_ = 0;
};

}  // namespace

int run_command_line(std::vector<std::string> words) { return CommandLine().dispatch(std::move(words)); }

}  // namespace lockstep::cli
