#pragma once

#include "isa/module.hpp"

namespace lockstep::isa {

enum class Form { Portable, Lowered };

/// Checks types, immediates, block order, dominance, the depths of loops and calls, and the absence of
/// recursion. Safe on any module. Throws an InputError that names the function, the instruction and the
/// broken rule.
void verify(const Module& module, Form form);

}  // namespace lockstep::isa
