#include "frontend/spirv/translate.hpp"

#include "frontend/library/image_layout.h"
#include "frontend/spirv/debug/annotator.hpp"
#include "frontend/spirv/driver_functions.hpp"
#include "frontend/spirv/emitter.hpp"
#include "frontend/spirv/function.hpp"
#include "frontend/spirv/indirect_calls.hpp"
#include "frontend/spirv/reflection.hpp"
#include "frontend/spirv/shader/shader.hpp"

namespace lockstep::frontend::spirv {
namespace {

/// A function of the kernel's own name that takes one parameter for each argument, as the device passes them:
/// a vector or a struct behind a pointer, and a bool as a byte. The facts about images come last.
uint32_t add_entry(Unit& unit, const Kernel& kernel) {
  const Function& source = unit.module.functions[kernel.function];
  std::vector<isa::Type> parameters;
  for (const Instruction& parameter : source.parameters) {
    const Type& type = unit.types[parameter.type];
    parameters.push_back(!type.is_scalar()         ? isa::Type::Ptr
                         : type.kind == Type::Bool ? isa::Type::I8
                                                   : type.scalar);
  }
  Value next_fact = parameters.size();
  parameters.resize(parameters.size() + ImageFactCount * kernel.image_count(), isa::Type::I64);
  isa::Function entry(kernel.name, std::move(parameters), {});
  entry.add_block();
  Emitter e(unit, entry);
  Values arguments;
  for (Value index = 0; index < source.parameters.size(); ++index) {
    const Type& type = unit.types[source.parameters[index].type];
    if (type.is_scalar()) {
      arguments.push_back(type.kind == Type::Bool ? e.with_constant(Op::Ne, index, 0) : index);
    } else if (type.kind == Type::Image) {
      arguments.push_back(index);
      for (int fact = 0; fact < ImageFactCount; ++fact) arguments.push_back(next_fact++);
    } else {
      std::ranges::copy(e.read(type, {.address = index}), std::back_inserter(arguments));
    }
  }
  e.call(kernel.function, std::move(arguments));
  e.emit(Op::Return, isa::Type::Void);
  unit.object.module.functions.push_back(std::move(entry));
  return unit.object.module.functions.size() - 1;
}

}  // namespace

Translation translate(const Module& module, DebugInfo* debug_info, std::span<const Shader> shaders) {
  Unit unit(module);
  const auto annotator = debug_info != nullptr ? std::make_unique<Annotator>(unit, *debug_info) : nullptr;
  for (const Function& function : module.functions) {
    if (unit.variables.is_idle(function.id())) continue;
    if (!define_driver_function(unit, function) && !function.blocks.empty())
      translate_function(unit, function, annotator.get());
  }
  std::vector<Kernel> kernels = module.is_shader ? std::vector<Kernel>() : reflect(unit);
  for (Kernel& kernel : kernels) kernel.function = add_entry(unit, kernel);
  for (const Shader& shader : shaders) kernels.push_back(add_shader_entry(unit, shader));
  std::vector<isa::Function> targets = export_indirect_targets(unit);
  return {std::move(unit.object), std::move(kernels), std::move(targets)};
}

std::vector<uint32_t> with_plain_lengths(const Module& module, Words words) {
  std::vector<uint32_t> copy(words.begin(), words.end());
  std::optional<Unit> unit;
  for (const Instruction& type : module.declarations) {
    if (type.op != OpTypeArray || module.definition(type[1]).op != OpSpecConstantOp) continue;
    if (!unit) unit.emplace(module);
    const Words old = module.definition(type[1]).words;
    const uint64_t length = *unit->integer(type[1]);
    const size_t size = unit->types.of_value(type[1]).size > sizeof(uint32_t) ? 5 : 4;
    const std::array<uint32_t, 5> constant = {
        static_cast<uint32_t>(size << spv::WordCountShift) | static_cast<uint32_t>(OpConstant), old[1],
        old[2], static_cast<uint32_t>(length), static_cast<uint32_t>(length >> 32)};
    const auto place = copy.begin() + (old.data() - words.data());
    std::fill_n(place, old.size(), 1 << spv::WordCountShift | static_cast<uint32_t>(OpNop));
    std::copy_n(constant.begin(), size, place);
  }
  return copy;
}

}  // namespace lockstep::frontend::spirv
