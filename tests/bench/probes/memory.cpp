#include "tests/bench/probes/memory.hpp"

#include <malloc.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cctype>
#include <filesystem>
#include <fstream>
#include <string>

namespace lockstep::bench {
namespace {

namespace fs = std::filesystem;

/// 0 if the process has gone.
long status_field(const fs::path& process, const std::string& name) {
  std::ifstream status(process / "status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(name)) return std::stol(line.substr(name.size()));
  }
  return 0;
}

double peak_of(const fs::path& process) { return status_field(process, "VmHWM:") / 1024.0; }

bool descends_from_us(const fs::path& process) {
  const long parent = status_field(process, "PPid:");
  return parent == getpid() || (parent != 0 && descends_from_us("/proc/" + std::to_string(parent)));
}

double reset_peak() {
  malloc_trim(0);  // Or what we have freed would be the platform's for nothing.
  std::ofstream("/proc/self/clear_refs") << "5";  // Makes the peak what is resident now.
  return peak_of("/proc/self");
}

}  // namespace

MemoryWatch::MemoryWatch() : baseline_(reset_peak()) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // A helper that detaches itself stays our descendant.
}

double MemoryWatch::peak() const { return peak_of("/proc/self") - baseline_; }

double MemoryWatch::helpers() {
  double total = 0;
  for (const fs::path& process : fs::directory_iterator("/proc")) {
    if (std::isdigit(process.filename().native().front()) != 0 && descends_from_us(process))
      total += peak_of(process);
  }
  return total;
}

}  // namespace lockstep::bench
