#include "emulator/cli/data/python_literal.hpp"

#include <algorithm>

#include "emulator/cli/error.hpp"

namespace lockstep::cli {
namespace {

using Kind = PythonLiteral::Kind;

constexpr int kDeepestNesting = 32;
constexpr std::string_view kSeparators = " \t\r\n,:";
constexpr std::string_view kWordEnds = " \t\r\n,:()[]{}";

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  PythonLiteral literal(int depth) {
    if (depth > kDeepestNesting)
      reject("the header is nested too deeply: the limit is {} levels", kDeepestNesting);
    switch (peek()) {
      case '\'':
      case '"': return string();
      case '(': return container(Kind::Sequence, ')', depth);
      case '[': return container(Kind::Sequence, ']', depth);
      case '{': return container(Kind::Dictionary, '}', depth);
      default: return word();
    }
  }

 private:
  [[noreturn]] static void malformed() { reject("the header is malformed"); }

  char peek() {
    position_ = text_.find_first_not_of(kSeparators, position_);
    if (position_ == std::string_view::npos) malformed();
    return text_[position_];
  }

  std::string_view since(size_t start) const { return text_.substr(start, position_ - start); }

  PythonLiteral word() {
    const size_t start = position_;
    position_ = std::min(text_.find_first_of(kWordEnds, start), text_.size());
    if (position_ == start) malformed();
    return {Kind::Word, since(start)};
  }

  PythonLiteral string() {
    const char quote = text_[position_++];
    for (const size_t start = position_; position_ < text_.size();
         position_ += text_[position_] == '\\' ? 2 : 1) {
      if (text_[position_] != quote) continue;
      const std::string_view contents = since(start);
      ++position_;
      return {Kind::String, contents};
    }
    malformed();
  }

  PythonLiteral container(Kind kind, char closer, int depth) {
    const size_t start = position_++;
    std::vector<PythonLiteral> items;
    while (peek() != closer) items.push_back(literal(depth + 1));
    ++position_;
    return {kind, since(start), std::move(items)};
  }

  std::string_view text_;
  size_t position_ = 0;
};

}  // namespace

const PythonLiteral& PythonLiteral::at(std::string_view key) const {
  for (size_t i = 0; kind == Kind::Dictionary && i + 1 < items.size(); i += 2) {
    if (items[i].text == key) return items[i + 1];
  }
  reject("the header has no '{}'", key);
}

PythonLiteral parse_python_literal(std::string_view text) { return Parser(text).literal(0); }

}  // namespace lockstep::cli
