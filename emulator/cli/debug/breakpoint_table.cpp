#include "emulator/cli/debug/breakpoint_table.hpp"

#include "emulator/cli/debug/presentation.hpp"
#include "emulator/cli/text.hpp"
#include "emulator/debug/expression/syntax.hpp"

namespace lockstep::cli {
namespace {

using debug::fail;
using Kind = debug::Breakpoint::Kind;

void print_places(const BreakpointTable::Entry& entry) {
  const size_t count = entry.places.size();
  fmt::print("{} at {}{}.\n", entry.title(), format_place(entry.places[0]),
             count > 1 ? fmt::format(" ({} locations)", count) : "");
}

/// With no engine to ask, only its syntax can be checked.
void check_syntax(const std::string& condition) {
  if (!condition.empty()) debug::parse_expression(condition);
}

}  // namespace

std::string BreakpointTable::Entry::title() const {
  constexpr std::array kNames = {"Breakpoint", "Watchpoint", "Read watchpoint", "Access watchpoint"};
  return fmt::format("{} {}",
                     is_temporary ? "Temporary breakpoint" : kNames[static_cast<size_t>(breakpoint.kind)],
                     breakpoint.id);
}

std::map<uint32_t, debug::SetBreakpoints::Result> BreakpointTable::send_all(Inferior& inferior) {
  debug::SetBreakpoints request;
  for (const auto& [id, entry] : entries_) request.breakpoints.push_back(entry.breakpoint);
  const debug::SetBreakpoints::Reply reply = inferior.ask(request);
  inferior.breakpoints_version() = version_;
  std::map<uint32_t, debug::SetBreakpoints::Result> results;
  for (size_t index = 0; index < reply.results.size(); ++index)
    results[request.breakpoints[index].id] = reply.results[index];
  return results;
}

void BreakpointTable::add(debug::Breakpoint breakpoint, bool is_temporary, Inferior* inferior,
                          bool may_be_pending) {
  const uint32_t id = breakpoint.id = last_id_ + 1;
  if (inferior == nullptr) check_syntax(breakpoint.condition);
  Entry& entry = entries_[id] = {std::move(breakpoint), is_temporary};
  ++version_;
  try {
    const debug::SetBreakpoints::Result result =
        inferior != nullptr ? send_all(*inferior)[id] : debug::SetBreakpoints::Result{};
    if (!result.error.empty()) fail("{}", result.error);
    if (!result.absence.empty() && !may_be_pending) fail("{}", result.absence);
    entry.places = result.places;
    entry.problem = result.absence;
  } catch (const InputError&) {
    remove(id);
    throw;
  }
  last_id_ = id;
  if (entry.breakpoint.kind != Kind::Code) {
    fmt::print("{}: {}\n", entry.title(), entry.breakpoint.target);
  } else if (!entry.places.empty()) {
    print_places(entry);
  } else {
    if (!entry.problem.empty()) fmt::print("{}\n", entry.problem);
    fmt::print("{} ({}) is pending until the program builds code that has it.\n", entry.title(),
               entry.breakpoint.target);
  }
}

void BreakpointTable::set_condition(uint32_t id, const std::string& condition, Inferior* inferior) {
  Entry& entry = change(id);
  if (inferior == nullptr) check_syntax(condition);
  const std::string before = std::exchange(entry.breakpoint.condition, condition);
  if (const std::string error = inferior != nullptr ? send_all(*inferior)[id].error : ""; !error.empty()) {
    change(id).breakpoint.condition = before;
    fail("{}", error);
  }
  if (condition.empty()) fmt::print("{} is now unconditional.\n", entry.title());
}

BreakpointTable::Entry& BreakpointTable::change(uint32_t id) {
  if (!entries_.contains(id)) fail("There is no breakpoint {}. \"info breakpoints\" lists them.", id);
  ++version_;
  return entries_.at(id);
}

const BreakpointTable::Entry* BreakpointTable::find(uint32_t id) const {
  return entries_.contains(id) ? &entries_.at(id) : nullptr;
}

void BreakpointTable::remove(uint32_t id) {
  change(id);
  entries_.erase(id);
}

std::vector<uint32_t> BreakpointTable::ids() const {
  std::vector<uint32_t> all;
  all.reserve(entries_.size());
  for (const auto& [id, entry] : entries_) all.push_back(id);
  return all;
}

void BreakpointTable::send(Inferior& inferior, bool has_new_code) {
  if (!has_new_code && inferior.breakpoints_version() == version_) return;
  for (const auto& [id, result] : send_all(inferior)) {
    Entry& entry = entries_.at(id);
    if (entry.breakpoint.kind != Kind::Code) continue;
    if (!result.error.empty() && result.error != entry.problem)
      fmt::print("{} cannot be set. {}\n", entry.title(), result.error);
    entry.problem = result.error + result.absence;
    if (result.places.empty() || result.places == entry.places) continue;
    entry.places = result.places;
    print_places(entry);
  }
}

void BreakpointTable::take(const debug::News& news) {
  for (const auto& [id, count] : news.hits) {
    if (!entries_.contains(id)) continue;
    Entry& entry = entries_.at(id);
    entry.hits += count;
    if (entry.breakpoint.ignore != 0)
      change(id).breakpoint.ignore -= std::min(count, entry.breakpoint.ignore);
  }
  for (const uint32_t id : news.ended) {
    if (!entries_.contains(id)) continue;
    const Entry& entry = entries_.at(id);
    fmt::print("{} is deleted, as {} no longer exists.\n", entry.title(), entry.breakpoint.target);
    remove(id);
  }
}

void BreakpointTable::end_run() {
  debug::News news;
  for (const auto& [id, entry] : entries_) {
    if (entry.breakpoint.kind != Kind::Code) news.ended.push_back(id);
    if (entry.places.empty() && !entry.problem.empty())
      fmt::print("{} was never set. {}\n", entry.title(), entry.problem);
  }
  take(news);
}

void BreakpointTable::begin_run() {
  for (auto& [id, entry] : entries_) entry.hits = 0;
}

void BreakpointTable::print() const {
  if (entries_.empty()) return fmt::print("No breakpoints or watchpoints.\n");
  constexpr std::array kTypes = {"breakpoint", "watchpoint", "read watchpoint", "acc watchpoint"};
  std::vector<std::vector<std::string>> rows = {{"Num", "Type", "Disp", "Enb", "What"}};
  for (const auto& [id, entry] : entries_) {
    const debug::Breakpoint& breakpoint = entry.breakpoint;
    const auto detail = [&](const std::string& text) { rows.push_back({"", "", "", "", text}); };
    const bool is_pending = breakpoint.kind == Kind::Code && entry.places.empty();
    const size_t first = rows.size();
    if (entry.places.empty()) detail(breakpoint.target + (is_pending ? " (pending)" : ""));
    for (const debug::Place& place : entry.places)
      detail(fmt::format("in {} at {}", place.function, format_place(place)));
    rows[first] = {fmt::to_string(id), kTypes[static_cast<size_t>(breakpoint.kind)],
                   entry.is_temporary ? "del" : "keep", breakpoint.is_enabled ? "y" : "n",
                   rows[first].back()};
    if (!breakpoint.condition.empty()) detail("stop only if " + breakpoint.condition);
    if (entry.hits != 0) detail("already hit " + counted(entry.hits, "time"));
    if (breakpoint.ignore != 0) detail("ignore next " + counted(breakpoint.ignore, "hit"));
    for (const std::string& command : entry.commands) detail("  " + command);
  }
  print_table(rows);
}

}  // namespace lockstep::cli
