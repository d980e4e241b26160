#include "emulator/device/dispatch/schedule.hpp"

#include <algorithm>
#include <cmath>

#include "emulator/device/dispatch/group_runner.hpp"
#include "emulator/device/float_environment.hpp"

namespace lockstep::device {
namespace {

using Clock = std::chrono::steady_clock;

// The guesses about loops are high, so they must be this many times too long.
constexpr double kDoubtOfLoops = 40;
constexpr Seconds kInterpretedStep(0.1e-9);  // One instruction for one work-item.
// Another thread would not arrive in time to help with less.
constexpr Seconds kShortestShared(12e-6);
constexpr uint64_t kChunksPerWorker = 32;

/// Hands out work-groups. Each worker starts on a stretch of its own, so that from launch to launch it meets
/// the same data, and then helps with the others'. With one stretch they are begun in order.
class GroupQueue {
 public:
  GroupQueue(uint64_t groups, unsigned stretches) : stretches_(stretches) {
    const uint64_t length = groups / stretches;
    for (unsigned index = 0; index < stretches; ++index) {
      stretches_[index].next = index * length;
      stretches_[index].end = index + 1 == stretches ? groups : (index + 1) * length;
    }
  }

  unsigned join() { return joined_++; }

  /// Empty when all are taken.
  std::pair<uint64_t, uint64_t> claim(unsigned worker, uint64_t most) {
    for (size_t turn = 0; turn < stretches_.size(); ++turn) {
      Stretch& stretch = stretches_[(worker + turn) % stretches_.size()];
      if (stretch.next.load(std::memory_order_relaxed) >= stretch.end) continue;
      const uint64_t first = stretch.next.fetch_add(most);
      if (first < stretch.end) return {first, std::min(first + most, stretch.end)};
    }
    return {0, 0};
  }

 private:
  struct alignas(64) Stretch {
    std::atomic<uint64_t> next;
    uint64_t end;
  };
  std::vector<Stretch> stretches_;
  std::atomic<unsigned> joined_ = 0;
};

/// Whether interpreting is hopeless before it has been tried. A work-group cannot change engines once it has
/// begun, so where there are few, loops are taken to run as far as the launch's numbers let them.
bool looks_long(const GridRun& run) {
  const isa::PreparedKernel& kernel = run.prepared;
  const double items = static_cast<double>(run.grid.groups()) * run.grid.group_size();
  if (items * kernel.steps_by_depth[0] * kInterpretedStep > kLongestInterpreted) return true;
  double trips = kernel.largest_loop_bound;
  for (size_t index = 0; index < run.launch.arguments.size(); ++index) {
    const frontend::KernelParameter& parameter = run.kernel.parameters[index];
    const uint64_t* words = &run.inputs[isa::input::argument(index)];
    const bool is_count = parameter.kind == frontend::KernelParameter::Kind::Scalar &&
                          parameter.element != "float" && parameter.element != "double";
    trips = std::max(trips, is_count ? std::abs(static_cast<double>(static_cast<int32_t>(words[0])))
                                     : words[1] / (4 * items));
  }
  const double steps =
      kernel.steps_by_depth[1] * trips + kernel.steps_by_depth[2] * trips * std::min(trips, 1000.0);
  return steps * std::max<double>(run.grid.group_size(), isa::kMaxLanes) * kInterpretedStep >
         kDoubtOfLoops * kLongestInterpreted;
}

class GridJob {
 public:
  GridJob(const GridRun& run, Variants& variants, unsigned workers)
      : run_(run),
        variants_(variants),
        polls_(run.prepared.polls),
        workers_(workers),
        // A work-group may wait for a lower one, which must then have been begun, and not be stuck in a
        // chunk.
        queue_(run.grid.groups(), polls_ ? 1 : workers),
        chunk_(polls_ ? 1 : std::max<uint64_t>(1, run.grid.groups() / (workers * kChunksPerWorker))) {}

