#include "emulator/device/dispatch/print.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <clocale>
#include <cstdio>
#include <string_view>
#include <utility>

#include "isa/type.hpp"

namespace lockstep::device {
namespace {

/// For widths and precisions. A double written out in full has 1,074 decimals.
constexpr int kWidest = 4096;

/// Formats one value as the C library does in the "C" locale, whichever the host has set.
template <class T>
std::string format_as_c(const std::string& format, T value) {
  static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  const locale_t previous = uselocale(c_locale);
  std::string text(std::max(0, std::snprintf(nullptr, 0, format.c_str(), value)), '\0');
  std::snprintf(text.data(), text.size() + 1, format.c_str(), value);
  uselocale(previous);
  return text;
}

/// %[flags][width][.precision][vN][length]specifier
struct Conversion {
  std::string flags;
  int width = 0;
  int precision = -1;  ///< Negative if there is none.
  int components = 1;
  isa::Type integer_type = isa::Type::I32;
  char specifier = '\0';

  /// The same for one component in C's terms.
  std::string c_format(std::string_view ending) const {
    return fmt::format("%{}{}{}{}", flags, width > 0 ? std::to_string(width) : "",
                       precision >= 0 ? "." + std::to_string(precision) : "", ending);
  }
};

class Printer {
 public:
  Printer(std::string_view format, std::span<const uint64_t> arguments, const StringReader& read_string)
      : format_(format), arguments_(arguments), read_string_(read_string) {}

  std::optional<std::string> print() {
    std::string text;
    while (!format_.empty() && !failed_) {
      if (format_[0] == '%') {
        text += print_conversion();
      } else {
        text += take(format_.find('%'));
      }
    }
    if (failed_) return std::nullopt;
    return text;
  }

 private:
  std::string_view take(size_t count) {
    const std::string_view taken = format_.substr(0, count);
    format_.remove_prefix(taken.size());
    return taken;
  }

  bool skip(std::string_view prefix) {
    if (!format_.starts_with(prefix)) return false;
    take(prefix.size());
    return true;
  }

  uint64_t next_argument() {
    failed_ |= arguments_.empty();
    if (failed_) return 0;
    return std::exchange(arguments_, arguments_.subspan(1))[0];
  }

  /// Digits, or a star for the next argument.
  int parse_number() {
    int number = 0;
    if (skip("*")) {
      number = static_cast<int>(next_argument());
    } else {
      const std::string_view digits = take(format_.find_first_not_of("0123456789"));
      failed_ |= std::from_chars(digits.begin(), digits.end(), number).ec == std::errc::result_out_of_range;
    }
    failed_ |= number < -kWidest || number > kWidest;
    return failed_ ? 0 : number;
  }

  isa::Type parse_length() {
    if (skip("hh")) return isa::Type::I8;
    if (skip("hl")) return isa::Type::I32;
    if (skip("h")) return isa::Type::I16;
    return skip("ll") || skip("l") || skip("z") ? isa::Type::I64 : isa::Type::I32;
  }

  Conversion parse_conversion() {
    Conversion conversion;
    conversion.flags = take(format_.find_first_not_of("-+ #0"));
    conversion.width = parse_number();
    if (conversion.width < 0) conversion.flags += '-';
    conversion.width = std::abs(conversion.width);
    if (skip(".")) conversion.precision = parse_number();
    if (skip("v")) conversion.components = parse_number();
    conversion.integer_type = parse_length();
    if (!format_.empty()) conversion.specifier = take(1)[0];
    return conversion;
  }

  std::string print_conversion() {
    const std::string_view start = format_;
    skip("%");
    const Conversion conversion = parse_conversion();
    if (conversion.specifier == '%') return "%";
    const int count = conversion.components;
    const bool is_vector_size =
        count == 3 || (count > 0 && count <= 16 && std::has_single_bit<unsigned>(count));
    if (!is_vector_size || std::string_view("diouxXaAeEfFgGcsp").find(conversion.specifier) == start.npos) {
      // What is no conversion, %n among them, is shown as it was written.
      return std::string(start.substr(0, start.size() - format_.size()));
    }
    std::string text = print_value(conversion, next_argument());
    for (int i = 1; i < count; ++i) text += ',' + print_value(conversion, next_argument());
    return text;
  }

  std::string print_value(Conversion conversion, uint64_t bits) {
    const std::string specifier(1, conversion.specifier);
    switch (conversion.specifier) {
      case 'd':
      case 'i':
        return format_as_c<long long>(conversion.c_format("lld"), to_signed(bits, conversion.integer_type));
      case 'o':
      case 'u':
      case 'x':
      case 'X':
        return format_as_c<unsigned long long>(conversion.c_format("ll" + specifier),
                                               bits & all_ones(conversion.integer_type));
      case 'c': return format_as_c<int>(conversion.c_format("c"), static_cast<unsigned char>(bits));
      case 'p':
        conversion.precision = -1;
        return format_as_c(conversion.c_format("s"), fmt::format("{:#x}", bits).c_str());
      case 's': {
        const std::optional<std::string> text = failed_ ? std::nullopt : read_string_(bits);
        failed_ = !text;
        return format_as_c(conversion.c_format("s"), text.value_or("").c_str());
      }
      default: return format_as_c(conversion.c_format(specifier), std::bit_cast<double>(bits));
    }
  }

  std::string_view format_;
  std::span<const uint64_t> arguments_;
  const StringReader& read_string_;
  bool failed_ = false;
};

}  // namespace

std::optional<std::string> format_print(std::span<const uint64_t> operands, const StringReader& read_string) {
  const std::optional<std::string> format = operands.empty() ? std::nullopt : read_string(operands[0]);
  if (!format) return std::nullopt;
  return Printer(*format, operands.subspan(1), read_string).print();
}

std::string format_assertion(std::span<const uint64_t> operands, const StringReader& read_string) {
  const auto text = [&](size_t index) { return read_string(operands[index]).value_or("?"); };
  return fmt::format("{}:{}: {}: global id: [{}], local id: [{}] Assertion `{}` failed", text(1), operands[2],
                     text(3), fmt::join(operands.subspan(4, 3), ","), fmt::join(operands.subspan(7, 3), ","),
                     text(0));
}

}  // namespace lockstep::device
