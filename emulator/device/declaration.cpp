#include "emulator/device/declaration.hpp"

#include "emulator/device/shader/target.hpp"

namespace lockstep::device {

using frontend::KernelParameter;

std::string declaration(const KernelParameter& parameter) {
  const bool pointer = parameter.kind == KernelParameter::Kind::Pointer;
  std::string text = parameter.type_name;
  if (text.empty() && parameter.image) text = "image";
  if (text.empty() && parameter.is_sampler) text = "sampler_t";
  if (text.empty()) {
    text = parameter.element.empty() ? "struct" : parameter.element;
    if (parameter.components > 1) text += std::to_string(parameter.components);
    if (pointer) text += '*';
  }
  if (parameter.is_pipe)
    text.insert(0, "pipe ");
  else if (parameter.space == isa::Space::Local)
    text.insert(0, "local ");
  else if (parameter.space == isa::Space::Constant)
    text.insert(0, "constant ");
  else if (pointer && !parameter.image)
    text.insert(0, parameter.is_const ? "global const " : "global ");
  return parameter.name.empty() ? text : text + ' ' + parameter.name;
}

std::string declaration(const frontend::Kernel& kernel) {
  std::string list;
  for (size_t index = 0; index < kernel.parameters.size(); ++index) {
    list += index == 0 ? "" : ", ";
    list +=
        kernel.shader ? declaration(kernel.shader->resources[index]) : declaration(kernel.parameters[index]);
  }
  return kernel.name + '(' + list + ')';
}

}  // namespace lockstep::device
