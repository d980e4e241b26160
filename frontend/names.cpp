#include "frontend/names.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <string_view>

namespace lockstep::frontend {
namespace {

constexpr size_t kLongestWithArguments = 80;

void erase_all(std::string& text, std::string_view part) {
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos;) text.erase(at, part.size());
}

std::string without_brackets(std::string_view text, char open, char close) {
  std::string kept;
  int depth = 0;
  for (const char letter : text) {
    depth += letter == open ? 1 : 0;
    if (depth == 0) kept += letter;
    depth -= letter == close && depth > 0 ? 1 : 0;
  }
  return kept;
}

/// A kernel on a rounded range is named by a template whose last argument is the kernel's own name.
std::string unwrapped(const std::string& name) {
  if (!name.starts_with("sycl::detail::RoundedRangeKernel") &&
      !name.starts_with("sycl::detail::__pf_kernel_wrapper"))
    return name;
  int depth = 0;
  for (size_t start = name.size() - 1; start-- > 0;) {
    depth += name[start] == '>' ? 1 : name[start] == '<' ? -1 : 0;
    if (depth > 0 || (depth == 0 && name[start] != ',')) continue;
    const size_t first = name.find_first_not_of(' ', start + 1);
    return name.substr(first, name.find_last_not_of(' ', name.size() - 2) + 1 - first);
  }
  return name;
}

}  // namespace

std::string demangle(const std::string& name) {
  constexpr std::string_view kTypeName = "_ZTS";
  if (!name.starts_with("_Z")) return name;
  const char* mangled = name.c_str() + (name.starts_with(kTypeName) ? kTypeName.size() : 0);
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

std::string brief_name(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  std::string brief = demangle(name);
  for (const char* noise : {"(anonymous namespace)::", "_V1::"}) erase_all(brief, noise);
  brief = unwrapped(without_brackets(brief, '(', ')'));
  if (brief.size() > kLongestWithArguments) brief = without_brackets(brief, '<', '>');
  for (const char* noise : {"::operator const", "::operator"}) erase_all(brief, noise);
  return brief;
}

bool is_library_header(const std::string& file) {
  constexpr std::array kFolders = {"/include/sycl/", "/include/CL/",  "/include/oneapi/", "/include/std/",
                                   "/include/c++/",  "/usr/include/", "/lib/clang/"};
  return std::ranges::any_of(kFolders,
                             [&](const char* folder) { return file.find(folder) != std::string::npos; });
}

}  // namespace lockstep::frontend
