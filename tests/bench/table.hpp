#pragma once

#include <string>
#include <vector>

#include "tests/bench/measurement.hpp"

namespace lockstep::bench {

using Series = std::vector<Figure>;
using Measurements = std::vector<Measurement>;

Series pick(const Measurements& measurements, const std::string& figure);
Series ratios(const Series& numerators, const Series& denominators);
Series percentages(const Series& parts, const Series& wholes);
/// These three pass over absent figures.
Figure geometric_mean(const Series& series);
Figure least(const Series& series);
Figure greatest(const Series& series);

/// Three significant digits, and never an exponent.
std::string to_text(Figure figure);

/// A Markdown table that is filled column by column.
class Table {
 public:
  enum class Summary { None, GeometricMean };

  Table(const std::string& heading, const std::vector<std::string>& rows, Summary summary = Summary::None);

  void add_text(const std::string& heading, const std::vector<std::string>& cells);
  void add(const std::string& heading, const Series& series);
  /// Names the failure in each cell that has no figure.
  void add(const std::string& heading, const Measurements& measurements, const std::string& figure);

  std::string markdown() const;

 private:
  struct Column {
    std::vector<std::string> cells;
    bool is_text;
  };

  Summary summary_;
  std::vector<Column> columns_;
};

}  // namespace lockstep::bench
