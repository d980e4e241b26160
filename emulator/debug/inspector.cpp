#include "emulator/debug/inspector.hpp"

#include <algorithm>

#include "emulator/debug/error.hpp"

namespace lockstep::debug {
namespace {

using Role = SourceVariable::Role;

NamedValue describe(const Viewpoint::Entry& entry, const Memory& memory, Detail detail) {
  return {entry.name, entry.value ? describe(*entry.value, memory, detail) : "<no value>"};
}

/// The parts that are not given are the first that there are.
Size3 checked_id(const Ids& given, const Size3& first, const Size3& count, unsigned dimensions,
                 const char* what) {
  Size3 id = first;
  Size3 last{};
  bool exists = given.size() <= id.size();
  for (size_t axis = 0; axis < id.size(); ++axis) {
    if (axis < given.size()) id[axis] = given[axis];
    last[axis] = first[axis] + count[axis] - 1;
    exists &= id[axis] >= first[axis] && id[axis] <= last[axis];
  }
  if (!exists) {
    fail("There is no {} {}. They go from {} to {}.", what, fmt::join(given, ","),
         fmt::join(std::span(first).first(dimensions), ","),
         fmt::join(std::span(last).first(dimensions), ","));
  }
  return id;
}

}  // namespace

LaneStatus Inspector::status(const Subgroup& subgroup, unsigned lane) const {
  return {lane, shown(focus_.group->global_id(subgroup.index(), lane)), subgroup.state(lane),
          symbols_.place(subgroup.position(lane))};
}

Frame Inspector::frame(const SourcePosition* position) const {
  Frame frame{symbols_.place(position)};
  const Viewpoint viewpoint(symbols_, *focus_.group, *focus_.subgroup, focus_.lane, position);
  for (const Viewpoint::Entry& entry : viewpoint.entries()) {
    if (entry.role == Role::Parameter) frame.arguments.push_back(describe(entry, viewpoint, Detail::Brief));
  }
  return frame;
}

Focus Inspector::focus() const {
  const Subgroup& subgroup = *focus_.subgroup;
  uint32_t active = 0;
  engine::for_each_lane(subgroup.active(), [&](unsigned) { ++active; });
  return {.group = shown(focus_.group->id),
          .subgroup = subgroup.index(),
          .lane = status(subgroup, focus_.lane),
          .active_lanes = active,
          .lanes = subgroup.size(),
          .level = focus_.level,
          .depth = static_cast<uint32_t>(subgroup.frames(focus_.lane).size()),
          .frame = frame(focus_.position())};
}

Inspector::Destination Inspector::locate(const Select& request) const {
  const LaunchPlan& plan = dispatch_.plan;
  Destination to{focus_.subgroup_id(), focus_.lane};
  Size3 local{};
  if (!request.item.empty()) {
    const Size3 item = checked_id(request.item, plan.offset, plan.global, plan.dimensions, "work-item");
    for (size_t axis = 0; axis < 3; ++axis) {
      to.subgroup.group[axis] = (item[axis] - plan.offset[axis]) / plan.local[axis];
      local[axis] = (item[axis] - plan.offset[axis]) % plan.local[axis];
    }
  } else if (!request.group.empty()) {
    to.subgroup.group = checked_id(request.group, {}, plan.group_count, plan.dimensions, "work-group");
  }
  Size3 size{};
  for (size_t axis = 0; axis < 3; ++axis)
    size[axis] = std::min(plan.local[axis], plan.global[axis] - to.subgroup.group[axis] * plan.local[axis]);
  const uint64_t items = volume(size);
  if (!request.item.empty() || !request.group.empty()) {
    to.subgroup.index = linear_index(local, size) / plan.subgroup_size;
    to.lane = linear_index(local, size) % plan.subgroup_size;
  }
  const uint64_t last_subgroup = (items - 1) / plan.subgroup_size;
  to.subgroup.index = request.subgroup.value_or(to.subgroup.index);
  if (to.subgroup.index > last_subgroup)
    fail("There is no subgroup {}. This work-group's go from 0 to {}.", to.subgroup.index, last_subgroup);
  const unsigned last_lane =
      std::min<uint64_t>(plan.subgroup_size, items - uint64_t{to.subgroup.index} * plan.subgroup_size) - 1;
  to.lane = request.lane.value_or(std::min(to.lane, last_lane));
  if (to.lane > last_lane) fail("There is no lane {}. This subgroup's go from 0 to {}.", to.lane, last_lane);
  return to;
}

std::optional<Inspector::Destination> Inspector::select(const Select& request) {
  const Destination to = locate(request);
  if (dispatch_.has_finished(to.subgroup.group)) {
    fail(
        "Work-group {0} has finished, and its variables are gone. To stop in it, \"break LINE group {0}\" "
        "and \"run\" again.",
        fmt::join(shown(to.subgroup.group), ","));
  }
  Group* group = dispatch_.find_group(to.subgroup.group);
  if (group == nullptr || !group->subgroups[to.subgroup.index].has_started()) return to;

  Cursor moved{group, &group->subgroups[to.subgroup.index], to.lane};
  const bool stays = moved.subgroup == focus_.subgroup && moved.lane == focus_.lane;
  moved.level = request.level.value_or(stays ? focus_.level : 0);
  if (const size_t depth = moved.subgroup->frames(moved.lane).size();
      moved.level != 0 && moved.level >= depth)
    fail("There is no frame {}. \"backtrace\" lists them.", moved.level);
  moved.subgroup->is_seen = true;
  focus_ = moved;
  return std::nullopt;
}

Evaluate::Reply Inspector::answer(const Evaluate& request) {
  const Viewpoint viewpoint = focus_.viewpoint(symbols_);
  const Value value =
      evaluate(parse_at(symbols_, request.expression, focus_.position()), viewpoint, conveniences_);
  Evaluate::Reply reply{format_value(value, viewpoint, request.format, Detail::Full)};
  if (!request.is_kept) return reply;
  // A large array is kept by its address.
  constexpr uint64_t kLargestCopy = 1 << 16;
  const uint64_t size = value.plain_type().size;
  conveniences_.history.push_back(size == 0 || size > kLargestCopy
                                      ? value
                                      : Value{.type = value.type, .bytes = bytes_of(value, viewpoint)});
  reply.number = conveniences_.history.size();
  return reply;
}

EvaluateLanes::Reply Inspector::answer(const EvaluateLanes& request) {
  EvaluateLanes::Reply reply{split_list(request.expressions)};
  const SourcePosition* position = focus_.position();
  std::vector<Expression> expressions;
  for (const std::string& text : reply.expressions) {
    expressions.push_back(parse_at(symbols_, text, position));
    if (position != nullptr) check_names(symbols_, expressions.back(), *position);
  }
  const Subgroup& subgroup = *focus_.subgroup;
  const auto is_same_function = [&](const SourcePosition* other) {
    return &other->scope->function() == &position->scope->function();
  };
  for (unsigned lane = 0; lane < subgroup.size(); ++lane) {
    EvaluateLanes::Row& row = reply.rows.emplace_back(EvaluateLanes::Row{status(subgroup, lane)});
    // A lane that is not in the function has no variables of it, or only those of an earlier call.
    const bool is_inside =
        position == nullptr || std::ranges::any_of(subgroup.frames(lane), is_same_function);
    const Viewpoint viewpoint(symbols_, *focus_.group, subgroup, lane, position);
    for (const Expression& expression : expressions) {
      std::string& text = row.values.emplace_back();
      try {
        if (is_inside || variables_in(expression).empty())
          text = format_value(evaluate(expression, viewpoint, conveniences_), viewpoint, request.format);
      } catch (const InputError& error) {
        if (row.lane.state == LaneState::Active) text = fmt::format("<{}>", error.what());
      }
    }
  }
  return reply;
}

DescribeType::Reply Inspector::answer(const DescribeType& request) {
  const Expression expression = parse_at(symbols_, request.expression, focus_.position());
  const bool is_type = expression.kind == Expression::Kind::Cast && expression.operands.empty();
  const SourceType& type =
      *(is_type ? expression.value : evaluate(expression, focus_.viewpoint(symbols_), conveniences_)).type;
  return {type_name(type), type_definition(type)};
}

ListVariables::Reply Inspector::answer(const ListVariables&) const {
  ListVariables::Reply reply;
  const Viewpoint viewpoint = focus_.viewpoint(symbols_);
  for (const Viewpoint::Entry& entry : viewpoint.entries()) {
    if (!entry.value && !symbols_.has_lines()) continue;
    (entry.is_global                 ? reply.globals
     : entry.role == Role::Parameter ? reply.arguments
                                     : reply.locals)
        .push_back(describe(entry, viewpoint, Detail::Nested));
  }
  return reply;
}

ListFrames::Reply Inspector::answer(const ListFrames&) const {
  ListFrames::Reply reply;
  for (const SourcePosition* position : focus_.subgroup->frames(focus_.lane))
    reply.frames.push_back(frame(position));
  return reply;
}

ListLanes::Reply Inspector::answer(const ListLanes&) const {
  ListLanes::Reply reply;
  for (const Subgroup& subgroup : focus_.group->subgroups) {
    std::vector<LaneStatus>& lanes = reply.subgroups.emplace_back();
    for (unsigned lane = 0; lane < subgroup.size(); ++lane) lanes.push_back(status(subgroup, lane));
  }
  return reply;
}

ListGroups::Reply Inspector::answer(const ListGroups&) const {
  ListGroups::Reply reply{volume(dispatch_.plan.group_count), dispatch_.finished_groups()};
  for (const Group* group : dispatch_.live_groups()) {
    const auto running =
        std::ranges::find_if(group->subgroups, [](const Subgroup& each) { return each.active() != 0; });
    const Subgroup& subgroup = group == focus_.group               ? *focus_.subgroup
                               : running != group->subgroups.end() ? *running
                                                                   : group->subgroups[0];
    reply.live.push_back({shown(group->id), symbols_.place(subgroup.position(subgroup.leader()))});
  }
  return reply;
}

}  // namespace lockstep::debug
