#include "isa/text/scanner.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <utility>

#include "isa/byte_order_mark.hpp"
#include "isa/error.hpp"
#include "isa/text/names.hpp"

namespace lockstep::isa::text {

Scanner::Scanner(std::string_view text) : rest_(text) { skip(byte_order_mark_size(text)); }

void Scanner::skip(size_t characters) {
  while (characters < rest_.size() &&
         (rest_[characters] == ' ' || rest_[characters] == '\t' || rest_[characters] == '\r'))
    ++characters;
  rest_.remove_prefix(characters);
  if (rest_.starts_with(';')) rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
}

bool Scanner::next_line() {
  if (std::exchange(started_, true) && !at_line_end()) fail_expecting("the end of the line");
  while (accept('\n')) ++line_;
  return !rest_.empty();
}

bool Scanner::accept(char punctuation) {
  if (!rest_.starts_with(punctuation)) return false;
  skip(1);
  return true;
}

void Scanner::expect(char punctuation) {
  if (!accept(punctuation)) fail_expecting(fmt::format("'{}'", punctuation));
}

std::string_view Scanner::peek() const {
  size_t length = 0;
  while (length < rest_.size() && is_word_character(rest_[length])) ++length;
  return rest_.substr(0, length);
}

bool Scanner::accept(std::string_view keyword) {
  if (!rest_.starts_with(keyword) || peek() != keyword) return false;
  skip(keyword.size());
  return true;
}

void Scanner::expect(std::string_view keyword) {
  if (!accept(keyword)) fail_expecting(fmt::format("'{}'", keyword));
}

std::string_view Scanner::word(std::string_view expected) {
  const std::string_view found = peek();
  if (found.empty()) fail_expecting(expected);
  skip(found.size());
  return found;
}

std::string Scanner::quoted() {
  if (!rest_.starts_with('"')) fail_expecting("a quoted string");
  const size_t end = rest_.find_first_of("\"\n", 1);
  if (end == std::string_view::npos || rest_[end] != '"') fail("a string has no closing quote");
  std::string text;
  for (size_t at = 1; at < end; ++at) {
    if (rest_[at] != '\\') {
      text += rest_[at];
      continue;
    }
    text += static_cast<char>(convert<uint8_t>(rest_.substr(at + 1, 2), 16));
    at += 2;
  }
  skip(end + 1);
  return text;
}

std::string Scanner::name() { return rest_.starts_with('"') ? quoted() : std::string(word("a name")); }

void Scanner::fail_expecting(std::string_view expected) const {
  if (at_line_end()) fail(fmt::format("expected {} before the end of the line", expected));
  constexpr size_t kLongestQuote = 40;
  fail(fmt::format("expected {}, found '{}'", expected,
                   rest_.substr(0, std::clamp<size_t>(peek().size(), 1, kLongestQuote))));
}

void Scanner::fail_at(unsigned line, const std::string& message) {
  throw InputError(fmt::format("ISA text, line {}: {}", line, message));
}

}  // namespace lockstep::isa::text
