#include "emulator/cli/data/array.hpp"

#include <algorithm>

#include "emulator/cli/error.hpp"

namespace lockstep::cli {
namespace {

constexpr size_t kMostShown = 1024;
constexpr size_t kLinesAtEachEnd = 4;
constexpr size_t kValuesPerLine = 8;
constexpr size_t kLongestUnbrokenRow = 16;

/// Breaks an array into lines, none of which spans two rows.
class Lines {
 public:
  explicit Lines(const Array& array)
      : row_(array.shape.size() > 1 ? array.shape.back() : array.count()),
        length_(array.shape.size() > 1 && row_ != 0 && row_ <= kLongestUnbrokenRow ? row_ : kValuesPerLine),
        per_row_((row_ + length_ - 1) / length_),
        count_(row_ == 0 ? 0 : array.count() / row_ * per_row_) {}

  size_t count() const { return count_; }
  size_t start(size_t line) const { return line / per_row_ * row_ + line % per_row_ * length_; }

 private:
  size_t row_, length_, per_row_, count_;
};

}  // namespace

std::string Array::describe() const {
  std::string text(type.name);
  for (const uint64_t extent : shape) text += fmt::format("[{}]", extent);
  return text;
}

std::string Array::subscripts(size_t index) const {
  std::string text;
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis])
    text.insert(0, fmt::format("[{}]", index % shape[axis]));
  return text;
}

uint64_t size_in_bytes(const Shape& shape, uint64_t item_size) {
  for (const uint64_t extent : shape) {
    if (__builtin_mul_overflow(item_size, extent, &item_size)) reject("the array is too large");
  }
  return item_size;
}

std::string format_array(std::string_view name, const Array& array, bool in_full) {
  const Lines lines(array);
  const size_t skipped = in_full || array.count() <= kMostShown ? 0 : lines.count() - 2 * kLinesAtEachEnd;
  const auto next = [&](size_t line) { return line + 1 + (line + 1 == kLinesAtEachEnd ? skipped : 0); };

  size_t label_width = 0, value_width = 0;
  for (size_t line = 0; line < lines.count(); line = next(line)) {
    label_width = std::max(label_width, array.subscripts(lines.start(line)).size());
    for (size_t i = lines.start(line); i < lines.start(line + 1); ++i)
      value_width = std::max(value_width, array.type.format(array.get(i)).size());
  }

  std::string text = fmt::format("{}: {}\n", name, array.describe());
  for (size_t line = 0; line < lines.count(); line = next(line)) {
    text += fmt::format("  {:>{}}", array.subscripts(lines.start(line)), label_width);
    for (size_t i = lines.start(line); i < lines.start(line + 1); ++i)
      text += fmt::format("  {:>{}}", array.type.format(array.get(i)), value_width);
    text += '\n';
    if (const size_t hidden = lines.start(next(line)) - lines.start(line + 1); hidden > 0)
      text += fmt::format("  ... {} more, which --full shows\n", hidden);
  }
  return text;
}

}  // namespace lockstep::cli
