#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <span>
#include <vector>

namespace lockstep::device {

/// Hands out work-groups. Each worker starts on a stretch of its own, so that from launch to launch it meets
/// the same data, and then helps with the others'. With one stretch they are begun in order. Thread-safe.
class GroupQueue {
 public:
  struct Claim {
    uint64_t first = 0;
    uint64_t end = 0;

    uint64_t size() const { return end - first; }
    bool empty() const { return first == end; }
  };

  GroupQueue(uint64_t groups, unsigned stretches) : stretches_(stretches) {
    const uint64_t length = groups / stretches;
    for (unsigned index = 0; index < stretches; ++index) {
      stretches_[index].next = index * length;
      stretches_[index].end = index + 1 == stretches ? groups : (index + 1) * length;
    }
  }

  /// Gives the worker its number.
  unsigned join() { return joined_++; }

  /// Empty when all of the worker's stretch is taken.
  Claim claim_own(unsigned worker, uint64_t most) {
    Stretch& stretch = stretches_[worker % stretches_.size()];
    if (stretch.is_taken()) return {};
    const uint64_t first = stretch.next.fetch_add(most);
    if (first + most >= stretch.end) stretch.taken.store(true, std::memory_order_relaxed);
    return first < stretch.end ? Claim{first, std::min(first + most, stretch.end)} : Claim{};
  }

  /// For a worker that has done its own stretch. Helping one that has nearly finished would move that one's
  /// data to another cache, and the next launch would move it back, which takes longer than the work.
  void await_others() const {
    if (std::ranges::all_of(stretches_, &Stretch::is_taken)) return;
    const auto begun = std::span(stretches_).first(std::min<size_t>(joined_, stretches_.size()));
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    while (!std::ranges::all_of(begun, &Stretch::is_taken) && std::chrono::steady_clock::now() < deadline)
      continue;
  }

  /// Empty when all are taken.
  Claim claim(unsigned worker, uint64_t most) {
    for (unsigned turn = 0; turn < stretches_.size(); ++turn) {
      if (const Claim claim = claim_own(worker + turn, most); !claim.empty()) return claim;
    }
    return {};
  }

 private:
  /// About how much later than the caller a helper begins.
  static constexpr std::chrono::microseconds kPatience{8};

  struct Stretch {
    bool is_taken() const { return taken.load(std::memory_order_relaxed); }

    alignas(64) std::atomic<uint64_t> next;
    uint64_t end;
    alignas(64) std::atomic<bool> taken;  ///< Apart, so that watching it does not slow the owner.
  };

  std::vector<Stretch> stretches_;
  std::atomic<unsigned> joined_ = 0;
};

}  // namespace lockstep::device
