#include "emulator/debug/expression/syntax.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "emulator/debug/error.hpp"
#include "emulator/debug/text.hpp"

namespace lockstep::debug {
namespace {

using Kind = Expression::Kind;

// The last two bound the depth of recursion, here and in all that walks an expression or a type that it
// makes.
constexpr size_t kLongestText = 4096;
constexpr unsigned kDeepest = 64;
constexpr unsigned kMostOperands = 200;

/// Those that bind least come first.
constexpr std::array<std::array<std::string_view, 4>, 11> kBinaryOperators = {{{"||"},
                                                                               {"&&"},
                                                                               {"|"},
                                                                               {"^"},
                                                                               {"&"},
                                                                               {"==", "!="},
                                                                               {"<", ">", "<=", ">="},
                                                                               {"<<", ">>"},
                                                                               {"@"},
                                                                               {"+", "-"},
                                                                               {"*", "/", "%"}}};
constexpr std::array<std::string_view, 11> kAssignments = {
    "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="};
constexpr std::array<std::string_view, 7> kLongOperators = {"||", "&&", "==", "!=", "<=", ">=", "->"};
constexpr std::array<std::string_view, 15> kQualifiers = {
    "const",     "volatile", "struct",  "union",      "enum",      "global",  "local",   "constant",
    "__generic", "__global", "__local", "__constant", "__private", "private", "restrict"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' ||
         static_cast<signed char>(c) < 0;
}
bool is_among(std::string_view word, const auto& words) {
  return !word.empty() && std::ranges::find(words, word) != words.end();
}

size_t token_length(std::string_view text) {
  size_t end = 1;
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) {
    const std::string_view exponents = text.starts_with("0x") ? "pP" : "eE";
    const auto is_sign = [&] {
      return (text[end] == '+' || text[end] == '-') &&
             exponents.find(text[end - 1]) != std::string_view::npos;
    };
    while (end < text.size() && (is_letter(text[end]) || text[end] == '.' || is_sign())) ++end;
  } else if (is_letter(text[0])) {
    while (end < text.size() && is_letter(text[end])) ++end;
  } else if (text[0] == '\'') {
    end = text.size() >= 3 && text[2] == '\'' ? 3 : 1;
  } else if (is_among(text.substr(0, 3), kAssignments) && text.size() >= 3) {
    end = 3;
  } else if (const auto pair = text.substr(0, 2);
             is_among(pair, kLongOperators) || is_among(pair, kAssignments) || pair == "<<" || pair == ">>") {
    end = pair.size();
  }
  return end;
}

Value parse_number(std::string_view token) {
  const bool is_hex = token.starts_with("0x") || token.starts_with("0X");
  const bool is_binary = token.starts_with("0b");
  const std::string_view digits = token.substr(is_hex || is_binary ? 2 : 0);
  if (digits.find_first_of(is_hex ? ".pP" : ".eEfF") != std::string_view::npos) {
    double number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number,
                                              is_hex ? std::chars_format::hex : std::chars_format::general);
    const std::string_view suffix(end, digits.end());
    const uint64_t size = suffix.empty() ? 8 : suffix == "f" || suffix == "F" ? 4 : suffix == "h" ? 2 : 0;
    if (error == std::errc() && size != 0) return make_real(scalar_type(TypeKind::Float, size), number);
  } else {
    uint64_t number = 0;
    const int base = is_hex ? 16 : is_binary ? 2 : digits.starts_with('0') ? 8 : 10;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, base);
    const std::string_view suffix(end, digits.end());
    const auto has = [&](const char* letters) {
      return suffix.find_first_of(letters) != std::string_view::npos;
    };
    const bool is_long = has("lL") || number > (has("uU") || base != 10 ? UINT32_MAX : INT32_MAX);
    const bool is_unsigned = has("uU") || number > (is_long ? INT64_MAX : INT32_MAX);
    if (error == std::errc() && suffix.find_first_not_of("uUlL") == std::string_view::npos)
      return make_integer(scalar_type(is_unsigned ? TypeKind::Unsigned : TypeKind::Signed, is_long ? 8 : 4),
                          number);
  }
  fail("Invalid number \"{}\".", token);
}

template <class... Operands>
Expression node(Kind kind, std::string_view text, Operands... operands) {
  Expression made{kind, std::string(text)};
  (made.operands.push_back(std::move(operands)), ...);
  return made;
}

class Parser {
 public:
  Parser(std::string_view text, const TypeFinder& find_type) : rest_(trim(text)), find_type_(find_type) {}

  Expression whole() {
    const std::string_view start = rest_;
    if (const SourceType* type = take_type(); type != nullptr && rest_.empty())
      return {.kind = Kind::Cast, .value = {type}};
    rest_ = start;
    Expression expression = assignment();
    if (!rest_.empty()) refuse();
    return expression;
  }

 private:
  std::string_view peek() const { return rest_.empty() ? rest_ : rest_.substr(0, token_length(rest_)); }

  std::string_view take() {
    const std::string_view token = peek();
    rest_ = trim(rest_.substr(token.size()));
    return token;
  }

  bool take(std::string_view token) { return peek() == token && !take().empty(); }

  void expect(std::string_view token) {
    if (!take(token)) refuse();
  }

  [[noreturn]] void refuse() const {
    if (rest_.empty()) fail("The expression is incomplete.");
    fail("A syntax error in the expression, near \"{}\".", rest_);
  }

  static void check_depth(unsigned depth) {
    if (depth > kDeepest) fail("The expression is nested more than {} deep.", kDeepest);
  }

