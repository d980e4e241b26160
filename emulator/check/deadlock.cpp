#include "emulator/check/deadlock.hpp"

#include <utility>

namespace lockstep::check {
namespace {

/// Enough for each subgroup to have had many turns.
constexpr uint64_t kIdleTripsPerSubgroup = 4096;
/// The host may yet write to memory that it shares with the kernel.
constexpr std::chrono::seconds kPatience(1);

}  // namespace

void DeadlockCheck::watch(const Event& event) {
  constexpr uint64_t kMultiplier = 0x9E3779B97F4A7C15;
  uint64_t hash = 0;
  for (const engine::LaneValues operand : event.operands)
    engine::for_each_lane(event.lanes, [&](unsigned lane) {
      hash = (std::rotl(hash, 7) + operand[lane] + lane + 1) * kMultiplier;
    });
  if (std::exchange(hashes_[uint64_t{context_.subgroup} << 32 | event.number], hash) != hash) note_progress();
}

bool DeadlockCheck::finish_trip(const Event& event) {
  if (context_.launch.is_deadlocked) return true;
  const uint64_t limit = kIdleTripsPerSubgroup * (context_.items / context_.subgroup_size + 1);
  if (++idle_trips_ < limit) return false;
  const auto now = std::chrono::steady_clock::now();
  if (idle_trips_ == limit) idle_since_ = now;
  if (now - idle_since_ < kPatience) return false;
  context_.launch.is_deadlocked = true;
  context_.report(
      "barrier", {event.site.location, FaultKey::Deadlock}, engine::first_lane(event.lanes),
      [&](Finding& finding) {
        finding.diagnostic.fails_launch = true;
        context_.reporter.add_note(
            finding, {},
            "with a seed, work-groups run one at a time in a shuffled order, as they may on a GPU");
        return "deadlock: this loop waits for a change that no running work-item will make";
      });
  return true;
}

}  // namespace lockstep::check
