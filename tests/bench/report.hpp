#pragma once

#include <string>
#include <vector>

#include "tests/bench/table.hpp"

namespace lockstep::bench {

struct Bound {
  static Bound at_least(double limit) { return {limit, true}; }
  static Bound at_most(double limit) { return {limit, false}; }

  double limit;
  bool is_lower;
};

/// The benchmark's output, in Markdown: how each target fared, and then the tables behind them.
class Report {
 public:
  void add_table(const std::string& title, const std::string& caption, const Table& table);
  /// A target with no figure is left out.
  void add_target(const std::string& measure, Figure figure, Bound bound);
  /// Judges the worst of several figures, and names it.
  void add_target(const std::string& measure, const std::vector<std::string>& names, const Series& series,
                  Bound bound);
  void add_image(const std::string& description, const std::string& file);

  std::string markdown() const;

 private:
  std::vector<std::string> measures_, bounds_, verdicts_;
  Series figures_;
  std::string images_, tables_;
};

}  // namespace lockstep::bench
