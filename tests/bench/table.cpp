#include "tests/bench/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lockstep::bench {
namespace {

std::vector<double> present(const Series& series) {
  std::vector<double> values;
  for (const Figure& figure : series) {
    if (figure) values.push_back(*figure);
  }
  return values;
}

std::string describe_mean(const Series& series) {
  const size_t count = present(series).size();
  if (count == 0) return "";
  const std::string mean = fmt::format("**{}**", to_text(geometric_mean(series)));
  return count == series.size() ? mean : fmt::format("{} ({} of {})", mean, count, series.size());
}

}  // namespace

Series pick(const Measurements& measurements, const std::string& figure) {
  Series series;
  for (const Measurement& measurement : measurements) series.push_back(measurement[figure]);
  return series;
}

Series ratios(const Series& numerators, const Series& denominators) {
  Series series(numerators.size());
  std::ranges::transform(numerators, denominators, series.begin(), ratio);
  return series;
}

Series percentages(const Series& parts, const Series& wholes) {
  return ratios(parts, ratios(wholes, Series(wholes.size(), 100)));
}

Figure geometric_mean(const Series& series) {
  const std::vector<double> values = present(series);
  double logarithms = 0;
  for (const double value : values) logarithms += std::log(value);
  return values.empty() ? Figure() : std::exp(logarithms / values.size());
}

Figure least(const Series& series) {
  const std::vector<double> values = present(series);
  return values.empty() ? Figure() : std::ranges::min(values);
}

Figure greatest(const Series& series) { return series.empty() ? Figure() : std::ranges::max(series); }

std::string to_text(Figure figure) {
  if (!figure) return "";
  const int magnitude = *figure > 0 ? static_cast<int>(std::floor(std::log10(*figure))) : 2;
  return fmt::format("{:.{}f}", *figure, std::clamp(2 - magnitude, 0, 4));
}

Table::Table(const std::string& heading, const std::vector<std::string>& rows, Summary summary)
    : summary_(summary) {
  add_text(heading, rows);
  if (summary == Summary::GeometricMean) columns_.back().cells.back() = "**Geometric mean**";
}

void Table::add_text(const std::string& heading, const std::vector<std::string>& cells) {
  Column& column = columns_.emplace_back(Column{{heading}, true});
  column.cells.insert(column.cells.end(), cells.begin(), cells.end());
  if (summary_ == Summary::GeometricMean) column.cells.emplace_back();
}

void Table::add(const std::string& heading, const Series& series) {
  Column& column = columns_.emplace_back(Column{{heading}, false});
  for (const Figure& figure : series) column.cells.push_back(to_text(figure));
  if (summary_ == Summary::GeometricMean) column.cells.push_back(describe_mean(series));
}

void Table::add(const std::string& heading, const Measurements& measurements, const std::string& figure) {
  add(heading, pick(measurements, figure));
  for (size_t row = 0; row < measurements.size(); ++row)
    columns_.back().cells[row + 1] += measurements[row].failure;
}

std::string Table::markdown() const {
  std::vector<std::string> lines(columns_.front().cells.size(), "|");
  std::string rule = "|";
  for (const auto& [cells, is_text] : columns_) {
    const size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (size_t i = 0; i < lines.size(); ++i)
      lines[i] +=
          is_text ? fmt::format(" {:<{}} |", cells[i], width) : fmt::format(" {:>{}} |", cells[i], width);
    rule += std::string(width + 1, '-') + (is_text ? "-|" : ":|");
  }
  lines.insert(lines.begin() + 1, rule);
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

}  // namespace lockstep::bench
