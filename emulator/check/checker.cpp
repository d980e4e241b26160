#include "emulator/check/checker.hpp"

#include "emulator/check/instrument/instrument.hpp"
#include "emulator/check/instrument/waits.hpp"
#include "emulator/check/worker_checker.hpp"

namespace lockstep::check {
namespace {

using Parameter = frontend::KernelParameter;

/// Past this many forms of one kernel, further launches have everything watched.
constexpr size_t kMostForms = 8;

}  // namespace

struct CheckedKernel::State {
  /// Whether accesses through an argument, or through any other pointer to its memory, could race.
  bool may_race(size_t index, const std::vector<Argument>& arguments) const {
    bool is_written = pointers.rootless_usage().is_written;
    bool is_only_atomic = pointers.rootless_usage().is_only_atomic;
    for (size_t other = 0; other < arguments.size(); ++other) {
      if (!arguments[other].bounds.overlaps(arguments[index].bounds)) continue;
      is_written |= pointers.usage_of(other).is_written;
      is_only_atomic &= pointers.usage_of(other).is_only_atomic;
    }
    return is_written && !is_only_atomic;
  }

  /// Whether the checker has any other reason to see them.
  bool matters(size_t index, const LaunchState& launch) const {
    const Argument& argument = launch.setup.arguments[index];
    const Pointers::Usage usage = pointers.usage_of(index);
    const Tracked tracked = find_tracked(argument.bounds.base);
    // Settling comes first, as it also speeds the checks on a buffer that is now wholly defined.
    if (tracked.contents && !tracked.contents->settle()) return true;
    const auto is_mapped = [&](const Mapping& mapping) {
      return argument.bounds.overlaps({mapping.address, mapping.size});
    };
    return argument.offset % usage.alignment != 0 || !argument.may_read ||
           (usage.is_written && !argument.may_write) || usage.has_ordered_atomics ||
           (has_fences && usage.has_atomics) || std::ranges::any_of(launch.mappings, is_mapped);
  }

  /// Unless `may_spare`, every argument is taken to race, which makes more launches share one form.
  Watch choose_watch(size_t index, const LaunchState& launch, bool may_spare) const {
    const Parameter& parameter = signature.parameters[index];
    if (parameter.kind != Parameter::Kind::Pointer || parameter.is_pipe) return Watch::Nothing;
    if (parameter.space == isa::Space::Local) return Watch::Everything;
    const bool is_of_interest = matters(index, launch);
    const bool races = !may_spare || may_race(index, launch.setup.arguments);
    if (!races && !is_of_interest) return Watch::Nothing;
    return parameter.image ? Watch::Races : races ? Watch::Everything : Watch::Contents;
  }

  std::shared_ptr<const Instrumented> form_for(const LaunchState& launch) {
    std::vector<Watch> watches(subject.kernel().parameters.size());
    const auto choose = [&](bool may_spare) {
      for (size_t index = 0; index < signature.parameters.size(); ++index)
        watches[index] = choose_watch(index, launch, may_spare);
    };
    choose(true);
    const std::lock_guard lock(mutex);
    if (!forms.contains(watches) && forms.size() >= kMostForms) choose(false);
    std::shared_ptr<const Instrumented>& form = forms[watches];
    if (!form) {
      Instrumented made = instrument(subject, pointers, watches);
      if (finds_deadlocks) watch_polling_loops(made);
      form = std::make_shared<const Instrumented>(std::move(made));
    }
    return form;
  }

  const frontend::Kernel& signature;
  const Subject subject;
  const bool finds_deadlocks;
  const Pointers pointers{subject};
  const bool has_fences = subject.sites.has(Site::Fence);
  std::mutex mutex;
  std::map<std::vector<Watch>, std::shared_ptr<const Instrumented>> forms;
};

CheckedKernel::CheckedKernel(const frontend::Program& program, size_t kernel, Check kinds,
                             bool finds_deadlocks)
    : state_(new State{program.kernels[kernel],
                       {program.module, program.kernels[kernel].function, kinds},
                       finds_deadlocks}) {}

CheckedKernel::~CheckedKernel() = default;

Checker::Checker(CheckedKernel& kernel, Setup setup) : state_(std::make_unique<LaunchState>()) {
  state_->setup = std::move(setup);
  if (state_->setup.kinds & Check::Api) state_->mappings = current_mappings();
  state_->kernel = kernel.state_->form_for(*state_);
}

Checker::~Checker() = default;

std::shared_ptr<const isa::Module> Checker::instrumented() const {
  return {state_->kernel, &state_->kernel->module};
}

std::unique_ptr<engine::WorkerObserver> Checker::attach(const engine::Worker& worker) {
  return make_worker_checker(*state_, worker);
}

std::vector<Diagnostic> Checker::take_diagnostics() { return state_->findings.take(); }

}  // namespace lockstep::check
