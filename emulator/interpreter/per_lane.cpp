#include "emulator/interpreter/per_lane.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace lockstep::interpreter {
namespace {

using engine::for_each_lane;
using isa::Type;

uint64_t load_lane(Wave& wave, Register from, Type type, unsigned lane) {
  if (from.stride == 0) lane = 0;
  return lane_bytes(type) == 8 ? wave.at<uint64_t>(from.offset)[lane] : wave.at<uint32_t>(from.offset)[lane];
}

void load_lanes(Wave& wave, Register from, Type type, engine::LaneAccesses::Words& to) {
  const unsigned width = wave.width;
  if (from.stride == 0) {
    std::fill_n(to.begin(), width, load_lane(wave, from, type, 0));
  } else if (lane_bytes(type) == 8) {
    std::copy_n(wave.at<uint64_t>(from.offset), width, to.begin());
  } else {
    std::copy_n(wave.at<uint32_t>(from.offset), width, to.begin());
  }
}

void load_offsets(Wave& wave, const Site& site, engine::LaneAccesses::Words& to) {
  const OffsetFormula formula = site.offset;
  const Type type = formula.extension == Extension::None ? Type::I64 : Type::I32;
  load_lanes(wave, formula.is_linear ? Register{site.index.offset, 0} : site.index, type, to);
  const uint64_t shared = shared_offset(site, wave);
  for (uint64_t lane = 0, width = wave.width; lane < width; ++lane)
    to[lane] = shared + formula.extend(to[lane] + lane * formula.lane_step) * formula.scale;
}

/// Returns whether the observer has set the results.
bool show_observer(const Site& site, Wave& wave, LaneMask lanes, engine::LaneAccesses::Words& results) {
  std::array<engine::LaneValues, isa::kMostObserved> operands;
  std::array<engine::LaneAccesses::Words, isa::kMostObserved> widened;
  for (size_t index = 0; index < site.arguments.size(); ++index) {
    const Register from = site.arguments[index];
    const Type type = site.argument_types[index];
    engine::LaneAccesses::Words& words = widened[index];
    operands[index] = {words.data(), from.stride == 0 && type != Type::Bool};
    if (type == Type::Bool) {
      for_each_lane(lanes, [&](unsigned lane) { words[lane] = *wave.at<LaneMask>(from.offset) >> lane & 1; });
    } else if (lane_bytes(type) == 8) {
      operands[index].words = wave.at<uint64_t>(from.offset);
    } else {
      std::copy_n(wave.at<uint32_t>(from.offset), from.stride == 0 ? 1 : wave.width, words.begin());
    }
  }
  return wave.runtime->observe(
      {*site.instruction, lanes, std::span(operands).first(site.arguments.size()), results.data()});
}

}  // namespace

void store_lane(Wave& wave, uint32_t offset, Type type, unsigned lane, uint64_t bits) {
  if (lane_bytes(type) == 8) {
    wave.at<uint64_t>(offset)[lane] = bits;
  } else {
    wave.at<uint32_t>(offset)[lane] = bits;
  }
}

void store_uniform(Wave& wave, uint32_t offset, Type type, uint64_t bits) {
  if (type == Type::Bool) {
    *wave.at<LaneMask>(offset) = -LaneMask{bits};
    return;
  }
  for (unsigned lane = 0; lane < wave.chunk_lanes; ++lane) store_lane(wave, offset, type, lane, bits);
}

const Step* call_host(const Step* step, Wave& wave) {
  const Site& site = *step->site;
  // Operand 0 is a register with room for one lane's arguments.
  const std::span arguments(wave.at<uint64_t>(step->operands[0].offset), site.arguments.size());
  const auto serve = [&](unsigned lane) {
    for (size_t i = 0; i < arguments.size(); ++i)
      arguments[i] = load_lane(wave, site.arguments[i], Type::I64, lane);
    return wave.runtime->serve(*site.instruction, lane, arguments);
  };
  if (step->is_uniform) {
    store_uniform(wave, step->result, Type::I64, serve(engine::first_lane(wave.active)));
  } else {
    for_each_lane(wave.active,
                  [&](unsigned lane) { store_lane(wave, step->result, Type::I64, lane, serve(lane)); });
  }
  return step + 1;
}

const Step* observe(const Step* step, Wave& wave) {
  const Site& site = *step->site;
  const LaneMask lanes = wave.active & *wave.at<LaneMask>(step->operands[0].offset);
  engine::LaneAccesses::Words results;
  const bool has_results = lanes != 0 && show_observer(site, wave, lanes, results);
  const Type type = site.instruction->type;
  if (type == Type::Void) return step + 1;
  std::memset(wave.at<std::byte>(step->result), 0, wave.width * lane_bytes(type));
  for_each_lane(has_results ? lanes : 0, [&](unsigned lane) {
    store_lane(wave, step->result, type, lane, results[lane] & isa::all_ones(type));
  });
  return step + 1;
}

const Step* fence(const Step* step, Wave& /*wave*/) {
  if (step->immediate != 0) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
  } else {
    std::atomic_thread_fence(std::memory_order_acq_rel);
  }
  return step + 1;
}

const Step* access_checked(const Step* step, Wave& wave) {
  const Site& site = *step->site;
  const isa::Op op = site.instruction->op;
  engine::LaneAccesses lanes;
  lanes.active = wave.active;
  load_lanes(wave, site.base, Type::I64, lanes.base);
  load_lanes(wave, site.size, Type::I64, lanes.size);
  load_offsets(wave, site, lanes.offset);
  if (op != isa::Op::Read) load_lanes(wave, step->operands[0], site.accessed, lanes.value);
  if (op == isa::Op::Swap) load_lanes(wave, step->operands[1], site.accessed, lanes.desired);

  engine::access_lanes(*wave.runtime, *site.instruction, isa::byte_size(site.accessed), lanes);

  if (op == isa::Op::Write) return step + 1;
  if (step->is_uniform) {
    store_uniform(wave, step->result, site.accessed, lanes.value[engine::first_lane(wave.active)]);
  } else {
    for_each_lane(wave.active, [&](unsigned lane) {
      store_lane(wave, step->result, site.accessed, lane, lanes.value[lane]);
    });
  }
  return step + 1;
}

}  // namespace lockstep::interpreter
