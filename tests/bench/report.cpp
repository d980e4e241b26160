#include "tests/bench/report.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep::bench {

void Report::add_table(const std::string& title, const std::string& caption, const Table& table) {
  tables_ += fmt::format("\n### {}\n\n{}\n\n{}", title, caption, table.markdown());
}

void Report::add_target(const std::string& measure, Figure figure, Bound bound) {
  if (!figure) return;
  measures_.push_back(measure);
  figures_.push_back(figure);
  bounds_.push_back(fmt::format("at {} {}", bound.is_lower ? "least" : "most", bound.limit));
  verdicts_.emplace_back((bound.is_lower ? *figure >= bound.limit : *figure <= bound.limit) ? "yes"
                                                                                            : "**no**");
}

void Report::add_target(const std::string& measure, const std::vector<std::string>& names,
                        const Series& series, Bound bound) {
  const Figure worst = bound.is_lower ? least(series) : greatest(series);
  if (!worst) return;
  const std::string& name = names[std::ranges::find(series, worst) - series.begin()];
  add_target(fmt::format("{}; the worst is {}", measure, name), worst, bound);
}

void Report::add_image(const std::string& description, const std::string& file) {
  images_ += fmt::format("\n![{}]({})\n", description, file);
}

std::string Report::markdown() const {
  Table targets("Measure", measures_);
  targets.add("Measured", figures_);
  targets.add_text("Target", bounds_);
  targets.add_text("Met", verdicts_);
  return (measures_.empty() ? "" : "\n### Targets\n\n" + targets.markdown()) + images_ + tables_;
}

}  // namespace lockstep::bench
