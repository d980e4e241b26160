#include "lockstep/launch.hpp"

#include "emulator/api/binding.hpp"
#include "emulator/api/state.hpp"
#include "emulator/device/job.hpp"
#include "emulator/device/journal.hpp"
#include "emulator/device/recording.hpp"

namespace lockstep {
namespace {

std::string one_per_line(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += (text.empty() ? "" : "\n") + to_string(diagnostic);
  return text;
}

/// The host can read a view without asking, so a sweep compares whatever a launch may have written.
void record_outputs(const frontend::Kernel& kernel, std::span<const detail::Argument> arguments) {
  for (size_t index = 0; index < arguments.size(); ++index) {
    const detail::Argument& argument = arguments[index];
    if (argument.kind == detail::Argument::Kind::View && !kernel.parameters[index].is_const)
      device::record_read(argument.data, argument.count * argument.type.size);
  }
}

}  // namespace

std::string to_string(const Diagnostic& diagnostic) { return device::format_diagnostic(diagnostic); }

KernelFault::KernelFault(std::vector<Diagnostic> diagnostics)
    : Error(one_per_line(diagnostics)), diagnostics_(std::move(diagnostics)) {}

LaunchResult detail::launch(const Domain& domain, const Kernel& kernel, std::span<const Argument> arguments,
                            Faults faults) {
  const KernelState& state = *Access::state(kernel);
  return refusing_with<LaunchError>([&] {
    const Binding binding(state.kernel, state.owner->description(), arguments);
    device::Job job(state.owner->device, state.kernel, binding.arguments(),
                    {.dimensions = domain.dimensions, .global = domain.global, .local = domain.local});
    if (state.owner->exact_subgroups) job.keep_subgroups_exact();

    const auto start = std::chrono::steady_clock::now();
    device::LaunchResult outcome = faults == Faults::Report ? job.run_and_report() : job.run();
    LaunchResult result{outcome.diagnostics, std::move(outcome.printed),
                        std::chrono::steady_clock::now() - start};
    if (faults == Faults::Return) {
      device::journal_launch();
      return result;
    }
    record_outputs(state.kernel.signature(), arguments);
    if (device::fails_command(outcome)) throw KernelFault(std::move(result.diagnostics));
    return result;
  });
}

}  // namespace lockstep
