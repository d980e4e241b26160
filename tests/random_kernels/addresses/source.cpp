#include <fmt/core.h>

#include <algorithm>

#include "tests/random_kernels/addresses/problem.hpp"

namespace lockstep::random_kernels::addresses {
namespace {

bool uses(const Problem& problem, std::string_view array) {
  return std::ranges::any_of(problem.reads, [&](const Access& read) { return read.array == array; });
}

}  // namespace

std::string to_source(const Problem& problem) {
  std::string text = fmt::format(R"(typedef {} E;
kernel void k(global const E* in, global E* out, global ulong* sums, int n) {{
  int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
  ulong sum = 0;
)",
                                 name_of(problem.element));
  if (uses(problem, "tile")) {
    text += fmt::format(R"(  local E tile[{0}];
  for (int i = get_local_linear_id(); i < {0}; i += get_local_size(0) * get_local_size(1)) tile[i] = i + 1;
  barrier(CLK_LOCAL_MEM_FENCE);
)",
                        kTile);
  }
  if (uses(problem, "own"))
    text += fmt::format("  E own[{0}];\n  for (int i = 0; i < {0}; i++) own[i] = i + x;\n", kTile);
  for (const Access& read : problem.reads) {
    text += fmt::format("  for (int k = 0; k < {}; k++) {{\n    if (!{}) continue;\n", read.trips,
                        read.guard.text);
    for (int component = 0; component < read.components; ++component) {
      text += fmt::format("    sum = sum * 3 + ({} + {} * (long){})[{}];\n", read.array, read.components,
                          read.index.text, component);
    }
    text += "  }\n";
  }
  const Access& write = problem.write;
  text += fmt::format("  sums[y * width + x] = sum;\n  if (!{}) return;\n", write.guard.text);
  for (int component = 0; component < write.components; ++component) {
    text += fmt::format("  (out + {} * (long){})[{}] = sum + {};\n", write.components, write.index.text,
                        component, component);
  }
  return text + "}\n";
}

}  // namespace lockstep::random_kernels::addresses
