#include "emulator/device/shader/layout.hpp"

#include <algorithm>

#include "isa/error.hpp"

namespace lockstep::device {
namespace {

using frontend::Field;
using Axes = std::span<const Field::Axis>;

uint64_t size_along(Axes axes, uint64_t element_size) {
  for (const Field::Axis& axis : axes) element_size *= axis.count;
  return element_size;
}

bool is_dense(Axes axes, uint64_t element_size) {
  return axes.empty() || (axes[0].stride == size_along(axes.subspan(1), element_size) &&
                          is_dense(axes.subspan(1), element_size));
}

/// Calls `visit` with the offset and size of each stretch that has no gap, in order.
void for_each_run(Axes axes, uint64_t element_size, uint64_t offset, const auto& visit) {
  if (is_dense(axes, element_size)) return visit(offset, size_along(axes, element_size));
  for (uint64_t index = 0; index < axes[0].count; ++index)
    for_each_run(axes.subspan(1), element_size, offset + index * axes[0].stride, visit);
}

void check_inside(uint64_t offset, uint64_t size, ConstBytes block) {
  if (offset + size > block.size())
    throw InputError("invalid SPIR-V: an array's stride is less than its elements");
}

}  // namespace

uint64_t item_size(const Field& field) {
  return size_along(Axes(field.axes).subspan(field.is_array ? 1 : 0), field.element_size);
}

uint64_t item_stride(const Field& field) {
  if (field.is_array) return field.axes[0].stride;
  uint64_t size = field.element_size;
  for (const Field::Axis& axis : field.axes) size = std::max(size, axis.count * axis.stride);
  return size;
}

bool is_dense(const Field& field) { return is_dense(field.axes, field.element_size); }

bool has_gaps(const Field& field) { return item_size(field) != item_stride(field); }

bool may_stand_for(std::string_view given, std::string_view wanted, bool is_memory) {
  const auto without_sign = [](std::string_view element) { return element.substr(element.starts_with('u')); };
  if (wanted.empty() || without_sign(given) == without_sign(wanted) || (is_memory && given == "uchar"))
    return true;
  // Shaders keep packed data in words, and HLSL's byte-address buffers have nothing else.
  return is_memory && wanted == "uint" && given != "double" && without_sign(given) != "long";
}

Field with_gaps(Field field) {
  const uint64_t numbers = item_stride(field) / field.element_size;
  field.axes.resize(field.is_array ? 1 : 0);
  if (numbers > 1) field.axes.push_back({numbers, field.element_size});
  return field;
}

Field with_length(Field field, uint64_t count) {
  if (field.is_runtime_array()) field.axes[0].count = count;
  return field;
}

uint64_t numbers_size(const Field& field) { return size_along(field.axes, field.element_size); }

void scatter(const Field& field, ConstBytes numbers, Bytes block) {
  for_each_run(field.axes, field.element_size, field.offset, [&](uint64_t offset, uint64_t size) {
    check_inside(offset, size, block);
    std::ranges::copy(numbers.first(size), block.begin() + offset);
    numbers = numbers.subspan(size);
  });
}

std::vector<std::byte> gather(const Field& field, ConstBytes block) {
  std::vector<std::byte> numbers;
  for_each_run(field.axes, field.element_size, field.offset, [&](uint64_t offset, uint64_t size) {
    check_inside(offset, size, block);
    numbers.insert(numbers.end(), block.begin() + offset, block.begin() + offset + size);
  });
  return numbers;
}

}  // namespace lockstep::device
