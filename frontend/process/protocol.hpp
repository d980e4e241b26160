#pragma once

#include <string>
#include <string_view>
#include <tuple>

// Clang and glslang abort, overflow their stacks or never end on some input, so each runs in a helper
// process. The host keeps one control socket to it, and sends over that one end of a new connection for each
// job. The job goes down the connection. Back comes whatever the compiler prints, which is nothing unless it
// crashes or meets a limit, then a zero byte and the result.

namespace lockstep::frontend {

/// The control socket's number in the helper.
inline constexpr int kControlDescriptor = 3;
inline constexpr const char* kServeOption = "--serve";

/// How the last words of a job begin when it ends at a limit.
inline constexpr std::string_view kPastLimit = "error: the source is past the limit of ";

struct HelperJob {
  std::string request;
  std::string directory;  ///< The host's current one.

  auto fields() { return std::tie(request, directory); }
};

}  // namespace lockstep::frontend
