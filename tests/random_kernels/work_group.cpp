#include "tests/random_kernels/work_group.hpp"

#include <algorithm>

#include "isa/immediates.hpp"
#include "tests/random_kernels/numbers.hpp"

namespace lockstep::random_kernels {

WorkGroup::WorkGroup(const Kernel& kernel, unsigned subgroup_size, Size2 id, Output& output)
    : kernel_(kernel),
      subgroup_size_(subgroup_size),
      id_(id),
      output_(output),
      input_(kernel.input),
      tile_(kernel.local[0] * kernel.local[1]),
      scratch_(tile_.size() * kSlots),
      private_(scratch_.size()) {
  for (const size_t axis : {0, 1})
    size_[axis] = std::min(kernel.local[axis], kernel.global[axis] - id[axis] * kernel.local[axis]);
  count_ = size_[0] * size_[1];
}

unsigned WorkGroup::local_id(unsigned lane, size_t axis) const {
  return axis == 0 ? lane % size_[0] : lane / size_[0];
}

unsigned WorkGroup::position(unsigned lane, size_t axis) const {
  return id_[axis] * kernel_.local[axis] + local_id(lane, axis);
}

unsigned WorkGroup::item(unsigned lane) const {
  return position(lane, 1) * kernel_.global[0] + position(lane, 0);
}

std::span<uint32_t> WorkGroup::elements(Array array, unsigned lane) {
  switch (array) {
    case Array::Input: return input_;
    case Array::Table: return table_;
    case Array::Tile: return tile_;
    case Array::Counters: return output_.counters;
    case Array::Column: return std::span(output_.columns).subspan(item(lane));
    case Array::Row: return std::span(output_.rows).subspan(item(lane) * kSlots, kSlots);
    case Array::Scratch: return std::span(scratch_).subspan(lane * kSlots, kSlots);
    case Array::Private: return std::span(private_).subspan(lane * kSlots, kSlots);
  }
  return {};
}

std::span<std::byte> WorkGroup::locate(Type type, uint64_t pointer, uint64_t index, unsigned lane) {
  const std::span bytes = std::as_writable_bytes(elements(static_cast<Array>(pointer), lane));
  const unsigned size = bit_width(type) / 8;
  if (index < bytes.size() / size) return bytes.subspan(index * size, size);
  output_.left_bounds = true;
  return {};
}

uint64_t WorkGroup::load(Type type, uint64_t pointer, uint64_t index, unsigned lane) {
  uint64_t number = 0;
  std::ranges::copy(locate(type, pointer, index, lane), reinterpret_cast<std::byte*>(&number));
  return wrap(type, number);
}

void WorkGroup::store(Type type, uint64_t pointer, uint64_t index, unsigned lane, uint64_t number) {
  const std::span<std::byte> place = locate(type, pointer, index, lane);
  std::copy_n(reinterpret_cast<const std::byte*>(&number), place.size(), place.begin());
}

uint64_t WorkGroup::over_subgroup(const Expression& e, const std::vector<Values>& operands,
                                  const Lanes& lanes, unsigned lane) const {
  const unsigned first = lane - lane % subgroup_size_;
  const auto fold = [&](Form combine, uint64_t result, unsigned end) {
    for (unsigned other = first; other < std::min(end, count_); ++other) {
      if (lanes[other]) result = apply(combine, e.type, e.type, result, operands[0][other]);
    }
    return result;
  };
  unsigned leader = first;
  while (!lanes[leader]) ++leader;
  switch (e.form) {
    case Form::Ballot: {
      uint32_t mixed = 0;  // As mix4() in the kernel's source weighs the four words.
      for (unsigned bit = 0; bit < subgroup_size_ && first + bit < count_; ++bit) {
        if (lanes[first + bit] && operands[0][first + bit] != 0) mixed += (bit / 32 * 2 + 1) << bit % 32;
      }
      return mixed;
    }
    case Form::Any: return fold(Form::Or, 0, first + subgroup_size_) != 0;
    case Form::Elect: return lane == leader;
    case Form::BroadcastFirst: return operands[0][leader];
    case Form::Shuffle: {
      const uint64_t source = first + operands[1][lane];
      const bool takes_part = operands[1][lane] < subgroup_size_ && source < count_ && lanes[source];
      return takes_part ? operands[0][source] : wrap(e.type, isa::kPoison);
    }
    case Form::ReduceAdd: return fold(Form::Add, 0, first + subgroup_size_);
    case Form::ReduceMax: return fold(Form::Max, operands[0][lane], first + subgroup_size_);
    case Form::InclusiveXor: return fold(Form::Xor, 0, lane + 1);
    default: return fold(Form::Add, 0, lane);
  }
}

uint64_t WorkGroup::in_lane(const Expression& e, const std::vector<Values>& operands, const Lanes& lanes,
                            unsigned lane) {
  const auto operand = [&](size_t i) { return i < operands.size() ? operands[i][lane] : 0; };
  switch (e.form) {
    case Form::Constant:
    case Form::Address: return e.number;
    case Form::GlobalId: return kernel_.offset[e.number] + position(lane, e.number);
    case Form::LocalId: return local_id(lane, e.number);
    case Form::GroupId: return id_[e.number];
    case Form::LocalSize: return size_[e.number];
    case Form::Argument: return kernel_.argument;
    case Form::Item: return item(lane);
    case Form::ItemCount: return kernel_.item_count();
    case Form::LocalItem: return lane;
    case Form::LocalItemCount: return count_;
    case Form::SubgroupId: return lane / subgroup_size_;
    case Form::SubgroupLocalId: return lane % subgroup_size_;
    case Form::SubgroupSize: return std::min(subgroup_size_, count_ - (lane - lane % subgroup_size_));
    case Form::Load: return load(e.type, operand(0), operand(1), lane);
    case Form::LoadFour: {
      uint32_t mixed = 0;
      for (unsigned i = 0; i < 4; ++i)
        mixed += (2 * i + 1) * load(Type::UInt, operand(0), 4 * operand(1) + i, lane);
      return mixed;
    }
    default:
      if (e.form >= Form::Ballot) return over_subgroup(e, operands, lanes, lane);
      return apply(e.form, e.type, e.operands[0].type, operand(0), operand(1), operand(2));
  }
}

}  // namespace lockstep::random_kernels
