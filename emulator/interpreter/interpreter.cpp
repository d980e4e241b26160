#include "emulator/interpreter/interpreter.hpp"

#include <algorithm>
#include <atomic>

#include "emulator/engine/host.hpp"
#include "emulator/engine/per_thread.hpp"
#include "emulator/interpreter/control.hpp"
#include "emulator/interpreter/decode.hpp"
#include "emulator/interpreter/per_lane.hpp"
#include "isa/error.hpp"

namespace lockstep::interpreter {

// Each is defined by one build of simd/handlers.cpp.
// clang-format off
namespace sse2 { extern const InstructionSet kInstructionSet; }
namespace avx2 { extern const InstructionSet kInstructionSet; }
namespace avx512 { extern const InstructionSet kInstructionSet; }
namespace neon { extern const InstructionSet kInstructionSet; }
// clang-format on

namespace {

/// Narrowest first.
const std::vector<const InstructionSet*>& host_instruction_sets() {
  static const auto sets = []() -> std::vector<const InstructionSet*> {
#ifdef __x86_64__
    if (engine::host_simd() == engine::Simd::Baseline) return {&sse2::kInstructionSet};
    if (engine::host_simd() == engine::Simd::Avx2) return {&sse2::kInstructionSet, &avx2::kInstructionSet};
    return {&sse2::kInstructionSet, &avx2::kInstructionSet, &avx512::kInstructionSet};
#else
    return {&neon::kInstructionSet};
#endif
  }();
  return sets;
}

/// The memory of one run: a Wave, and then its registers.
struct Frame {
  std::vector<Wave> memory;
  uint64_t code = 0;  ///< The serial number of the code whose constants it holds.
};

/// Runs nest and interleave on a thread, so each takes a frame from here and puts it back when it ends.
using IdleFrames = std::vector<Frame>;

class InterpretedCode final : public engine::Code {
 public:
  InterpretedCode(const engine::Program& program, const InstructionSet& instruction_set)
      : program_(program),
        chunk_lanes_(instruction_set.chunk_lanes),
        decoded_(decode(program, instruction_set)) {}

  void run(const uint64_t* inputs, engine::Runtime& runtime) const override {
    IdleFrames& idle_frames = engine::per_thread<IdleFrames>();
    Frame frame = take_frame(idle_frames);
    Wave& wave = frame.memory.front();
    wave.active = engine::all_lanes(program_.width);
    wave.waiting = wave.at<Waiting>(decoded_.waiting_stack);
    wave.inputs = inputs;
    wave.runtime = &runtime;
    enter(wave, &decoded_.steps[decoded_.last_step], nullptr);
    for (const Step* step = decoded_.steps.data(); step != nullptr;) step = step->run(step, wave);
    idle_frames.push_back(std::move(frame));
  }

 private:
  Frame take_frame(IdleFrames& idle_frames) const {
    Frame frame;
    if (!idle_frames.empty()) {
      frame = std::move(idle_frames.back());
      idle_frames.pop_back();
    }
    if (frame.code != serial_) set_up(frame);
    return frame;
  }

  void set_up(Frame& frame) const {
    frame.code = serial_;
    frame.memory.resize(std::max(frame.memory.size(), decoded_.size / sizeof(Wave) + 1));
    Wave& wave = frame.memory.front();
    wave.width = program_.width;
    wave.chunk_lanes = chunk_lanes_;
    for (const auto& [constant, offset] : decoded_.constants)
      store_uniform(wave, offset, constant.first, constant.second);
    for (unsigned lane = 0; lane < program_.width; ++lane)
      store_lane(wave, decoded_.lane_indices, isa::Type::I32, lane, lane);
  }

  static inline std::atomic<uint64_t> last_serial_ = 0;

  engine::Program program_;
  unsigned chunk_lanes_;
  Decoded decoded_;
  uint64_t serial_ = ++last_serial_;
};

}  // namespace

std::unique_ptr<engine::Code> prepare(const engine::Program& program) {
  // Memory is fastest a whole chunk at a time, so a narrow wave takes narrow vectors; but the narrowest x86
  // set lacks instructions that matter more.
  constexpr unsigned kFewestLanes = 8;
  const auto& sets = host_instruction_sets();
  const auto fits = [&](const InstructionSet* set) {
    return set->chunk_lanes <= std::max(program.width, kFewestLanes);
  };
  return std::make_unique<InterpretedCode>(program, **std::find_if(sets.rbegin(), sets.rend(), fits));
}

std::vector<std::string_view> instruction_sets() {
  std::vector<std::string_view> names;
  std::ranges::transform(host_instruction_sets(), std::back_inserter(names), &InstructionSet::name);
  return names;
}

std::unique_ptr<engine::Code> prepare(const engine::Program& program, std::string_view instruction_set) {
  const auto& sets = host_instruction_sets();
  const auto found = std::ranges::find(sets, instruction_set, &InstructionSet::name);
  ensure(found != sets.end(), "the host lacks the chosen instruction set");
  return std::make_unique<InterpretedCode>(program, **found);
}

}  // namespace lockstep::interpreter
