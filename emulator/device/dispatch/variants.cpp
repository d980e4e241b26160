#include "emulator/device/dispatch/variants.hpp"

#include <algorithm>
#include <utility>

#include "emulator/device/background.hpp"
#include "emulator/device/cache/compilers.hpp"
#include "emulator/device/dispatch/width.hpp"
#include "emulator/device/float_environment.hpp"
#include "emulator/interpreter/interpreter.hpp"

namespace lockstep::device {
namespace {

constexpr unsigned kMostProblems = 4;
constexpr size_t kMostSpecialized = 6;
// A new problem size gets code of its own at once only while compiling has taken less than this in all.
constexpr Seconds kSpecializingBudget(60e-3);
// A kernel that is launched again and again is compiled once interpreting it has taken this many times the
// longest for one launch.
constexpr double kPatience = 2;

// Launches that are all alike get code of their own once they have taken this long on more general code, and
// as long as compiling does.
constexpr Seconds kPatienceWithGeneralCode(30e-3);
constexpr Seconds kShortestWorthCounting(50e-6);
constexpr size_t kMostCounted = 16;
constexpr size_t kMostVariants = 24;

/// A long kernel is slow to compile, so it is interpreted for longer: in the end, for as long as that takes.
Seconds longest_worth_interpreting(const isa::Module& module) {
  constexpr Seconds kForShortKernels(0.25e-3), kCompiledStep(40e-6);
  constexpr double kShortKernel = 500;
  const double steps = module.instruction_count();
  const double size = steps / kShortKernel;
  return std::max(kForShortKernels, std::min(size * size * kForShortKernels, steps * kCompiledStep));
}

std::shared_ptr<const Variant> make_variant(const isa::PreparedKernel& kernel,
                                            isa::Specialization specialization, Engine engine,
                                            const DiskCache& cache) {
  const auto start = std::chrono::steady_clock::now();
  const DefaultFloatEnvironment for_folding;
  isa::LoweredKernel lowered = lower_for(engine, kernel, specialization);
  const engine::Program program{std::make_shared<const isa::Module>(std::move(lowered.module)),
                                specialization.width, !specialization.reaches_system_memory};
  auto variant = std::make_shared<Variant>();
  variant->specialization = std::move(specialization);
  variant->layout = std::move(lowered.layout);
  variant->code =
      engine == Engine::Jit ? compile_machine_code(cache, program) : interpreter::prepare(program);
  variant->build_time = std::chrono::steady_clock::now() - start;
  return variant;
}

}  // namespace

Variants::Variants(std::shared_ptr<const isa::PreparedKernel> kernel, std::vector<InputRole> roles,
                   isa::Specialization shape, DiskCache cache)
    : kernel_(std::move(kernel)),
      roles_(std::move(roles)),
      shape_(std::move(shape)),
      cache_(std::move(cache)),
      longest_interpreted_(longest_worth_interpreting(kernel_->module)) {}

std::shared_ptr<const Variant> Variants::interpreted() {
  std::call_once(interpreted_once_,
                 [&] { interpreted_ = make_variant(*kernel_, shape_, Engine::Interpreter, cache_); });
  return interpreted_;
}

std::shared_ptr<const Variant> Variants::find_locked(const Inputs& inputs) const {
  for (const auto& variant : compiled_) {
    const Known& known = variant->specialization.known;
    const auto agrees = [](const std::optional<uint64_t>& value, uint64_t input) {
      return !value || *value == input;
    };
    if (std::equal(known.begin(), known.end(), inputs.begin(), agrees)) return variant;
  }
  return nullptr;
}

std::shared_ptr<const Variant> Variants::find_compiled(const Inputs& inputs) {
  const std::lock_guard lock(mutex_);
  return find_locked(inputs);
}

void Variants::learn(const Inputs& inputs) {
  const Known now = all_known(roles_, inputs);
  bool is_same_problem = problems_ != 0;
  for (size_t index = 0; index < roles_.size(); ++index) {
    is_same_problem =
        is_same_problem && (roles_[index] != InputRole::Size || agreed_in_problem_[index] == now[index]);
  }
  if (problems_ == 0) agreed_always_ = now;
  if (!is_same_problem) {
    agreed_in_problem_ = now;
    problems_ = std::min(problems_, kMostProblems) + 1;
  }
  for (size_t index = 0; index < roles_.size(); ++index) {
    if (agreed_always_[index] != now[index]) agreed_always_[index].reset();
    if (agreed_in_problem_[index] != now[index]) agreed_in_problem_[index].reset();
  }
}

std::shared_ptr<const Variant> Variants::add_compiled(Known known) {
  isa::Specialization specialization = shape_;
  specialization.known = std::move(known);
  std::shared_ptr<const Variant> variant =
      make_variant(*kernel_, std::move(specialization), Engine::Jit, cache_);
  const auto unknowns = [](const std::shared_ptr<const Variant>& of) {
    return std::ranges::count_if(of->specialization.known, [](const auto& value) { return !value; });
  };
  const std::lock_guard lock(mutex_);
  compiled_.insert(std::ranges::upper_bound(compiled_, unknowns(variant), {}, unknowns), variant);
  compile_time_ += variant->build_time;
  has_proved_long_ = false;
  interpreted_time_ = {};
  return variant;
}

std::shared_ptr<const Variant> Variants::compile(const Inputs& inputs) {
  const std::lock_guard one_at_a_time(compiling_);
  std::unique_lock lock(mutex_);
  if (auto found = find_locked(inputs)) return found;
  learn(inputs);
  const bool is_settled = problems_ <= kMostProblems && compiled_.size() < kMostSpecialized &&
                          compile_time_ < kSpecializingBudget;
  Known known = is_settled ? agreed_in_problem_ : agreed_always_;
  lock.unlock();
  return add_compiled(std::move(known));
}

void Variants::note_interpreted(const Inputs& inputs, Seconds time) {
  const std::lock_guard lock(mutex_);
  const bool is_first = problems_ == 0;
  learn(inputs);
  interpreted_time_ += time;
  has_proved_long_ = time > longest_interpreted_;
  // A process that launches only once would wait at its exit for code that it never uses.
  if (is_first || (!has_proved_long_ && interpreted_time_ < kPatience * longest_interpreted_)) return;
  in_background([this, inputs] { compile(inputs); });
}

void Variants::note_compiled(const Variant& variant, const Inputs& inputs, Seconds time) {
  if (time < kShortestWorthCounting) return;
  const Known known = all_known(roles_, inputs);
  if (known == variant.specialization.known) return;
  const std::lock_guard lock(mutex_);
  if (time_on_general_code_.size() > kMostCounted) time_on_general_code_.clear();
  Seconds& total = time_on_general_code_[known] += time;
  // A long launch that is made only once would never use the code.
  const bool is_first_of_its_kind = total < 1.5 * time;
  const Seconds patience = std::max<Seconds>(kPatienceWithGeneralCode, compile_time_ / compiled_.size());
  if (total < patience || is_first_of_its_kind || compiled_.size() >= kMostVariants) return;
  total = {};
  in_background([this, known] { add_compiled(known); });
}

std::shared_ptr<Contest> Variants::contest_for(const Variant& variant) {
  const std::lock_guard lock(mutex_);
  const auto search = searches_.find(variant.specialization.known);
  return search != searches_.end() ? search->second.contest() : nullptr;
}

void Variants::search_widths(const Variant& variant, Seconds time) {
  // Copies of accumulators would be merged at every turn of a contest.
  if (time < kShortestWorthCounting || shape_.width != kAnyWidth || shape_.copies_accumulators) return;
  const Known& known = variant.specialization.known;
  const std::lock_guard lock(mutex_);
  auto entry = searches_.find(known);
  if (entry == searches_.end())
    entry =
        searches_.try_emplace(known, possible_widths(*kernel_, shape_), variant.specialization.width).first;
  WidthSearch& search = entry->second;
  if (const std::shared_ptr<const Variant> winner = search.take_winner()) {
    const auto lost = [&](const auto& other) { return other->specialization.known == known; };
    std::ranges::replace_if(compiled_, lost, winner);
  } else if (const std::optional<unsigned> width = search.count(time, variant.build_time)) {
    isa::Specialization specialization = variant.specialization;
    specialization.width = *width;
    in_background([this, &search, specialization] {
      auto challenger = make_variant(*kernel_, specialization, Engine::Jit, cache_);
      const std::lock_guard lock(mutex_);
      search.begin(std::move(challenger));
    });
  }
}

void Variants::in_background(std::function<void()> work) {
  if (has_failed_) return;
  compile_in_background([self = shared_from_this(), work = std::move(work)] {
    try {
      work();
    } catch (const std::exception&) {
      self->has_failed_ = true;  // A launch that needs the JIT will say why.
    }
  });
}

}  // namespace lockstep::device
