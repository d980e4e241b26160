#pragma once

#include <string>
#include <vector>

#include "isa/analysis/instructions.hpp"
#include "isa/text.hpp"
#include "isa/verify.hpp"

namespace lockstep::isa {

inline Module checked(std::string_view text, Form form = Form::Portable) {
  Module module = parse(text);
  verify(module, form);
  return module;
}

/// The text of a function with this body, an i32 %x and a bool %c.
inline std::string in_function(const std::string& body) {
  return "function @f(i32 %x, bool %c) {\n" + body + "\n}";
}

inline std::vector<Value> all_of(const Function& function, Op op) {
  std::vector<Value> found;
  for_each_instruction(function, [&](Value value, const Instruction& instruction) {
    if (instruction.op == op) found.push_back(value);
  });
  return found;
}

}  // namespace lockstep::isa
