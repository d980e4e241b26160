#include "emulator/device/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdio>

#include "emulator/device/journal.hpp"
#include "isa/byte_order_mark.hpp"

namespace lockstep::device {
namespace {

/// The line, or the part of a long one around the column, and a caret under that.
std::string quote(std::string_view source, uint32_t line, uint32_t column) {
  constexpr size_t kWidest = 160;
  const auto continues_character = [](char c) { return (c & 0xC0) == 0x80; };
  const size_t caret = std::min<size_t>(std::max(column, 1U) - 1, source.size());
  size_t first = caret > kWidest ? caret - kWidest / 2 : byte_order_mark_size(source);
  while (first < source.size() && continues_character(source[first])) ++first;
  std::string text;
  std::string indent;
  for (size_t at = first; at < source.size() && (at <= first + kWidest || continues_character(source[at]));
       ++at) {
    const char c = source[at];
    text += c != '\t' && std::iscntrl(static_cast<unsigned char>(c)) != 0 ? ' ' : c;
    if (at < caret && !continues_character(c)) indent += c == '\t' ? c : ' ';
  }
  return fmt::format("\n{:5} | {}", line, text) + (column == 0 ? "" : fmt::format("\n      | {}^", indent));
}

std::string format_at(const auto& place, const std::string& text) {
  if (place.line == 0) return "lockstep: " + text;
  return fmt::format("{}:{}:{}: {}{}", place.file, place.line, place.column, text,
                     place.source.empty() ? "" : quote(place.source, place.line, place.column));
}

}  // namespace

std::string format_diagnostic(const Diagnostic& diagnostic) {
  const std::string count = diagnostic.count > 1 ? fmt::format(" ({} times)", diagnostic.count) : "";
  std::string text =
      format_at(diagnostic, fmt::format("error: [{}] {}{}", diagnostic.kind, diagnostic.message, count));
  for (const DiagnosticNote& note : diagnostic.notes) text += '\n' + format_at(note, "note: " + note.message);
  return text;
}

void print_error(std::string_view line) {
  std::fprintf(stderr, "%.*s\n", static_cast<int>(line.size()), line.data());
}

void report_fault(const std::string& line, const Listener& listener) {
  journal_fault();
  print_error(line);
  if (listener) listener(line);
}

}  // namespace lockstep::device
