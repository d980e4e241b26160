#pragma once

#include <filesystem>
#include <string>

namespace lockstep::frontend {

struct HelperReply {
  enum class Status {
    Done,
    PastLimit,
    Failed,  ///< The helper could not be started, or crashed on this request.
  };
  Status status;
  std::string bytes;  ///< The result if it is done, and otherwise the cause, as lines of a build log.
};

/// Has a helper do one job, in the current directory. Starts the helper unless this process has a live one.
/// Thread-safe.
HelperReply ask_helper(const std::filesystem::path& helper, std::string request);

}  // namespace lockstep::frontend
