#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "emulator/device/cache/disk_cache.hpp"
#include "emulator/device/dispatch/inputs.hpp"
#include "emulator/device/dispatch/width_search.hpp"
#include "emulator/engine/engine.hpp"
#include "isa/lowering/lower.hpp"

namespace lockstep::device {

/// A kernel lowered and made ready for one engine.
struct Variant {
  isa::Specialization specialization;
  isa::MemoryLayout layout;
  std::unique_ptr<engine::Code> code;
  Seconds build_time;
  /// What a work-group took its worker the last time, in seconds; 0 before the first.
  mutable std::atomic<double> group_time = 0;
};

/// The variants of a kernel for one shape of launch. Thread-safe.
///
/// Compiled code takes for constants the sizes and integer arguments that launches have so far agreed on.
/// That is what lets loops unroll and bounds be proved. The first few problem sizes each get code of their
/// own, if it is quick to make; after that only what has never changed is taken, so the number of variants
/// stays small.
class Variants : public std::enable_shared_from_this<Variants> {
 public:
  Variants(std::shared_ptr<const isa::PreparedKernel> kernel, std::vector<InputRole> roles,
           isa::Specialization shape, DiskCache cache);

  /// Serves any inputs.
  std::shared_ptr<const Variant> interpreted();
  /// Null if no compiled variant serves these inputs yet.
  std::shared_ptr<const Variant> find_compiled(const Inputs& inputs);
  std::shared_ptr<const Variant> compile(const Inputs& inputs);

  /// A launch that would take longer to interpret is compiled at once. That costs it more than it saves, but
  /// such a kernel is seldom launched only once.
  Seconds longest_interpreted() const { return longest_interpreted_; }
  /// Whether the last launch to be interpreted should not have been.
  bool has_proved_long() const { return has_proved_long_; }
  /// Counts a launch that was interpreted. Once that has cost enough, compiles in the background.
  void note_interpreted(const Inputs& inputs, Seconds time);
  /// Counts a launch on compiled code. One that keeps recurring earns code of its own, in the background.
  void note_compiled(const Variant& variant, const Inputs& inputs, Seconds time);

  /// Null unless code of another width is ready to be timed against this.
  std::shared_ptr<Contest> contest_for(const Variant& variant);
  /// Counts a launch that could hold a contest. Replaces the variant once another has won.
  void search_widths(const Variant& variant, Seconds time);

  /// How much has run under the debugger, where time says nothing. It runs one launch at a time.
  uint64_t debugger_visits = 0;

 private:
  std::shared_ptr<const Variant> find_locked(const Inputs& inputs) const;
  void learn(const Inputs& inputs);
  std::shared_ptr<const Variant> add_compiled(Known known);
  void in_background(std::function<void()> work);

  const std::shared_ptr<const isa::PreparedKernel> kernel_;
  const std::vector<InputRole> roles_;
  const isa::Specialization shape_;
  const DiskCache cache_;
  const Seconds longest_interpreted_;

  std::atomic<bool> has_failed_ = false;
  std::atomic<bool> has_proved_long_ = false;
  std::once_flag interpreted_once_;
  std::shared_ptr<const Variant> interpreted_;

  std::mutex compiling_;  // Taken before mutex_.
  std::mutex mutex_;
  std::vector<std::shared_ptr<const Variant>> compiled_;  // Those that take most for granted first.
  std::map<Known, Seconds> time_on_general_code_;
  std::map<Known, WidthSearch> searches_;
  Known agreed_in_problem_;
  Known agreed_always_;
  unsigned problems_ = 0;

  Seconds interpreted_time_{};
  Seconds compile_time_{};  // Of all variants together.
};

}  // namespace lockstep::device
