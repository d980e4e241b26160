#include "emulator/device/dispatch/schedule.hpp"

#include <algorithm>

#include "emulator/device/dispatch/group_queue.hpp"
#include "emulator/device/dispatch/group_runner.hpp"
#include "emulator/device/dispatch/tiering.hpp"
#include "emulator/device/float_environment.hpp"

namespace lockstep::device {
namespace {

using Clock = std::chrono::steady_clock;

// Another thread would not arrive in time to help with less.
constexpr Seconds kShortestShared(12e-6);
constexpr uint64_t kChunksPerWorker = 32;
// Of a variant in a contest, so that a slow one holds up only a little of a long launch.
constexpr Seconds kLongestTurn(50e-6);
// A launch that has begun on the interpreter changes engines only if the rest looks this many times too long.
constexpr double kInertia = 4;

void note_group_time(const Variant& variant, Seconds time, uint64_t groups) {
  variant.group_time.store(time.count() / groups, std::memory_order_relaxed);
}

class GridJob {
 public:
  GridJob(const GridRun& run, unsigned workers)
      : run_(run),
        polls_(run.prepared.polls),
        // A work-group may wait for a lower one, which must then have been begun, and not be stuck in a
        // chunk.
        queue_(run.grid.groups(), polls_ ? 1 : workers),
        chunk_(polls_ ? 1 : std::max<uint64_t>(1, run.grid.groups() / (workers * kChunksPerWorker))) {}

  void work(const Variant& variant) { work_as(queue_.join(), variant); }

  /// The two variants take turns.
  void work(const Variant& holder, Contest& contest) {
    const DefaultFloatEnvironment environment;
    const unsigned worker = queue_.join();
    const double group_time = std::max(holder.group_time.load(std::memory_order_relaxed), 1e-9);
    const auto turn = std::clamp<uint64_t>(kLongestTurn.count() / group_time, 1, chunk_);
    const auto take_turn = [&](const Variant& variant) -> std::optional<Seconds> {
      const auto [first, end] = queue_.claim(worker, turn);
      if (first == end) return std::nullopt;
      GroupRunner runner(run_, variant);
      const auto start = Clock::now();
      runner.run(first, end);
      return Seconds(Clock::now() - start) * turn / (end - first);
    };
    while (contest.verdict() == Contest::Verdict::Open) {
      const bool is_first = contest.challenger_goes_first();
      const auto first = take_turn(is_first ? *contest.challenger : holder);
      const auto second = take_turn(is_first ? holder : *contest.challenger);
      if (!first || !second) return;
      contest.add_pair(is_first ? *second : *first, is_first ? *first : *second);
    }
    work_as(worker, contest.verdict() == Contest::Verdict::Won ? *contest.challenger : holder);
  }

  /// Works alone, and stops early if the rest would take longer than `limit`. Returns whether all is done.
  bool work_while_short(const Variant& variant, Seconds limit) {
    const DefaultFloatEnvironment environment;
    GroupRunner runner(run_, variant);
    const auto start = Clock::now();
    for (uint64_t done = 0; done < run_.grid.groups();) {
      // The first work-group also pays for cold caches.
      const Seconds spent = Clock::now() - start;
      if (done != 0 && spent > limit / 8 && spent * (run_.grid.groups() - done) / done > limit) return false;
      const auto [first, end] = queue_.claim(0, std::clamp<uint64_t>(done / 4, 1, 16));
      runner.run(first, end);
      done += end - first;
    }
    return true;
  }

 private:
  void work_as(unsigned worker, const Variant& variant) {
    const DefaultFloatEnvironment environment;
    GroupRunner runner(run_, variant);
    Seconds busy{};
    uint64_t done = 0;
    const auto run_all = [&](auto claim) {
      const auto start = Clock::now();
      for (GroupQueue::Claim groups = claim(); !groups.empty(); groups = claim()) {
        runner.run(groups.first, groups.end);
        done += groups.size();
      }
      busy += Clock::now() - start;
    };
    run_all([&] { return queue_.claim_own(worker, chunk_); });
    queue_.await_others();
    run_all([&] { return queue_.claim(worker, chunk_); });
    // One worker's own time. Were it the launch's, sharing would make a launch look too short to share.
    if (worker == 0 && done != 0) note_group_time(variant, busy, done);
  }

  const GridRun& run_;
  bool polls_;
  GroupQueue queue_;
  uint64_t chunk_;
};

/// Starts on the calling thread alone, since starting the workers takes longer than a short launch.
void run_in_tiers(const GridRun& run, Variants& variants, Workers& workers) {
  const std::shared_ptr<const Variant> interpreted = variants.interpreted();
  GridJob job(run, run.launch.seed ? 1 : workers.count());
  const auto start = Clock::now();
  if (job.work_while_short(*interpreted, kInertia * variants.longest_interpreted()))
    return variants.note_interpreted(run.inputs, Clock::now() - start);
  const std::shared_ptr<const Variant> compiled = variants.compile(run.inputs);
  const auto work = [&] { job.work(*compiled); };
  run.launch.seed ? work() : workers.share(work);
}

}  // namespace

void run_grid(const GridRun& run, Variants& variants, Workers& workers) {
  const Engine engine = run.launch.engine;
  std::shared_ptr<const Variant> variant =
      engine == Engine::Interpreter ? nullptr : variants.find_compiled(run.inputs);
  if (!variant && engine == Engine::Auto && !variants.has_proved_long() &&
      !looks_long(run, variants.longest_interpreted()))
    return run_in_tiers(run, variants, workers);
  if (!variant)
    variant = engine == Engine::Interpreter ? variants.interpreted() : variants.compile(run.inputs);

  const uint64_t groups = run.grid.groups();
  const double last_time = variant->group_time.load(std::memory_order_relaxed);
  const bool is_tiny =
      groups == 1 || run.launch.seed ||
      (last_time > 0 && Seconds(last_time * groups) < kShortestShared && !run.prepared.has_loops);
  const unsigned sharers = is_tiny ? 1 : workers.count();
  // Not on one thread, where a run must repeat exactly.
  const bool may_search = engine != Engine::Interpreter && sharers > 1 && groups >= 4 * sharers;
  const std::shared_ptr<Contest> contest = may_search ? variants.contest_for(*variant) : nullptr;
  const auto start = Clock::now();
  const bool is_plain = is_tiny && !run.prepared.polls && !run.launch.seed;
  if (is_plain) {
    const DefaultFloatEnvironment environment;
    GroupRunner(run, *variant).run(0, groups);
  } else {
    GridJob job(run, sharers);
    const auto work = [&] { contest ? job.work(*variant, *contest) : job.work(*variant); };
    is_tiny ? work() : workers.share(work);
  }
  const Seconds time = Clock::now() - start;
  if (is_plain) note_group_time(*variant, time, groups);
  if (engine != Engine::Interpreter) variants.note_compiled(*variant, run.inputs, time);
  if (may_search) variants.search_widths(*variant, time);
}

}  // namespace lockstep::device
