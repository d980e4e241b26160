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

}  // namespace

Host::Host(const Config& config) {
  // A bad setting is refused here, not from inside the command.
  for (unsigned index = 0; index < device::device_count(config); ++index) device::describe(config, index);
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
  // DPC++ would prefer a device on one of its other back ends.
  if (std::getenv("ONEAPI_DEVICE_SELECTOR") == nullptr) environment_["ONEAPI_DEVICE_SELECTOR"] = "opencl:*";
  // Its default list allows only Intel's OpenCL devices.
  if (std::getenv("SYCL_DEVICE_ALLOWLIST") == nullptr) environment_["SYCL_DEVICE_ALLOWLIST"] = "";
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
