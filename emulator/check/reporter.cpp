#include "emulator/check/reporter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "frontend/names.hpp"

namespace lockstep::check {

void Findings::add(const FaultKey& key, Finding finding) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = findings_.try_emplace(key, finding);
  if (is_new) return;
  Finding& kept = entry->second;
  if (finding.item < kept.item) std::swap(finding, kept);
  kept.diagnostic.count += finding.diagnostic.count;
}

std::vector<Diagnostic> Findings::take() {
  std::set<isa::Location> unprovided;  // Accesses that come before, or without, the write that was meant.
  std::set<isa::Location> astray;      // Those whose address is undefined.
  for (const auto& [key, finding] : findings_)
    (key.sort == FaultKey::Race || key.sort == FaultKey::MissingItem ? unprovided : astray)
        .insert(finding.accesses.begin(), finding.accesses.end());

  std::map<std::tuple<std::string, uint32_t, uint32_t, FaultKey::Sort, uint32_t>, Diagnostic> by_place;
  for (auto& [key, finding] : findings_) {
    const bool is_race = key.sort == FaultKey::Race;
    if (finding.symptom_of && unprovided.contains(*finding.symptom_of)) continue;
    if (is_race &&
        std::ranges::any_of(finding.accesses, [&](isa::Location at) { return astray.contains(at); }))
      continue;
    const Diagnostic& found = finding.diagnostic;
    // The accesses of one statement are apt to race in several pairs.
    const auto [entry, is_new] = by_place.try_emplace(
        {found.file, found.line, is_race ? 0 : found.column, key.sort, key.other_line}, found);
    if (!is_new) entry->second.count += found.count;
  }
  std::vector<Diagnostic> diagnostics;
  diagnostics.reserve(by_place.size());
  for (auto& [place, diagnostic] : by_place) diagnostics.push_back(std::move(diagnostic));
  return diagnostics;
}

isa::Location Reporter::in_users_code(isa::Location location) const {
  for (isa::Location at = location; at.line != 0; at = module_.frames[at.frame - 1].call) {
    if (!frontend::is_library_header(module_.files[at.file])) return at;
    if (at.frame == 0) break;
  }
  return location;
}

DiagnosticNote Reporter::note_at(isa::Location location, std::string message) const {
  location = in_users_code(location);
  return {location.line != 0 ? module_.files[location.file] : "", location.line, location.column,
          std::move(message)};
}

void Reporter::add_calls(Finding& finding, isa::Location location) const {
  for (location = in_users_code(location); location.frame != 0;) {
    const isa::Frame& frame = module_.frames[location.frame - 1];
    location = in_users_code(frame.call);
    if (location.line == 0 || frontend::is_library_header(module_.files[location.file])) return;
    finding.diagnostic.notes.push_back(
        note_at(location, fmt::format("in '{}', called from here", frontend::brief_name(frame.function))));
  }
}

void Reporter::add_note(Finding& finding, isa::Location location, std::string message) const {
  finding.diagnostic.notes.push_back(note_at(location, std::move(message)));
  add_calls(finding, location);
}

std::pair<engine::Size3, engine::Size3> Reporter::group_and_global_id(WorkItem item) const {
  const engine::Size3 group = engine::split_index(item.group, worker_.group_count());
  engine::Size3 size = worker_.full_local_size();
  engine::Size3 id{};
  for (size_t axis = 0; axis < 3; ++axis) {
    id[axis] = group[axis] * size[axis];
    size[axis] = std::min(size[axis], setup_.global_size[axis] - id[axis]);
  }
  for (size_t axis = 0; axis < 3; ++axis)
    id[axis] += setup_.global_offset[axis] + engine::split_index(item.number, size)[axis];
  return {group, id};
}

std::string Reporter::name(WorkItem item) const {
  const auto [group, id] = group_and_global_id(item);
  const auto shown = [&](const engine::Size3& each) {
    return fmt::to_string(fmt::join(std::span(each).first(setup_.dimensions), ", "));
  };
  return fmt::format("work-item ({}) (work-group ({}), subgroup {}, lane {})", shown(id), shown(group),
                     item.number / setup_.subgroup_size, item.number % setup_.subgroup_size);
}

std::string Reporter::name(const engine::Place& place, Finding& finding) {
  finding.diagnostic.memory = place.name;
  finding.diagnostic.offset = place.offset;
  return fmt::format("byte {} of {}", place.offset, place.name);
}

Finding Reporter::start(const char* kind, isa::Location location, WorkItem item) const {
  const DiagnosticNote place = note_at(location, "");
  const engine::Size3 id = group_and_global_id(item).second;
  Finding finding{{.kind = kind,
                   .file = place.file,
                   .line = place.line,
                   .column = place.column,
                   .kernel = setup_.kernel,
                   .work_item = {id.begin(), id.begin() + setup_.dimensions},
                   .subgroup = item.number / setup_.subgroup_size,
                   .lane = item.number % setup_.subgroup_size},
                  item};
  add_calls(finding, location);
  return finding;
}

void Reporter::finish(const FaultKey& key, Finding finding) {
  Diagnostic& diagnostic = finding.diagnostic;
  diagnostic.message +=
      fmt::format(", in {} of kernel '{}'", name(finding.item), frontend::brief_name(setup_.kernel));
  if (last_ != findings_.end()) {
    diagnostic.count += last_->second.diagnostic.count;
  } else if (!setup_.is_suppressed(diagnostic)) {
    // A race may be laid to its earlier access, which its work-item has long left behind.
    const bool is_here = finding.item.group == running.group && diagnostic.kind != "race";
    const unsigned number = (is_here ? finding.item : running).number;
    std::string what = diagnostic.message;
    for (const DiagnosticNote& note : diagnostic.notes)
      what += note.line != 0 ? fmt::format("\n  {}:{}: {}", note.file, note.line, note.message)
                             : "\n  " + note.message;
    worker_.announce(key.location, number / setup_.subgroup_size, number % setup_.subgroup_size,
                     diagnostic.kind, what);
  }
  last_ = findings_.insert_or_assign(key, std::move(finding)).first;
}

void Reporter::hand_over(Findings& findings) {
  for (auto& [key, finding] : std::exchange(findings_, {})) findings.add(key, std::move(finding));
  last_ = findings_.end();
}

}  // namespace lockstep::check
