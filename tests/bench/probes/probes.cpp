#include "tests/bench/probes/probes.hpp"

#include <fmt/core.h>

#include "tests/bench/probes/opencl.hpp"

namespace lockstep::bench {

Measurement run_probe(Words words) {
  const std::map<std::string, Measurement (*)(Words)> probes = {{"kernel", probe_kernel},
                                                                {"first_result", probe_first_result},
                                                                {"launches", probe_launches},
                                                                {"growth", probe_growth}};
  try {
    return probes.at(words.front())(words.subspan(1));
  } catch (const cl::BuildError& error) {
    return {"build failed", error.getBuildLog().at(0).second};
  } catch (const cl::Error& error) {
    return {error.err() == CL_PLATFORM_NOT_FOUND_KHR ? "no platform" : "API error",
            fmt::format("{} returned {}", error.what(), error.err())};
  }
}

}  // namespace lockstep::bench
