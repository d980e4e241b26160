#pragma once

#include <string>
#include <vector>

namespace lockstep::bench {

struct Bar {
  std::string label;
  double ratio;
  bool stands_out;
};

/// An SVG of ratios, the greatest first, as bars that start from 1 on a logarithmic scale.
std::string draw_ratios(const std::string& title, std::vector<Bar> bars);

}  // namespace lockstep::bench
