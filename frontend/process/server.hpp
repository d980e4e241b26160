#pragma once

#include <string>
#include <string_view>

#include "frontend/process/limits.hpp"

namespace lockstep::frontend {

/// What a helper does for its host.
struct Service {
  /// Gives the result of a request. Both are messages of wire.hpp.
  std::string (*answer)(std::string_view request);
  JobLimits limits;
};

/// Leaves behind a process that does the jobs sent over the control socket, until the host closes it. Gives
/// the exit status.
int start_server(const Service& service);

}  // namespace lockstep::frontend
