#include "emulator/cli/exec.hpp"

#include <cstdlib>

#include "emulator/cli/error.hpp"
#include "emulator/cli/files.hpp"
#include "emulator/cli/registration.hpp"
#include "emulator/cli/text.hpp"
#include "emulator/device/checks/report_file.hpp"
#include "emulator/device/description.hpp"
#include "emulator/device/settings.hpp"

namespace lockstep::cli {

namespace {

/// The command may be many processes, which all add to it.
constexpr const char* kFaultsFile = "faults.jsonl";

/// In a SYCL reduction, work-items step through the data by their group's size. A CPU wants short steps.
constexpr uint64_t kReductionGroupSize = 32;

}  // namespace

Host::Host(const Config& config) {
  // A bad setting is refused here, not from inside the command.
  uint64_t reduction_group_size = kReductionGroupSize;
  for (unsigned index = 0; index < device::device_count(config); ++index)
    reduction_group_size = std::min(reduction_group_size, device::describe(config, index).max_group_size);
  write_vendor_file(folder());
  write_file(journal_file(), "");

  environment_ = {
      // A folder is the one form of this variable that both ocl-icd and the Khronos loader accept. The latter
      // also loads whatever OCL_ICD_FILENAMES lists.
      {"OCL_ICD_VENDORS", folder()},
      {"OCL_ICD_FILENAMES", std::nullopt},
      {"OCL_ICD_DEFAULT_PLATFORM", std::nullopt},
      {device::kJournalVariable, journal_file()},
  };
  const auto set_default = [&](const char* name, const std::string& value) {
    if (std::getenv(name) == nullptr) environment_[name] = value;
  };
  // DPC++ would prefer a device on one of its other back ends, and its own list allows only Intel's on
  // OpenCL.
  set_default("ONEAPI_DEVICE_SELECTOR", "opencl:*");
  set_default("SYCL_DEVICE_ALLOWLIST", "");
  set_default("SYCL_REDUCTION_PREFERRED_WORKGROUP_SIZE", fmt::format("*:{}", reduction_group_size));
  for (const device::Setting& setting : device::settings()) {
    const std::string value = setting.format(config);
    environment_[setting.variable] = value.empty() ? std::nullopt : std::optional(value);
  }
  device::start_report(report_ = config.report);
  if (!report_.empty()) environment_["LOCKSTEP_REPORT"] = folder() / kFaultsFile;
}

device::Journal Host::collect() const {
  device::merge_into_report(report_, folder() / kFaultsFile);
  return device::read_journal(journal_file());
}

int Host::conclude(const Termination& termination) const {
  const device::Journal journal = collect();
  if (!journal.kernel_ran) tell("note: no kernel ran");
  if (journal.faults == 0) return termination.code;
  tell("{} reported", counted(journal.faults, "kernel fault was", "kernel faults were"));
  return termination.succeeded() ? static_cast<int>(ExitStatus::Failure) : termination.code;
}

int exec(const std::vector<std::string>& command, const Config& config) {
  const HeldSignals held;
  const Host host(config);
  const Termination termination = run_process({command, host.environment()});
  if (termination.kind == Termination::Kind::Signalled) {
    host.collect();
    throw Interrupted{termination.code};
  }
  return host.conclude(termination);
}

}  // namespace lockstep::cli
