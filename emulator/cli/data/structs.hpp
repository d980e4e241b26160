#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/cli/data/compare.hpp"

namespace lockstep::cli {

/// Where a struct keeps its numbers. Its other bytes are padding.
struct StructLayout {
  /// A number, or an array of them.
  struct Member {
    uint64_t offset;
    ElementType type;
    uint64_t count = 1;
  };

  /// From the text of KernelParameter::layout; nothing for any other.
  static std::optional<StructLayout> parse(const std::string& text);

  /// Of the member that holds this byte of the struct.
  ElementType type_at(uint64_t offset) const;
  /// The numbers in so many bytes of structs.
  uint64_t count_values(uint64_t bytes) const;

  uint64_t size = 0;
  std::vector<Member> members;  ///< In order.
};

/// Compares equally many structs member by member, so padding does not count. `tolerance_for` is given a
/// member's expected values. The indices of the result count bytes.
Differences compare_structs(std::string_view actual, std::string_view expected, const StructLayout& layout,
                            const std::function<Tolerance(const Array&)>& tolerance_for);

/// In the order of their first members, then of their second, and so on.
std::string sorted_structs(std::string_view structs, const StructLayout& layout);

}  // namespace lockstep::cli
