#pragma once

#include <unordered_map>
#include <unordered_set>

#include "frontend/spirv/unit.hpp"

namespace lockstep::frontend::spirv {

/// Private memory that is filled once and then only read, so that the original can be read in its place.
/// Otherwise every work-item would copy a whole table or argument to look at a part of it.
struct NeedlessCopies {
  std::unordered_set<Id> parameters;     ///< A kernel's parameters that are passed by value.
  std::unordered_map<Id, Id> variables;  ///< Each with the constant, or constant global, that it copies.
  std::unordered_set<const Instruction*> copies;  ///< The instructions that fill those variables.
};

NeedlessCopies find_needless_copies(const Unit& unit, const Function& function);

/// Whether the parameter is a pointer to memory of which the function has its own copy.
bool is_by_value(const Unit& unit, const Function& function, const Instruction& parameter);

}  // namespace lockstep::frontend::spirv
