#include "emulator/cli/debug/presentation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "emulator/cli/text.hpp"
#include "emulator/debug/text.hpp"

namespace lockstep::cli {
namespace {

using debug::LaneState;
using debug::LaneStatus;
using debug::Place;
using Row = std::vector<std::string>;

const char* name_of(LaneState state) {
  switch (state) {
    case LaneState::NotStarted: return "not started";
    case LaneState::Active: return "active";
    case LaneState::Waiting: return "waiting";
    case LaneState::AtBarrier: return "at barrier";
    case LaneState::PastBarrier: return "past barrier";
    case LaneState::Finished: break;
  }
  return "finished";
}

/// Rising numbers, as in "0-7,12" or "1,3..31".
std::string format_numbers(const std::vector<uint32_t>& numbers) {
  constexpr size_t kShortestStrided = 5;
  std::vector<std::string> parts;
  for (size_t first = 0; first < numbers.size();) {
    const uint32_t step = first + 1 < numbers.size() ? numbers[first + 1] - numbers[first] : 0;
    size_t end = first + 1;
    while (end < numbers.size() && numbers[end] - numbers[end - 1] == step) ++end;
    if (step == 1) {
      parts.push_back(fmt::format("{}-{}", numbers[first], numbers[end - 1]));
    } else if (end - first >= kShortestStrided) {
      parts.push_back(fmt::format("{},{}..{}", numbers[first], numbers[first + 1], numbers[end - 1]));
    } else {
      parts.push_back(fmt::to_string(numbers[first]));
      end = first + 1;
    }
    first = end;
  }
  return fmt::to_string(fmt::join(parts, ","));
}

/// The lanes that are in one state at one place.
struct Party {
  LaneState state;
  Place place;
  std::vector<uint32_t> lanes;
  bool operator==(const Party&) const = default;

  Row cells() const {
    if (place.line == 0) return {format_numbers(lanes), name_of(state)};
    return {format_numbers(lanes), name_of(state), format_place(place), std::string(debug::trim(place.text))};
  }
};

std::vector<Party> parties_of(const std::vector<LaneStatus>& lanes) {
  std::map<std::pair<LaneState, Place>, std::vector<uint32_t>> sorted;
  for (const LaneStatus& lane : lanes)
    sorted[{lane.state, lane.state == LaneState::Finished ? Place{} : lane.place}].push_back(lane.lane);
  std::vector<Party> parties;
  parties.reserve(sorted.size());
  for (const auto& [key, numbers] : sorted) parties.push_back({key.first, key.second, numbers});
  return parties;
}

std::string marked(bool is_in_focus, const std::string& text) { return (is_in_focus ? "* " : "  ") + text; }

}  // namespace

void print_table(const std::vector<Row>& rows) {
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column + 1 < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  for (const Row& row : rows) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column)
      line += fmt::format("{:{}}  ", row[column], std::max<size_t>(widths[column], 1));
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

std::string format_id(const debug::Ids& id) {
  return id.size() == 1 ? fmt::to_string(id[0]) : fmt::format("({})", fmt::join(id, ","));
}

std::string format_place(const Place& place) { return fmt::format("{}:{}", place.file, place.line); }

std::string format_frame(const debug::Frame& frame) {
  if (frame.place.line == 0) return "code that has no source";
  std::vector<std::string> arguments;
  arguments.reserve(frame.arguments.size());
  for (const auto& [name, value] : frame.arguments) arguments.push_back(fmt::format("{}={}", name, value));
  return fmt::format("{} ({}) at {}", frame.place.function, fmt::join(arguments, ", "),
                     format_place(frame.place));
}

void print_source_line(const Place& place) {
  if (place.line != 0)
    fmt::print("{}\t{}\n", place.line, place.text.empty() ? "in " + place.file : place.text);
}

void print_focus(const debug::Focus& focus) {
  const LaneState state = focus.lane.state;
  fmt::print("[work-item {}: group {}, subgroup {}, lane {}{}; {} of {} active]\n",
             format_id(focus.lane.item), format_id(focus.group), focus.subgroup, focus.lane.lane,
             state == LaneState::Active ? "" : fmt::format(" ({})", name_of(state)), focus.active_lanes,
             counted(focus.lanes, "lane"));
}

void print_lanes(const std::vector<LaneStatus>& lanes, const debug::Focus& focus) {
  fmt::print("Subgroup {} of work-group {}: {} of {} active.\n", focus.subgroup, format_id(focus.group),
             focus.active_lanes, counted(focus.lanes, "lane"));
  std::vector<Row> rows = {{"  Lanes", "State", "Where"}};
  for (const Party& party : parties_of(lanes)) {
    Row& row = rows.emplace_back(party.cells());
    row[0] = marked(std::ranges::count(party.lanes, focus.lane.lane) != 0, row[0]);
  }
  print_table(rows);
}

void print_subgroups(const debug::ListLanes::Reply& group, const debug::Focus& focus) {
  const auto& subgroups = group.subgroups;
  fmt::print("Work-group {}: {}.\n", format_id(focus.group), counted(subgroups.size(), "subgroup"));
  std::vector<Row> rows = {{"  Subgroups", "Work-items", "Lanes", "State", "Where"}};
  for (uint32_t first = 0; first < subgroups.size();) {
    const std::vector<Party> parties = parties_of(subgroups[first]);
    std::vector<uint32_t> alike = {first};
    for (uint32_t next = first + 1; next < subgroups.size() && first != focus.subgroup &&
                                    next != focus.subgroup && parties_of(subgroups[next]) == parties;
         ++next)
      alike.push_back(next);
    Row start = {
        marked(first == focus.subgroup, format_numbers(alike)),
        format_id(subgroups[first].front().item) + "-" + format_id(subgroups[alike.back()].back().item)};
    for (const Party& party : parties)
      std::ranges::copy(party.cells(), std::back_inserter(rows.emplace_back(std::exchange(start, {"", ""}))));
    first += alike.size();
  }
  print_table(rows);
}

void print_groups(const debug::ListGroups::Reply& groups, const debug::Focus& focus) {
  fmt::print("{}: {} finished, {} under way, {} not started.\n", counted(groups.total, "work-group"),
             groups.finished, groups.live.size(), groups.total - groups.finished - groups.live.size());
  std::vector<Row> rows = {{"  Group", "Where"}};
  for (const auto& [id, place] : groups.live) {
    rows.push_back({marked(id == focus.group, format_id(id)), place.line != 0 ? format_place(place) : "",
                    std::string(debug::trim(place.text))});
  }
  print_table(rows);
}

void print_lane_values(const debug::EvaluateLanes::Reply& table, const debug::Focus& focus) {
  std::vector<Row> rows = {{"  Lane", "Work-item"}};
  std::ranges::copy(table.expressions, std::back_inserter(rows[0]));
  rows[0].emplace_back();
  for (const auto& [lane, values] : table.rows) {
    Row& row = rows.emplace_back(
        Row{marked(lane.lane == focus.lane.lane, fmt::to_string(lane.lane)), format_id(lane.item)});
    for (const std::string& value : values) row.push_back(value.empty() ? "-" : value);
    row.push_back(lane.state == LaneState::Active    ? ""
                  : lane.state == LaneState::Waiting ? "(inactive)"
                                                     : fmt::format("({})", name_of(lane.state)));
  }
  print_table(rows);
}

}  // namespace lockstep::cli
