#include "emulator/check/race/order.hpp"

#include <utility>

namespace lockstep::check {
namespace {

using isa::Note;
using isa::Scope;

// Joins of clocks may cost this much at first, and this much more for each atomic. Past that they give up, so
// that a kernel in which everything synchronises with everything cannot take quadratic time.
constexpr int64_t kFirstBudget = 1 << 22;
constexpr int64_t kBudgetPerAtomic = 256;

constexpr std::array kMemories = {kLocal, kGlobal};

constexpr size_t index(Scope scope) { return static_cast<size_t>(scope); }
constexpr bool names(uint8_t bits, Memory memory) {
  return (bits & (memory == kLocal ? Note::LocalMemory : Note::GlobalMemory)) != 0;
}

}  // namespace

Facts DeviceReleases::read(uint64_t address) {
  Shard& shard = shard_of(address);
  const std::lock_guard lock(shard.mutex);
  const auto found = shard.facts.find(address);
  return found == shard.facts.end() ? Facts() : found->second;
}

void DeviceReleases::add(uint64_t address, const Facts& facts, int64_t& budget) {
  Shard& shard = shard_of(address);
  const std::lock_guard lock(shard.mutex);
  shard.facts[address].join(facts, budget);
}

Order::Order(const RecordLayout& layout, const Sites& sites, unsigned subgroup_size, DeviceReleases& device)
    : layout_(layout), subgroup_size_(subgroup_size), device_(device), budget_(kFirstBudget) {
  for (const Site& site : sites.all()) {
    uses_scope_[index(site.note.scope)] |= site.synchronizes || site.kind == Site::Fence;
    uses_local_memory_ |= site.may_race && site.may_be_local;
  }
}

void Order::begin_group(uint64_t group, uint32_t items) {
  group_ = group;
  item_count_ = items;
  now_ = 0;
  whole_group_ = {};
  subgroups_.assign((items + subgroup_size_ - 1) / subgroup_size_, {});
  items_.clear();
  if (!group_releases_.empty()) group_releases_.clear();
  copies_.clear();
}

Scope Order::distance(Record a, Record b) const {
  if (layout_.group(a) != layout_.group(b)) return Scope::Device;
  const uint32_t difference = layout_.item(a) ^ layout_.item(b);
  return difference == 0 ? Scope::WorkItem : difference < subgroup_size_ ? Scope::Subgroup : Scope::WorkGroup;
}

uint64_t Order::key(uint64_t group, uint32_t item, Scope scope) const {
  const uint32_t first = scope == Scope::WorkItem   ? item
                         : scope == Scope::Subgroup ? item & -subgroup_size_
                                                    : 0;
  return (group << (layout_.time_shift - layout_.item_shift) | first) * kScopes + index(scope);
}

bool Order::knows(const Facts& facts, Record earlier) const {
  return !facts.is_empty() &&
         std::ranges::any_of(
             std::array{Scope::WorkItem, Scope::Subgroup, Scope::WorkGroup}, [&](Scope scope) {
               return layout_.time(earlier) <
                      facts.time_of(key(layout_.group(earlier), layout_.item(earlier), scope));
             });
}

bool Order::precedes(Record earlier, Record now, Memory memory) const {
  const uint64_t time = layout_.time(earlier);
  const uint32_t item = layout_.item(now);
  const Team& subgroup = subgroups_[item / subgroup_size_];
  const Scope apart = distance(earlier, now);
  if (apart != Scope::Device) {
    if ((earlier & kAsync) != 0)
      return std::ranges::count(copies_, time) == 0 || ((now & kAsync) != 0 && time == layout_.time(now));
    if (time < whole_group_.barrier[memory] ||
        (!items_.empty() && time < items_[layout_.item(earlier)].published[memory]))
      return true;
    // Any work-item might have been the one to make a copy's access.
    if ((now & kAsync) != 0) return item_count_ == 1;
    if (apart == Scope::WorkItem || (apart == Scope::Subgroup && time < subgroup.barrier[memory]))
      return true;
  }
  return knows(whole_group_.known[memory], earlier) || knows(subgroup.known[memory], earlier) ||
         (!items_.empty() && knows(items_[item].known[memory], earlier));
}

void Order::barrier(Note note) {
  tick();
  for (const Memory each : kMemories) {
    Facts& known = whole_group_.known[each];
    if (names(note.memory, each)) whole_group_.barrier[each] = now_;
    if (items_.empty()) continue;
    if (names(note.memory | note.number, each)) {
      for (Item& item : items_) known.join(std::exchange(item.known[each], {}), budget_);
      for (Team& subgroup : subgroups_) known.join(std::exchange(subgroup.known[each], {}), budget_);
    }
    if (names(note.memory, each)) continue;
    for (Item& item : items_) {
      const Past& fenced = item.fenced[each][index(Scope::WorkGroup)];
      item.published[each] = fenced.times[index(Scope::WorkItem)];
      known.join(fenced.known, budget_);
    }
  }
}

void Order::subgroup_barrier(unsigned subgroup, uint8_t memory) {
  tick();
  for (const Memory each : kMemories) {
    if (!names(memory, each)) continue;
    subgroups_[subgroup].barrier[each] = now_;
    for (size_t item = size_t{subgroup} * subgroup_size_;
         item < items_.size() && item / subgroup_size_ == subgroup; ++item)
      subgroups_[subgroup].known[each].join(std::exchange(items_[item].known[each], {}), budget_);
  }
}

Order::Item& Order::state_of(uint32_t item) {
  items_.resize(item_count_);
  return items_[item];
}

Order::Past Order::past_of(uint32_t item, Memory memory) {
  const Team& subgroup = subgroups_[item / subgroup_size_];
  Past past{whole_group_.known[memory]};
  if (subgroup.has_records[memory]) past.times = {now_ + 1, subgroup.barrier[memory]};
  if (whole_group_.has_records[memory]) past.times[index(Scope::WorkGroup)] = whole_group_.barrier[memory];
  past.known.join(subgroup.known[memory], budget_);
  if (!items_.empty()) past.known.join(items_[item].known[memory], budget_);
  return past;
}

Facts Order::as_facts(const Past& past, uint32_t item) {
  Facts facts = past.known;
  for (const Scope scope : {Scope::WorkItem, Scope::Subgroup, Scope::WorkGroup}) {
    const uint64_t who = key(group_, item, scope);
    if (facts.time_of(who) < past.times[index(scope)]) facts.join({who, past.times[index(scope)]}, budget_);
  }
  return facts;
}

void Order::fence(uint32_t item, Note note) {
  Item& state = state_of(item);
  for (const Memory memory : kMemories) {
    if (!names(note.memory, memory)) continue;
    for (size_t scope = 0; scope <= index(note.scope) && (note.order & Note::Acquire) != 0; ++scope)
      state.known[memory].join(std::exchange(state.offered[memory][scope], {}), budget_);
    if ((note.order & Note::Release) != 0)
      std::fill_n(state.fenced[memory].begin(), index(note.scope) + 1, past_of(item, memory));
  }
}

/// What is released at the device's scope reaches the same work-items anyway, unless some operation is
/// narrower or local memory is involved.
bool Order::passes_within_group(Scope scope, Memory where) const {
  return uses_scope_[index(scope)] || (scope == Scope::WorkGroup && (where == kLocal || uses_local_memory_));
}

ByMemory<Facts>& Order::group_releases(uint32_t item, uint64_t address, Scope scope) {
  constexpr unsigned kAddressBits = 48;
  const uint64_t team = scope == Scope::Subgroup ? 1 + item / subgroup_size_ : 0;
  return group_releases_[team << kAddressBits ^ address];
}

void Order::read_atomic(uint32_t item, uint64_t address, Memory where, Note note) {
  budget_ += kBudgetPerAtomic;
  const auto take = [&](const Facts& facts, Memory memory, Scope scope) {
    if (facts.is_empty()) return;
    Item& state = state_of(item);
    ((note.order & Note::Acquire) != 0 ? state.known[memory] : state.offered[memory][index(scope)])
        .join(facts, budget_);
  };
  if (note.scope == Scope::Device && where == kGlobal) take(device_.read(address), kGlobal, Scope::Device);
  for (const Scope scope : {Scope::Subgroup, Scope::WorkGroup}) {
    if (scope > note.scope || !passes_within_group(scope, where)) continue;
    for (const Memory memory : kMemories) take(group_releases(item, address, scope)[memory], memory, scope);
  }
}

void Order::write_atomic(uint32_t item, uint64_t address, Memory where, Note note) {
  budget_ += kBudgetPerAtomic;
  const bool releases = (note.order & Note::Release) != 0;
  if (!releases && items_.empty()) return;
  const auto released = [&](Memory memory, Scope scope) {
    return as_facts(releases ? past_of(item, memory) : items_[item].fenced[memory][index(scope)], item);
  };
  if (note.scope == Scope::Device && where == kGlobal) {
    if (const Facts facts = released(kGlobal, Scope::Device); !facts.is_empty())
      device_.add(address, facts, budget_);
  }
  for (const Scope scope : {Scope::Subgroup, Scope::WorkGroup}) {
    if (scope > note.scope || !passes_within_group(scope, where)) continue;
    for (const Memory memory : kMemories)
      group_releases(item, address, scope)[memory].join(released(memory, scope), budget_);
  }
}

uint64_t Order::start_copy() {
  tick();
  return copies_.emplace_back(now_);
}

}  // namespace lockstep::check
