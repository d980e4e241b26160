#pragma once

#include <array>
#include <string_view>

#include "isa/immediates.hpp"

// How the text form spells the enumerations in immediates, each in its enumeration's order.

namespace lockstep::isa::text {

inline constexpr auto kSpaceNames =
    std::to_array<std::string_view>({"generic", "private", "local", "global", "constant"});

inline constexpr auto kQueryNames = std::to_array<std::string_view>(
    {"global_id", "local_id", "group_id", "global_size", "local_size", "enqueued_local_size", "group_count",
     "global_offset", "work_dimensions", "subgroup_size", "subgroup_id", "subgroup_local_id", "wave_index"});
static_assert(kQueryNames.size() == Query::WaveIndex + 1);

inline constexpr auto kCollectiveNames =
    std::to_array<std::string_view>({"reduce", "inclusive_scan", "exclusive_scan"});

inline constexpr auto kServiceNames =
    std::to_array<std::string_view>({"print", "unreachable", "allocation_base", "allocation_size",
                                     "barrier_mismatch", "wave_order", "yield", "join"});
static_assert(kServiceNames.size() == static_cast<size_t>(Service::Join) + 1);

/// By bit.
inline constexpr auto kMarkNames = std::to_array<std::string_view>({"kept", "piece", "async", "internal"});

inline constexpr auto kNoteNames =
    std::to_array<std::string_view>({"variable", "aligned", "atomic", "fence", "barrier", "converged",
                                     "broadcast_id", "cluster", "copy", "wait"});
static_assert(kNoteNames.size() == Note::Wait + 1);

inline constexpr auto kScopeNames =
    std::to_array<std::string_view>({"work_item", "subgroup", "work_group", "device"});

inline constexpr auto kObserverNames = std::to_array<std::string_view>({"checker", "debugger"});

/// Keywords, numbers and unquoted names are runs of these.
constexpr bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '.' ||
         c == '-' || c == '+';
}

}  // namespace lockstep::isa::text
