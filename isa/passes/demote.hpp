#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "isa/module.hpp"

namespace lockstep::isa {

/// Passes through a variable each phi in the chosen blocks, and each of their values that another block
/// uses, or that is in `also`. Those blocks can then be copied freely; promote_variables() restores SSA form.
/// Returns the variable of each such value.
std::unordered_map<Value, Value> demote_to_variables(Function& function, const std::vector<bool>& chosen,
                                                     std::span<const Value> also = {});

}  // namespace lockstep::isa
