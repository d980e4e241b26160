#pragma once

#include <map>
#include <optional>
#include <string>

namespace lockstep::bench {

/// Absent if the run that should have given it failed.
using Figure = std::optional<double>;

inline Figure ratio(Figure numerator, Figure denominator) {
  return numerator && denominator ? Figure(*numerator / *denominator) : std::nullopt;
}

/// What one process found out.
struct Measurement {
  std::string failure;  ///< A short label for the table; empty if all went well.
  std::string detail;
  std::map<std::string, double> figures;

  Figure operator[](const std::string& name) const {
    const auto found = figures.find(name);
    return found != figures.end() ? Figure(found->second) : std::nullopt;
  }
};

}  // namespace lockstep::bench