  void count_operand() {
    if (++operands_ > kMostOperands) fail("The expression has more than {} operands.", kMostOperands);
  }

  bool is_at_name() const { return !rest_.empty() && is_letter(rest_[0]) && !is_digit(rest_[0]); }

  /// Takes nothing if no type comes next.
  const SourceType* take_type() {
    const std::string_view start = rest_;
    std::string name;
    while (is_at_name()) {
      const std::string_view word = take();
      if (!is_among(word, kQualifiers)) name += (name.empty() ? "" : " ") + std::string(word);
    }
    const SourceType* type = built_in_type(name);
    if (type == nullptr && find_type_ && !name.empty()) type = find_type_(name);
    for (unsigned depth = 1; type != nullptr && take("*"); ++depth) {
      check_depth(depth);
      type = &pointer_to(*type);
    }
    if (type == nullptr) rest_ = start;
    return type;
  }

  const SourceType* take_type_in_brackets() {
    const std::string_view start = rest_;
    const SourceType* type = take("(") ? take_type() : nullptr;
    if (type != nullptr && take(")")) return type;
    rest_ = start;
    return nullptr;
  }

  Expression assignment() {
    Expression left = binary(0);
    if (take("?")) {
      Expression if_true = assignment();
      expect(":");
      return node(Kind::Conditional, "", std::move(left), std::move(if_true), assignment());
    }
    if (!is_among(peek(), kAssignments)) return left;
    const std::string_view token = take();
    return node(Kind::Assignment, token.substr(0, token.size() - 1), std::move(left), assignment());
  }

  /// With the operators of this level and those that bind more tightly.
  Expression binary(size_t level) {
    Expression left = unary();
    while (true) {
      const auto* row =
          std::ranges::find_if(kBinaryOperators, [&](const auto& each) { return is_among(peek(), each); });
      const size_t found = row - kBinaryOperators.begin();
      if (found < level || row == kBinaryOperators.end()) return left;
      const std::string_view token = take();
      left = node(Kind::Binary, token, std::move(left), binary(found + 1));
    }
  }

  Expression unary() {
    count_operand();
    check_depth(depth_++);
    Expression operand = prefixed();
    --depth_;
    return operand;
  }

  /// An operand, with any casts and operators before it.
  Expression prefixed() {
    if (take("sizeof")) {
      if (const SourceType* type = take_type_in_brackets())
        return {.value = make_integer(size_type(), type->size)};
      return node(Kind::Unary, "sizeof", unary());
    }
    if (is_among(peek(), std::array{"-", "+", "!", "~", "*", "&"})) {
      const std::string_view token = take();
      return node(Kind::Unary, token, unary());
    }
    const SourceType* type = take_type_in_brackets();
    if (type == nullptr) return postfix(primary());
    if (type->resolved().kind == TypeKind::Vector && take("("))
      return postfix({.kind = Kind::Vector, .operands = list(")"), .value = {type}});
    Expression cast = node(Kind::Cast, "", unary());
    cast.value.type = type;
    return cast;
  }

  std::vector<Expression> list(std::string_view end) {
    std::vector<Expression> items;
    while (!take(end)) {
      if (!items.empty()) expect(",");
      items.push_back(assignment());
    }
    return items;
  }

  Expression postfix(Expression operand) {
    while (true) {
      if (take("[")) {
        operand = node(Kind::Index, "", std::move(operand), assignment());
        expect("]");
      } else if (take(".") || take("->")) {
        if (!is_at_name()) refuse();
        count_operand();
        operand = node(Kind::Member, take(), std::move(operand));
      } else {
        return operand;
      }
    }
  }

  Expression primary() {
    if (take("(")) {
      Expression inner = assignment();
      expect(")");
      return inner;
    }
    if (take("{")) return {.kind = Kind::Vector, .operands = list("}")};
    if (take("%")) return node(Kind::Name, "%" + std::string(take()));
    const std::string_view token = peek();
    if (token == "true" || token == "false")
      return {.value = make_integer(scalar_type(TypeKind::Bool, 1), take() == "true" ? 1 : 0)};
    if (token.size() == 3 && token[0] == '\'') return {.value = make_integer(int_type(), take()[1])};
    if (!token.empty() && (is_digit(token[0]) || (token[0] == '.' && token.size() > 1)))
      return {.value = parse_number(take())};
    if (!is_at_name()) refuse();
    Expression name = node(Kind::Name, take());
    if (!take("(")) return name;
    const SourceType* type = built_in_type(name.text);
    if (type == nullptr) return {Kind::Call, name.text, list(")")};
    Expression made{.kind = type->kind == TypeKind::Vector ? Kind::Vector : Kind::Cast,
                    .operands = list(")"),
                    .value = {type}};
    if (made.kind == Kind::Cast && made.operands.size() != 1) fail("{}() takes one argument.", name.text);
    return made;
  }

  std::string_view rest_;
  const TypeFinder& find_type_;
  unsigned operands_ = 0;
  unsigned depth_ = 0;  ///< How many brackets, casts and unary operators are open.
};

}  // namespace

Expression parse_expression(std::string_view text, const TypeFinder& find_type) {
  if (text.size() > kLongestText) fail("The expression is longer than {} characters.", kLongestText);
  return Parser(text, find_type).whole();
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char c : text) {
    depth += c == '(' || c == '[' || c == '{' ? 1 : c == ')' || c == ']' || c == '}' ? -1 : 0;
    if (c == ',' && depth == 0) {
      parts.emplace_back();
    } else {
      parts.back().push_back(c);
    }
  }
  for (std::string& part : parts) part = std::string(trim(part));
  return parts;
}

}  // namespace lockstep::debug
