#include "tests/bench/runner.hpp"

#include <fmt/format.h>

#include <fstream>
#include <iomanip>
#include <sstream>

#include "tests/bench/probes/probes.hpp"

namespace lockstep::bench {
namespace {

namespace fs = std::filesystem;

fs::path own_program() { return fs::read_symlink("/proc/self/exe"); }

Measurement with_figures(Measurement run) {
  std::istringstream lines(run.detail);
  std::string heading;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string name, colon;
    double number = 0;
    if (!(words >> name)) continue;
    if (words >> colon >> number && colon == ":") {
      run.figures[heading + name] = number;
    } else {
      heading = name + " ";
    }
  }
  return run;
}

}  // namespace

fs::path program_beside_us(const std::string& name) { return own_program().replace_filename(name); }

Platform Platform::parse(const std::vector<std::string>& words) {
  if (words.size() < 2) throw std::runtime_error("--platform takes NAME ICD [VARIABLE=VALUE...]");
  if (!fs::exists(words[1])) throw std::runtime_error(fmt::format("'{}' does not exist", words[1]));
  Platform platform{words[0], {{"OCL_ICD_VENDORS", fs::absolute(words[1])}}};
  for (const std::string& assignment : std::span(words).subspan(2)) {
    const size_t equals = assignment.find('=');
    if (equals == std::string::npos)
      throw std::runtime_error(fmt::format("'{}' is not of the form VARIABLE=VALUE", assignment));
    platform.environment[assignment.substr(0, equals)] = assignment.substr(equals + 1);
  }
  return platform;
}

Platform Platform::with(const std::string& variable, const std::string& value) const {
  Platform changed = *this;
  changed.environment[variable] = value;
  return changed;
}

Measurement Runner::execute(const Platform& platform, const std::vector<std::string>& command,
                            const Cache& cache) const {
  const cli::TemporaryDirectory folder;
  const fs::path log = folder.path() / "log";
  cli::Environment environment = platform.environment;
  // Unless the platform names a cache of its own. A variable with no value is removed.
  environment.insert({{"XDG_CACHE_HOME", cache.path()}, {"LOCKSTEP_CACHE_DIR", {}}, {"POCL_CACHE_DIR", {}}});
  const cli::Termination termination = cli::run_process({command, environment, log, timeout_});

  Measurement measurement;
  std::getline(std::ifstream(log), measurement.detail, '\0');
  if (!termination.succeeded()) {
    measurement.failure = termination.kind == cli::Termination::Kind::TimedOut ? "timeout" : "crashed";
    measurement.detail += termination.describe() + "\n";
  }
  return measurement;
}

Measurement Runner::report_failure(Measurement measurement, const Platform& platform,
                                   const std::vector<std::string>& what) {
  if (!measurement.failure.empty()) {
    fmt::print(stderr, "{} on {}: {}\n{}", fmt::join(what, " "), platform.name, measurement.failure,
               measurement.detail);
    ++failures_[platform.name];
  }
  return measurement;
}

Measurement Runner::run(const Platform& platform, const std::vector<std::string>& command,
                        const Cache& cache) {
  return report_failure(with_figures(execute(platform, command, cache)), platform, command);
}

Measurement Runner::probe(const Platform& platform, const std::vector<std::string>& words,
                          const Cache& cache) {
  const cli::TemporaryDirectory folder;
  const fs::path path = folder.path() / "result";
  std::vector<std::string> command{own_program(), "--probe", path};
  command.insert(command.end(), words.begin(), words.end());
  Measurement measurement = execute(platform, command, cache);
  if (measurement.failure.empty()) {
    std::ifstream result(path);
    if (!(result >> std::quoted(measurement.failure))) measurement.failure = "crashed";
    for (std::string name; result >> name;) result >> measurement.figures[name];
  }
  return report_failure(std::move(measurement), platform, words);
}

void serve_probe(const std::vector<std::string>& words) {
  const Measurement measurement = run_probe(Words(words).subspan(1));
  fmt::print("{}\n", measurement.detail);  // Into the log, beside whatever the platform prints.
  std::ofstream result(words.front());
  result << std::quoted(measurement.failure);
  for (const auto& [name, value] : measurement.figures) result << ' ' << name << ' ' << value;
}

}  // namespace lockstep::bench
