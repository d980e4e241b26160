#include "frontend/spirv/indirect_calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "frontend/spirv/bits.hpp"
#include "frontend/spirv/composite.hpp"

namespace lockstep::frontend::spirv {
namespace {

using enum isa::Type;

constexpr std::string_view kDispatcherPrefix = "call through a pointer to ";

std::string list(std::span<const isa::Type> types) {
  std::vector<std::string_view> names(types.size());
  std::ranges::transform(types, names.begin(), isa::name_of);
  return fmt::to_string(fmt::join(names, ", "));
}

void return_call(isa::Builder& b, uint32_t callee) {
  std::vector<Value> arguments(b.function.parameters.size() - 1);
  std::iota(arguments.begin(), arguments.end(), 1);
  const Value call = b.emit(Op::Call, Void, std::move(arguments), callee);
  Values results;
  results.reserve(b.function.results.size());
  for (const isa::Type type : b.function.results)
    results.push_back(b.emit(Op::Result, type, {call}, results.size()));
  b.emit(Op::Return, Void, std::move(results));
}

void return_fault(isa::Builder& b) {
  b.emit(Op::Host, I64, {}, encode(isa::Service::Unreachable));
  Values zeros;
  zeros.reserve(b.function.results.size());
  for (const isa::Type type : b.function.results) zeros.push_back(b.constant(type, 0));
  b.emit(Op::Return, Void, std::move(zeros));
}

/// A dispatcher takes the address, then the parameters of the function.
std::string dispatcher_name(std::span<const isa::Type> parameters, std::span<const isa::Type> results) {
  return fmt::format("{}({}) -> ({})", kDispatcherPrefix, list(parameters), list(results));
}

/// The targets are the first functions of the dispatcher's object.
void define_dispatcher(isa::Function& dispatcher, std::span<const isa::Function> targets) {
  constexpr Value kAddress = 0;
  isa::Builder b(dispatcher, dispatcher.add_block());
  for (uint32_t index = 0; index < targets.size(); ++index) {
    const isa::Function& target = targets[index];
    if (dispatcher_name(target.parameters, target.results) != dispatcher.name) continue;
    const isa::BlockId chosen = dispatcher.add_block();
    const isa::BlockId next = dispatcher.add_block();
    b.branch(b.with_constant(Op::Eq, kAddress, function_address(target.name)), chosen, next);
    b.block = chosen;
    return_call(b, index);
    b.block = next;
  }
  return_fault(b);
}

}  // namespace

uint64_t function_address(const std::string& name) {
  // It lies in no allocation, and is even, since C++ marks a pointer to a virtual member by its lowest bit.
  return (std::hash<std::string>{}(name) | uint64_t{1} << 63) & ~uint64_t{1};
}

std::string indirect_name(const Module& module, Id function) {
  if (const auto linkage = module.linkage(function)) return linkage->name;
  const std::string_view bytes(reinterpret_cast<const char*>(module.header.data()),
                               reinterpret_cast<const char*>(module.code.back().words.data()));
  return fmt::format("%{} of module {:x}", function, std::hash<std::string_view>{}(bytes));
}

bool translate_indirect_call(Emitter& e, const Instruction& instruction) {
  if (instruction.op != OpFunctionPointerCallINTEL) return false;
  Values arguments = concatenate(e, instruction.from(1));
  arguments.insert(arguments.begin(), bits_of(e, e.pointer(instruction[0]).address));
  std::vector<isa::Type> parameters(arguments.size());
  std::ranges::transform(arguments, parameters.begin(), [&](Value value) { return e.type_of(value); });
  const std::vector<isa::Type> results = e.result_type(instruction).scalar_types();
  const std::string name = dispatcher_name(std::span(parameters).subspan(1), results);
  e.define(instruction, e.call(e.unit.import(name, parameters, results), std::move(arguments)));
  return true;
}

std::vector<isa::Function> export_indirect_targets(Unit& unit) {
  std::vector<isa::Function> targets;
  for (const Instruction& instruction : unit.module.declarations) {
    const bool is_marked = instruction.op == OpDecorate && static_cast<spv::Decoration>(instruction[1]) ==
                                                               spv::Decoration::ReferencedIndirectlyINTEL;
    if (!is_marked && instruction.op != OpConstantFunctionPointerINTEL) continue;
    const uint32_t index = unit.function_index(instruction[0]);
    const isa::Function& function = unit.object.module.functions[index];
    targets.emplace_back(indirect_name(unit.module, instruction[0]), function.parameters, function.results);
    if (!function.blocks.empty()) unit.object.exported_functions[targets.back().name] = index;
  }
  return targets;
}

isa::Object make_dispatchers(std::span<const isa::Object> objects, std::span<const isa::Function> targets) {
  isa::Object result;
  std::vector<isa::Function>& functions = result.module.functions;
  std::set<std::string> names;
  std::ranges::copy_if(targets, std::back_inserter(functions),
                       [&](const isa::Function& target) { return names.insert(target.name).second; });
  const size_t target_count = functions.size();
  for (const isa::Object& object : objects) {
    for (const isa::Function& declared : object.module.functions) {
      if (!declared.blocks.empty() || !declared.name.starts_with(kDispatcherPrefix) ||
          declared.parameters.empty())
        continue;
      if (!result.exported_functions.try_emplace(declared.name, functions.size()).second) continue;
      functions.push_back(declared);
      define_dispatcher(functions.back(), std::span(functions).first(target_count));
    }
  }
  return result;
}

}  // namespace lockstep::frontend::spirv
