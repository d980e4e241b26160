#include "emulator/device/dispatch/width_search.hpp"

#include <algorithm>
#include <utility>

namespace lockstep::device {
namespace {

constexpr unsigned kFewestPairs = 32;
constexpr Seconds kShortestContest(4e-3);
// Ratios of the challenger's time to the holder's.
constexpr double kWinning = 0.96;
constexpr double kClearlyLosing = 1.25;
constexpr double kHopeless = 2.5;

// So that builds take at most a fifth of one processor while the search lasts.
constexpr double kRunTimePerBuildTime = 4;

}  // namespace

bool Contest::challenger_goes_first() {
  const std::lock_guard lock(mutex_);
  return random_() % 2 != 0;
}

void Contest::add_pair(Seconds of_holder, Seconds of_challenger) {
  const std::lock_guard lock(mutex_);
  ++pairs_;
  wins_ += of_challenger < of_holder ? 1 : 0;
  holder_time_ += of_holder;
  challenger_time_ += of_challenger;
}

Contest::Verdict Contest::verdict() const {
  const std::lock_guard lock(mutex_);
  if (holder_time_ + challenger_time_ < kShortestContest) return Verdict::Open;
  // A worker that loses its processor for a while can sway the sums, but not the count of wins.
  const double ratio = challenger_time_ / holder_time_;
  if (ratio > kHopeless && wins_ == 0 && pairs_ >= kFewestPairs / 8) return Verdict::LostClearly;
  if (pairs_ < kFewestPairs) return Verdict::Open;
  if (ratio < kWinning && 2 * wins_ > pairs_) return Verdict::Won;
  return ratio > kClearlyLosing && 4 * wins_ < pairs_ ? Verdict::LostClearly : Verdict::Lost;
}

WidthSearch::WidthSearch(const std::vector<unsigned>& widths, unsigned first)
    : narrower_(widths.begin(), std::ranges::lower_bound(widths, first)),
      wider_(widths.rbegin(), std::make_reverse_iterator(std::ranges::upper_bound(widths, first))) {}

std::optional<unsigned> WidthSearch::count(Seconds run_time, Seconds build_time) {
  if (contest_ || (narrower_.empty() && wider_.empty())) return std::nullopt;
  unspent_ += run_time;
  if (unspent_ < kRunTimePerBuildTime * build_time) return std::nullopt;
  goes_wider_ = narrower_.empty() || (goes_wider_ && !wider_.empty());
  return (goes_wider_ ? wider_ : narrower_).back();
}

void WidthSearch::begin(std::shared_ptr<const Variant> challenger) {
  contest_ = std::make_shared<Contest>(std::move(challenger));
}

std::shared_ptr<const Variant> WidthSearch::take_winner() {
  const Contest::Verdict verdict = contest_ ? contest_->verdict() : Contest::Verdict::Open;
  if (verdict == Contest::Verdict::Open) return nullptr;
  const std::shared_ptr<Contest> ended = std::exchange(contest_, nullptr);
  unspent_ = {};
  std::vector<unsigned>& side = goes_wider_ ? wider_ : narrower_;
  side.resize(verdict == Contest::Verdict::LostClearly ? 0 : side.size() - 1);
  if (verdict != Contest::Verdict::Won) {
    goes_wider_ = !goes_wider_;
    return nullptr;
  }
  (goes_wider_ ? narrower_ : wider_).clear();
  return ended->challenger;
}

}  // namespace lockstep::device
