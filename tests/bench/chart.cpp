#include "tests/bench/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tests/bench/table.hpp"

namespace lockstep::bench {
namespace {

constexpr double kWidth = 760, kLeft = 150, kRight = 720, kTop = 56, kRow = 16;

std::string text(double x, double y, const char* anchor, const std::string& words) {
  std::string escaped;
  for (const char c : words) escaped += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
  return fmt::format("<text x='{:.1f}' y='{}' text-anchor='{}'>{}</text>\n", x, y, anchor, escaped);
}

std::string rectangle(double x, double y, double width, double height, const char* colour) {
  return fmt::format("<rect x='{:.1f}' y='{}' width='{:.1f}' height='{}' fill='{}'/>\n", x, y, width, height,
                     colour);
}

}  // namespace

std::string draw_ratios(const std::string& title, std::vector<Bar> bars) {
  std::ranges::sort(bars, std::greater{}, &Bar::ratio);
  int lowest = 0, highest = 1;  // Powers of two.
  for (const Bar& bar : bars) {
    lowest = std::min<int>(lowest, std::floor(std::log2(bar.ratio)));
    highest = std::max<int>(highest, std::ceil(std::log2(bar.ratio)));
  }
  const auto x_of = [&](double power) {
    return std::lerp(kLeft, kRight, (power - lowest) / (highest - lowest));
  };
  const double bottom = kTop + kRow * bars.size();

  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' "
      "font-size='12'>\n",
      kWidth, bottom + kRow);
  svg += rectangle(0, 0, kWidth, bottom + kRow, "white") + text(kWidth / 2, 22, "middle", title);
  for (int power = lowest; power <= highest; ++power) {
    svg += rectangle(x_of(power), kTop - 4, 1, bottom - kTop + 4, power == 0 ? "black" : "#ddd");
    svg += text(x_of(power), kTop - 10, "middle", fmt::format("{}×", std::exp2(power)));
  }
  double y = kTop;
  for (const Bar& bar : bars) {
    const double end = x_of(std::log2(bar.ratio));
    const double left = std::min(x_of(0), end), right = std::max(x_of(0), end);
    svg += text(kLeft - 8, y + 10, "end", bar.label);
    svg += rectangle(left, y, right - left, kRow - 4, bar.stands_out ? "#e08a1e" : "#3b6fb6");
    svg += text(right + 4, y + 10, "start", to_text(bar.ratio));
    y += kRow;
  }
  return svg + "</svg>\n";
}

}  // namespace lockstep::bench
