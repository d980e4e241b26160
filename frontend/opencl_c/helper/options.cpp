#include "frontend/opencl_c/helper/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>

#include "isa/error.hpp"

namespace lockstep::frontend {
namespace {

/// Each flag, and what clang is told. Most merely allow what we have no use for. Clang never hears of the
/// maths options: they would stop it marking the multiply-adds that are to fuse.
const std::map<std::string_view, std::vector<std::string>> kFlags = {
    {"-cl-denorms-are-zero", {}},
    {"-cl-fast-relaxed-math",
     {"-D__FAST_RELAXED_MATH__=1", "-U__FINITE_MATH_ONLY__", "-D__FINITE_MATH_ONLY__=1"}},
    {"-cl-finite-math-only", {"-U__FINITE_MATH_ONLY__", "-D__FINITE_MATH_ONLY__=1"}},
    {"-cl-fp32-correctly-rounded-divide-sqrt", {}},
    {"-cl-kernel-arg-info", {}},
    {"-cl-mad-enable", {}},
    {"-cl-no-signed-zeroes", {}},  // As the specification spells it among the linker's options.
    {"-cl-no-signed-zeros", {}},
    {"-cl-no-subgroup-ifp", {}},
    {"-cl-opt-disable", {}},
    {"-cl-single-precision-constant", {"-cl-single-precision-constant"}},
    {"-cl-strict-aliasing", {}},
    {"-cl-uniform-work-group-size", {}},
    {"-cl-unsafe-math-optimizations", {}},
    {"-w", {"-w"}},
    {"-Werror", {"-Werror"}},
};

const std::map<std::string_view, unsigned> kLanguages = {
    {"CL1.0", 100}, {"CL1.1", 110}, {"CL1.2", 120}, {"CL2.0", 200}, {"CL3.0", 300}};

bool takes_value(std::string_view option) { return option == "-D" || option == "-U" || option == "-I"; }

/// Double quotes group anywhere. Single quotes do so only around a whole value, which leaves -DC='x' alone.
/// A backslash escapes a double quote, a space or a backslash.
std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  std::string word;
  std::optional<char> quote;
  const auto end_word = [&] {
    if (!word.empty()) words.push_back(std::move(word));
    word.clear();
  };
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\' && i + 1 < text.size() && std::string_view("\" \\").find(text[i + 1]) != text.npos) {
      word += text[++i];
    } else if (c == quote) {
      quote.reset();
    } else if (!quote && (c == '"' || (c == '\'' && (word.empty() || takes_value(word))))) {
      quote = c;
    } else if (!quote && std::isspace(static_cast<unsigned char>(c))) {
      end_word();
    } else {
      word += c;
    }
  }
  if (quote) throw InputError(fmt::format("the build options have a {} that is never closed", *quote));
  end_word();
  return words;
}

unsigned parse_language(std::string name) {
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
  const auto language = kLanguages.find(name);
  if (language == kLanguages.end()) {
    throw InputError(
        fmt::format("unsupported build option '-cl-std={}': use CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0", name));
  }
  return language->second;
}

}  // namespace

BuildOptions parse_build_options(std::string_view text) {
  constexpr std::string_view kLanguageOption = "-cl-std=";
  BuildOptions options;
  std::vector<std::string>& arguments = options.clang_arguments;
  const std::vector<std::string> words = split_words(text);
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (const auto flag = kFlags.find(*word); flag != kFlags.end()) {
      arguments.insert(arguments.end(), flag->second.begin(), flag->second.end());
      options.relaxes_maths |= *word == "-cl-fast-relaxed-math" || *word == "-cl-unsafe-math-optimizations";
    } else if (*word == "-g") {
      options.debug = true;
    } else if (word->starts_with(kLanguageOption)) {
      options.language_version = parse_language(word->substr(kLanguageOption.size()));
    } else if (const std::string name = word->substr(0, 2); takes_value(name)) {
      const bool value_follows = *word == name;
      if (value_follows && ++word == words.end()) {
        throw InputError(fmt::format("the build option '{}' needs a value", name));
      }
      // As a word of its own, a value cannot be taken for part of some other option of clang's.
      arguments.insert(arguments.end(), {name, value_follows ? *word : word->substr(2)});
    } else {
      throw InputError(fmt::format("unknown build option '{}'", *word));
    }
  }
  return options;
}

}  // namespace lockstep::frontend
