#include "emulator/cli/sweep/trial.hpp"

#include <fmt/core.h>

#include <fstream>

#include "emulator/cli/files.hpp"
#include "emulator/cli/text.hpp"

namespace lockstep::cli {
namespace {

constexpr uint64_t kOutputKept = 16 << 10;

std::string read_end(const std::filesystem::path& file) {
  const uint64_t size = std::filesystem::file_size(file);
  std::string text(std::min(size, kOutputKept), '\0');
  std::ifstream(file, std::ios::binary).seekg(size - text.size()).read(text.data(), text.size());
  return text;
}

}  // namespace

std::string Variant::label() const {
  return fmt::format("{}{}{}", profile, profile.empty() ? "" : "/", *config.subgroup_size);
}

std::string Trial::problem() const {
  if (termination.kind != Termination::Kind::Exited) return termination.describe();
  if (faults > 0) return "kernel fault";
  if (!termination.succeeded()) return termination.describe();
  return recording.launches == 0 ? "no kernel ran" : "";
}

Trial run_trial(const std::vector<std::string>& command, const Variant& variant, double timeout) {
  Trial trial{.label = variant.label(), .host = std::make_shared<Host>(variant.config)};
  const std::filesystem::path log = trial.host->folder() / "log",
                              recording = trial.host->folder() / "recording";
  write_file(recording, "");
  Environment environment = trial.host->environment();
  environment[device::kRecordingVariable] = recording;

  const auto start = std::chrono::steady_clock::now();
  trial.termination = run_process({command, environment, log, std::chrono::duration<double>(timeout)});
  trial.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  trial.faults = trial.host->collect().faults;
  trial.output = read_end(log);
  trial.recording = device::read_recording(recording);
  return trial;
}

}  // namespace lockstep::cli
