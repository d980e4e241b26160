#include "emulator/cli/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <optional>

#include "emulator/cli/bindings.hpp"
#include "emulator/cli/data/npy.hpp"
#include "emulator/cli/data/npy_dtype.hpp"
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

struct Save {
  std::filesystem::path path;
  size_t buffer;
};

/// What to do with the buffers after the launch. It is all checked before, since a launch may take long.
struct Plan {
  std::vector<size_t> prints;
  std::vector<Expectation> expectations;
  std::vector<Save> saves;
};

Assignment named_assignment(std::string_view text, std::string_view form) {
  const Assignment assignment(text);
  if (assignment.name.empty() || assignment.value.empty()) reject("it is not of the form {}", form);
  return assignment;
}

bool is_same_file(const std::filesystem::path& first, const std::filesystem::path& second) {
  const auto resolved = [](const std::filesystem::path& path) {
    std::error_code is_pipe;
    const std::filesystem::path target = weakly_canonical(absolute(path), is_pipe);
    return is_pipe ? path : target;
  };
  return resolved(first) == resolved(second);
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
      const std::filesystem::path path = assignment.value;
      check_writable(path);
      if (std::ranges::any_of(plan.saves,
                              [&](const Save& earlier) { return is_same_file(earlier.path, path); }))
        reject("the file is named twice");
      plan.saves.push_back({path, bindings.find_buffer(assignment.name)});
    });
  }
  if (plan.prints.empty() && plan.expectations.empty() && plan.saves.empty() && !options.quiet)
    plan.prints = bindings.outputs();
  return plan;
}

std::string describe_value(const Array& actual, const Array& expected, size_t index) {
  return fmt::format("{} is {}, expected {}", actual.subscripts(index), actual.type.format(actual.get(index)),
                     expected.type.format(expected.get(index)));
}

std::string describe_member(const Array& actual, const Array& expected, const StructLayout& layout,
                            size_t byte) {
  const ElementType type = layout.type_at(byte % layout.size);
  return fmt::format("[{}] at byte {} is {}, expected {}", byte / layout.size, byte % layout.size,
                     type.format(type.load(&actual.bytes[byte])),
                     type.format(type.load(&expected.bytes[byte])));
}

bool meets(const std::string& name, Array actual, const Array& expected, const RunOptions& options) {
  if (actual.bytes.size() != expected.bytes.size()) {
    tell("{} is {}, but {} was expected", name, actual.describe(), expected.describe());
    return false;
  }
  // Where the kernel leaves the type open, the expected values settle it.
  if (actual.type != expected.type) actual = {expected.type, expected.shape, std::move(actual.bytes)};
  std::optional<StructLayout> layout;
  if (expected.holds_structs()) layout = Dtype(parse_python_literal(expected.compound_dtype)).layout();

  const Differences differences = layout ? compare_structs(actual.bytes, expected.bytes, *layout,
                                                           [&](const Array&) { return options.tolerance; })
                                         : compare(actual, expected, options.tolerance);
  const std::string values =
      counted(layout ? layout->count_values(actual.bytes.size()) : actual.count(), "value");
  if (differences.count == 0) {
    if (!options.quiet) fmt::print("{}: {} as expected\n", name, values);
    return true;
  }
  tell("{} differs in {} of {}", name, differences.count, values);
  for (const size_t index : differences.first) {
    fmt::print(
        stderr, "  {}{}\n", name,
        layout ? describe_member(actual, expected, *layout, index) : describe_value(actual, expected, index));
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
