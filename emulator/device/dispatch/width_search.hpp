#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <vector>

// The best width of wave depends on the data and on the caches, which no analysis sees. So a kernel that
// keeps the device busy is compiled at other widths too, and each is timed against the code in use.

namespace lockstep::device {

using Seconds = std::chrono::duration<double>;

struct Variant;

/// Compares two variants on neighbouring work-groups of the same launches, so that it does not matter how
/// much the launches differ. Thread-safe.
class Contest {
 public:
  enum class Verdict { Open, Won, Lost, LostClearly };

  explicit Contest(std::shared_ptr<const Variant> challenger) : challenger(std::move(challenger)) {}

  /// For a pair of stretches of work-groups. By chance, so that no pattern in the work favours either.
  bool challenger_goes_first();
  void add_pair(Seconds of_holder, Seconds of_challenger);
  /// For the challenger.
  Verdict verdict() const;

  const std::shared_ptr<const Variant> challenger;

 private:
  mutable std::mutex mutex_;
  std::mt19937 random_;
  unsigned pairs_ = 0;
  unsigned wins_ = 0;
  Seconds holder_time_{};
  Seconds challenger_time_{};
};

/// Which width to try next, and when. It goes outwards from the first, each way until one loses clearly.
class WidthSearch {
 public:
  /// The widths are in rising order.
  WidthSearch(const std::vector<unsigned>& widths, unsigned first);

  /// Counts a launch. Gives a width once the kernel has run for several times as long as a build takes.
  std::optional<unsigned> count(Seconds run_time, Seconds build_time);
  /// Takes the code for that width.
  void begin(std::shared_ptr<const Variant> challenger);
  /// Null between contests.
  const std::shared_ptr<Contest>& contest() const { return contest_; }
  /// Ends the contest if it is decided. Gives the challenger if that has won, and otherwise null.
  std::shared_ptr<const Variant> take_winner();

 private:
  // The nearest last.
  std::vector<unsigned> narrower_;
  std::vector<unsigned> wider_;
  bool goes_wider_ = false;
  Seconds unspent_{};
  std::shared_ptr<Contest> contest_;
};

}  // namespace lockstep::device
