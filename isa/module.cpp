#include "isa/module.hpp"

namespace lockstep::isa {

Function::Function(std::string name, std::vector<Type> parameters, std::vector<Type> results)
    : name(std::move(name)), parameters(std::move(parameters)), results(std::move(results)) {
  for (const Type type : this->parameters)
    add({.op = Op::Parameter, .type = type, .immediate = values.size()});
}

Value Function::add(Instruction instruction) {
  values.push_back(std::move(instruction));
  return values.size() - 1;
}

BlockId Function::add_block() {
  blocks.emplace_back();
  return blocks.size() - 1;
}

Value Function::constant(Type type, uint64_t bits) {
  bits &= all_ones(type);
  const auto [entry, is_new] = constants.try_emplace({type, bits}, values.size());
  if (is_new) add({.op = Op::Constant, .type = type, .immediate = bits});
  return entry->second;
}

std::optional<uint64_t> Function::constant_bits(Value value) const {
  if (values[value].op != Op::Constant) return std::nullopt;
  return values[value].immediate;
}

size_t Function::instruction_count() const {
  size_t count = 0;
  for (const Block& block : blocks) count += block.size();
  return count;
}

std::optional<uint32_t> Module::find_function(std::string_view name) const {
  for (uint32_t index = 0; index < functions.size(); ++index) {
    if (functions[index].name == name) return index;
  }
  return std::nullopt;
}

size_t Module::instruction_count() const {
  size_t count = 0;
  for (const Function& function : functions) count += function.instruction_count();
  return count;
}

Type accessed_type(const Function& function, const Instruction& access) {
  return access.type == Type::Void ? function[access.operands.back()].type : access.type;
}

bool are_apart(const Instruction& a, const Instruction& b) {
  const uint32_t first = a.as<Access>().allocation;
  const uint32_t second = b.as<Access>().allocation;
  return first != 0 && second != 0 && first != second;
}

bool has_effect(const Instruction& instruction) {
  if (instruction.op == Op::Host) {
    const auto service = instruction.as<Service>();
    return service != Service::AllocationBase && service != Service::AllocationSize;
  }
  if (has_trait(instruction.op, SideEffect)) return true;
  if (!has_trait(instruction.op, Memory)) return false;
  const auto access = instruction.as<Access>();
  return access.is_volatile || (access.marks & Access::Kept) != 0;
}

}  // namespace lockstep::isa