  void work(const Variant& variant) {
    const DefaultFloatEnvironment environment;
    GroupRunner runner(run_, variant);
    const unsigned worker = queue_.join();
    for (auto claim = queue_.claim(worker, chunk_); claim.first != claim.second;
         claim = queue_.claim(worker, chunk_)) {
      runner.run(claim.first, claim.second);
    }
  }

  /// Interprets until the rest looks long. Then one worker compiles while the others go on.
  void work_in_tiers(const Variant& interpreted) {
    if (interpret_while_short(interpreted)) work(*compiled_.load());
  }

  bool has_compiled() const { return compiled_ != nullptr; }

 private:
  /// Whether there is compiled code to go on with.
  bool interpret_while_short(const Variant& interpreted) {
    const DefaultFloatEnvironment environment;
    GroupRunner runner(run_, interpreted);
    const unsigned worker = queue_.join();
    const auto start = Clock::now();
    for (uint64_t done = 0; compiled_ == nullptr;) {
      const auto [first, end] =
          queue_.claim(worker, std::clamp<uint64_t>(done / 4, 1, std::min<uint64_t>(chunk_, 16)));
      if (first == end) return false;
      runner.run(first, end);
      done += end - first;
      const uint64_t left = run_.grid.groups() - (finished_ += end - first);
      // The first work-group also pays for cold caches.
      const Seconds spent = Clock::now() - start;
      if (spent < kLongestInterpreted / 4 || spent * left / done < kLongestInterpreted * workers_ ||
          is_compiling_.test_and_set())
        continue;
      keeps_compiled_ = variants_.compile(run_.inputs);
      compiled_ = keeps_compiled_.get();
    }
    return true;
  }

  const GridRun& run_;
  Variants& variants_;
  bool polls_;
  unsigned workers_;
  GroupQueue queue_;
  uint64_t chunk_;
  std::atomic<uint64_t> finished_ = 0;
  std::atomic_flag is_compiling_;
  std::shared_ptr<const Variant> keeps_compiled_;
  std::atomic<const Variant*> compiled_ = nullptr;
};

}  // namespace

void run_grid(const GridRun& run, Variants& variants, Workers& workers) {
  const Engine engine = run.launch.engine;
  std::shared_ptr<const Variant> variant =
      engine == Engine::Interpreter ? nullptr : variants.find_compiled(run.inputs);
  if (!variant &&
      (engine == Engine::Jit || (engine == Engine::Auto && (variants.has_proved_long() || looks_long(run)))))
    variant = variants.compile(run.inputs);
  const bool may_compile = !variant && engine == Engine::Auto;
  if (!variant) variant = variants.interpreted();

  const uint64_t groups = run.grid.groups();
  const double last_time = variant->group_time.load(std::memory_order_relaxed);
  const bool is_tiny =
      groups == 1 || run.launch.seed ||
      (last_time > 0 && Seconds(last_time * groups) < kShortestShared && !run.prepared.has_loops);
  const unsigned sharers = is_tiny ? 1 : workers.count();
  const auto start = Clock::now();
  bool has_compiled = false;
  if (is_tiny && !run.prepared.polls && !run.launch.seed) {
    const DefaultFloatEnvironment environment;
    GroupRunner(run, *variant).run(0, groups);
  } else {
    GridJob job(run, variants, sharers);
    const auto work = [&] { may_compile ? job.work_in_tiers(*variant) : job.work(*variant); };
    is_tiny ? work() : workers.share(work);
    has_compiled = job.has_compiled();
  }
  if (has_compiled) return;
  const Seconds time = Clock::now() - start;
  variant->group_time.store(time.count() / groups, std::memory_order_relaxed);
  if (may_compile) {
    variants.note_interpreted(run.inputs, time);
  } else if (engine != Engine::Interpreter) {
    variants.note_compiled(*variant, run.inputs, time);
  }
}

}  // namespace lockstep::device
