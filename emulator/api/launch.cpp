#include "lockstep/launch.hpp"

#include <algorithm>

#include "emulator/api/binding.hpp"
#include "emulator/api/shader_binding.hpp"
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
    if (argument.kind == detail::Argument::Kind::View &&
        (kernel.shader || !kernel.parameters[index].is_const))
      device::record_read(argument.data, argument.count * argument.type.size);
  }
}

LaunchResult run(const detail::DeviceState& owner, const detail::Domain& domain, const device::Kernel& kernel,
                 const device::Arguments& arguments, detail::Faults faults) {
  const device::Range range{.dimensions = domain.dimensions, .global = domain.global, .local = domain.local};
  device::Job job(owner.device, kernel, arguments,
                  domain.counts_groups ? device::range_of_groups(kernel.signature(), range) : range);
  if (owner.exact_subgroups) job.keep_subgroups_exact();
  const auto start = std::chrono::steady_clock::now();
  device::LaunchResult outcome = faults == detail::Faults::Report ? job.run_and_report() : job.run();
  return {std::move(outcome.diagnostics), std::move(outcome.printed),
          std::chrono::steady_clock::now() - start};
}

LaunchResult bind_and_run(const detail::KernelState& state, const detail::Domain& domain,
                          std::span<const detail::Argument> arguments, detail::Faults faults) {
  const device::Description& device = state.owner->description();
  if (!state.specializer)
    return run(*state.owner, domain, state.kernel,
               detail::Binding(state.kernel, device, arguments).arguments(), faults);
  const device::Kernel kernel = state.specializer->apply(state.kernel, device, domain, arguments);
  const detail::ShaderBinding binding(kernel, device, arguments);
  LaunchResult result = run(*state.owner, domain, kernel, binding.arguments(), faults);
  binding.copy_back();
  return result;
}

}  // namespace

std::string to_string(const Diagnostic& diagnostic) { return device::format_diagnostic(diagnostic); }

KernelFault::KernelFault(std::vector<Diagnostic> diagnostics)
    : Error(one_per_line(diagnostics)), diagnostics_(std::move(diagnostics)) {}

LaunchResult detail::launch(const Domain& domain, const Kernel& kernel, std::span<const Argument> arguments,
                            Faults faults) {
  const KernelState& state = *Access::state(kernel);
  return refusing_with<LaunchError>([&] {
    LaunchResult result = bind_and_run(state, domain, arguments, faults);
    if (faults == Faults::Return) {
      device::journal_launch();
      return result;
    }
    record_outputs(state.kernel.signature(), arguments);
    const bool is_checked = state.owner->device->checks().are_on();
    if (std::ranges::any_of(result.diagnostics,
                            [&](const Diagnostic& found) { return is_checked || found.fails_launch; }))
      throw KernelFault(std::move(result.diagnostics));
    return result;
  });
}

}  // namespace lockstep
