#include "emulator/cli/run.hpp"

#include <fmt/format.h>

#include <list>
#include <map>

#include "emulator/cli/bindings.hpp"
#include "emulator/cli/data/npy.hpp"
#include "emulator/cli/files.hpp"
#include "emulator/cli/range.hpp"
#include "emulator/cli/text.hpp"
#include "emulator/device/job.hpp"
#include "emulator/device/recording.hpp"

namespace lockstep::cli {
namespace {

struct Expectation {
  size_t buffer;
  Array values;
};

/// What to do with the buffers after the launch. It is all checked before, since a launch may take long.
struct Plan {
  std::vector<size_t> prints;
  std::vector<Expectation> expectations;
  std::map<std::filesystem::path, size_t> saves;
};

Assignment named_assignment(std::string_view text, std::string_view form) {
  const Assignment assignment(text);
  if (assignment.name.empty() || assignment.value.empty()) reject("it is not of the form {}", form);
  return assignment;
}

Plan make_plan(const RunOptions& options, Bindings& bindings) {
  Plan plan;
  for (const std::string& name : options.prints)
    plan.prints.push_back(concerning("--print " + name, [&] { return bindings.find_buffer(name); }));
  for (const std::string& text : options.launch.expectations) {
    concerning("--expect " + text, [&] {
      const Assignment assignment = named_assignment(text, "NAME=VALUE");
      const size_t buffer = bindings.find_buffer(assignment.name);
      plan.expectations.push_back({buffer, bindings.parse(buffer, assignment.value)});
    });
  }
  for (const std::string& text : options.saves) {
    concerning("--save " + text, [&] {
      const Assignment assignment = named_assignment(text, "NAME=FILE");
      const auto path = std::filesystem::path(assignment.value).lexically_normal();
      check_writable(path);
      if (!plan.saves.emplace(path, bindings.find_buffer(assignment.name)).second)
        reject("the file is named twice");
    });
  }
  if (plan.prints.empty() && plan.expectations.empty() && plan.saves.empty() && !options.quiet)
    plan.prints = bindings.outputs();
  return plan;
}

bool meets(const std::string& name, Array actual, const Array& expected, const RunOptions& options) {
  if (actual.bytes.size() != expected.bytes.size()) {
    tell("{} is {}, but {} was expected", name, actual.describe(), expected.describe());
    return false;
  }
  // Where the kernel leaves the type open, the expected values settle it.
  if (actual.type != expected.type) actual = {expected.type, expected.shape, std::move(actual.bytes)};

  const Differences differences = compare(actual, expected, options.tolerance);
  if (differences.count == 0) {
    if (!options.quiet) fmt::print("{}: {} as expected\n", name, counted(actual.count(), "value"));
    return true;
  }
  tell("{} differs in {} of {}", name, differences.count, counted(actual.count(), "value"));
  for (const size_t index : differences.first) {
    fmt::print(stderr, "  {}{} is {}, expected {}\n", name, actual.subscripts(index),
               actual.type.format(actual.get(index)), expected.type.format(expected.get(index)));
  }
  if (differences.count > differences.first.size()) fmt::print(stderr, "  ...\n");
  return false;
}

/// No file is replaced until all have been written.
void save(const Plan& plan, Bindings& bindings) {
  std::list<PendingFile> files;
  for (const auto& [path, buffer] : plan.saves)
    files.emplace_back(path, encode_npy(bindings.contents(buffer)));
  for (PendingFile& file : files) file.commit();
}

}  // namespace

ExitStatus run(const RunOptions& options, const Config& config) {
  const LaunchOptions& launch = options.launch;
  const auto device = std::make_shared<device::Device>(config);
  const std::unique_ptr<Bindings> bound =
      bind_arguments(load_source(launch.source, device->description()), device->description(), launch);
  Bindings& bindings = *bound;
  const device::Kernel& kernel = bindings.kernel();
  const device::Job job(device, kernel, bindings.arguments(), parse_range(launch, kernel.signature()));
  const Plan plan = make_plan(options, bindings);

  bool fine = job.run_and_report().diagnostics.empty();
  if (device::is_recording()) {
    for (const size_t buffer : bindings.outputs()) bindings.record(buffer);
  }
  for (const size_t buffer : plan.prints)
    fmt::print("{}", format_array(bindings.name_of(buffer), bindings.contents(buffer), options.in_full));
  for (const auto& [buffer, values] : plan.expectations)
    fine &= meets(bindings.name_of(buffer), bindings.contents(buffer), values, options);

  if (fine)
    save(plan, bindings);
  else if (!plan.saves.empty())
    tell("nothing was saved, because the run failed");
  return fine ? ExitStatus::Success : ExitStatus::Failure;
}

}  // namespace lockstep::cli
