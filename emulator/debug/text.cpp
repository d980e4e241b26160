#include "emulator/debug/text.hpp"

#include <algorithm>
#include <cctype>

#include "isa/byte_order_mark.hpp"

namespace lockstep::debug {
namespace {

/// How many letters must be added, dropped, changed or swapped with a neighbour. Case does not count.
size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) ==
           std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector distance(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      size_t& best = distance[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      best = std::min(
          {distance[i - 1][j] + 1, distance[i][j - 1] + 1, distance[i - 1][j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j))
        best = std::min(best, distance[i - 2][j - 2] + 1);
    }
  }
  return distance.back().back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

std::vector<std::string> split_lines(std::string_view text) {
  text.remove_prefix(byte_order_mark_size(text));
  std::vector<std::string> lines;
  while (!text.empty()) {
    text.remove_prefix(lines.emplace_back(text.substr(0, text.find_first_of("\r\n"))).size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
  }
  return lines;
}

std::string suggestion(std::string_view given, std::span<const std::string> names) {
  size_t least = std::min<size_t>((given.size() + 4) / 3, 4);
  std::string best;
  for (const std::string& name : names) {
    if (given.size() >= name.size() + least || name.size() >= given.size() + least) continue;
    if (const size_t distance = edit_distance(given, name); distance < least) {
      least = distance;
      best = " Did you mean \"" + name + "\"?";
    }
  }
  return best;
}

}  // namespace lockstep::debug
