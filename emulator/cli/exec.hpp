#pragma once

#include <string>
#include <vector>

#include "emulator/cli/process/process.hpp"
#include "emulator/device/journal.hpp"
#include "lockstep/config.hpp"

namespace lockstep::cli {

/// The surroundings in which a command finds Lockstep as its only platform, and leaves a journal.
class Host {
 public:
  explicit Host(const Config& config);

  const Environment& environment() const { return environment_; }
  const std::filesystem::path& folder() const { return folder_.path(); }
  std::filesystem::path journal_file() const { return folder() / "journal"; }

  /// Tells the user what the journal says of a command that has exited, and returns our own exit status.
  int conclude(const Termination& termination) const;

  /// Once the command has ended: adds its faults to the report, if one is asked for, and reads its journal.
  device::Journal collect() const;

 private:
  TemporaryDirectory folder_;
  Environment environment_;
  std::string report_;
};

/// Returns the exit status. Throws Interrupted if a signal ended the command.
int exec(const std::vector<std::string>& command, const Config& config);

}  // namespace lockstep::cli
