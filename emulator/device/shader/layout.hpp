#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "frontend/shader.hpp"

// Between a member's numbers side by side, as a host keeps them, and their places in a block.

namespace lockstep::device {

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;

/// The numbers of one element of an array, or of all of any other member, in bytes.
uint64_t item_size(const frontend::Field& field);
/// The same with the gaps, which is to say an array's stride.
uint64_t item_stride(const frontend::Field& field);
/// Whether its numbers lie in order with no gaps.
bool is_dense(const frontend::Field& field);
bool has_gaps(const frontend::Field& field);

/// Whether a host's numbers of one type will do where a shader has another, or several if `wanted` is empty.
/// Plain memory may also be given as bytes.
bool may_stand_for(std::string_view given, std::string_view wanted, bool is_memory);

/// The same member with its gaps counted among its numbers.
frontend::Field with_gaps(frontend::Field field);
/// The same member, with `count` elements if it is a runtime array.
frontend::Field with_length(frontend::Field field, uint64_t count);

// The rest take members whose length is known. `block` must hold all of the member.

uint64_t numbers_size(const frontend::Field& field);
void scatter(const frontend::Field& field, ConstBytes numbers, Bytes block);
std::vector<std::byte> gather(const frontend::Field& field, ConstBytes block);

}  // namespace lockstep::device
