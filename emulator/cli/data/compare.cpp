#include "emulator/cli/data/compare.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep::cli {
namespace {

bool matches(Number actual, Number expected, const Tolerance& tolerance) {
  if (actual == expected || (std::isnan(actual) && std::isnan(expected))) return true;
  return std::isfinite(expected) &&
         std::abs(actual - expected) <= tolerance.absolute + tolerance.relative * std::abs(expected);
}

/// Sorts the values' bits, since a Number for each would take up to 16 times the memory.
template <class Bits>
void sort_as(Array& array) {
  std::vector<Bits> values(array.count());
  char* bytes = reinterpret_cast<char*>(values.data());
  array.bytes.copy(bytes, values.size() * sizeof(Bits));
  const auto number = [&](const Bits& bits) { return array.type.load(reinterpret_cast<const char*>(&bits)); };
  const auto not_numbers =
      std::ranges::partition(values, [&](Bits bits) { return !std::isnan(number(bits)); });
  const auto rank = [&](Bits bits) -> Bits {
    constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
    if (array.type.kind == ElementType::Kind::Unsigned) return bits;
    return array.type.is_float() && bits >= kSign ? ~bits : bits ^ kSign;
  };
  std::ranges::sort(values.begin(), not_numbers.begin(), {}, rank);
  std::copy_n(bytes, values.size() * sizeof(Bits), array.bytes.begin());
}

}  // namespace

Differences compare(const Array& actual, const Array& expected, const Tolerance& tolerance) {
  Differences differences;
  if (actual.bytes == expected.bytes) return differences;
  const Tolerance allowed = expected.type.is_float() ? tolerance : Tolerance{};
  for (size_t i = 0; i < expected.count(); ++i) {
    if (matches(actual.get(i), expected.get(i), allowed)) continue;
    if (++differences.count <= kDifferencesKept) differences.first.push_back(i);
  }
  return differences;
}

Array sorted(Array array) {
  switch (array.type.size) {
    case 1: sort_as<uint8_t>(array); break;
    case 2: sort_as<uint16_t>(array); break;
    case 4: sort_as<uint32_t>(array); break;
    default: sort_as<uint64_t>(array);
  }
  return array;
}

double median_magnitude(const Array& array) {
  std::vector<double> magnitudes;
  for (size_t i = 0; i < array.count(); ++i) {
    if (const Number value = array.get(i); std::isfinite(value)) magnitudes.push_back(std::abs(value));
  }
  if (magnitudes.empty()) return 0;
  const auto middle = magnitudes.begin() + (magnitudes.size() - 1) / 2;
  std::ranges::nth_element(magnitudes, middle);
  return *middle;
}

}  // namespace lockstep::cli
