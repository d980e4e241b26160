#pragma once

#include "emulator/debug/protocol.hpp"

// How the engine's replies look in a terminal.

namespace lockstep::cli {

/// In columns as wide as their cells, without blanks at the ends of lines.
void print_table(const std::vector<std::vector<std::string>>& rows);

/// "3" or "(3,1)".
std::string format_id(const debug::Ids& id);
/// "sum.cl:12".
std::string format_place(const debug::Place& place);
/// "sum (n=3) at sum.cl:12".
std::string format_frame(const debug::Frame& frame);

void print_source_line(const debug::Place& place);
/// Which lane it is, and how many are active.
void print_focus(const debug::Focus& focus);
void print_lanes(const std::vector<debug::LaneStatus>& lanes, const debug::Focus& focus);
void print_subgroups(const debug::ListLanes::Reply& group, const debug::Focus& focus);
void print_groups(const debug::ListGroups::Reply& groups, const debug::Focus& focus);
void print_lane_values(const debug::EvaluateLanes::Reply& table, const debug::Focus& focus);

}  // namespace lockstep::cli
