#include "frontend/spirv/unit.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "frontend/library/image_layout.h"
#include "frontend/spirv/emitter.hpp"
#include "frontend/spirv/indirect_calls.hpp"
#include "frontend/spirv/limits.hpp"

namespace lockstep::frontend::spirv {
namespace {

/// What a folded value is as a constant, if it is one.
std::optional<Scalar> as_scalar(const isa::Function& function, Value value) {
  uint64_t addend = 0;
  while (true) {
    const isa::Instruction& instruction = function[value];
    switch (instruction.op) {
      case Op::Constant: return Scalar{instruction.immediate + addend};
      case Op::Global: return Scalar{addend, static_cast<uint32_t>(instruction.immediate)};
      case Op::PtrToInt:
      case Op::IntToPtr: break;
      case Op::Offset:
      case Op::Add:
        if (!function.constant_bits(instruction.operands[1])) return std::nullopt;
        addend += *function.constant_bits(instruction.operands[1]);
        break;
      default: return std::nullopt;
    }
    value = instruction.operands[0];
  }
}

uint32_t sampler_bits(const Instruction& constant) {
  const bool is_linear = static_cast<spv::SamplerFilterMode>(constant[2]) == spv::SamplerFilterMode::Linear;
  return constant[0] | (constant[1] != 0 ? SamplerNormalized : 0) | (is_linear ? SamplerLinear : 0);
}

std::string symbol_name(const Module& module, Id id) {
  if (const auto linkage = module.linkage(id)) return linkage->name;
  const std::string name = module.name(id);
  return name.empty() ? fmt::format("%{}", id) : name;
}

/// Our OpenCL C compiler lists the addresses that it could not put in initialisers, each after its place.
void fill_in_late_addresses(std::vector<isa::Global>& globals) {
  const auto table = std::ranges::find(globals, "__lockstep_late_addresses", &isa::Global::name);
  if (table == globals.end()) return;
  const std::vector<isa::Global::Relocation> entries = std::exchange(table->relocations, {});
  for (size_t index = 0; index + 1 < entries.size(); index += 2) {
    const isa::Global::Relocation& place = entries[index];
    const isa::Global::Relocation& address = entries[index + 1];
    isa::Global& owner = globals[place.target];
    const auto offset = static_cast<uint64_t>(place.addend);
    const bool has_data = owner.space == Space::Global || owner.space == Space::Constant;
    if (!has_data || offset > owner.size || owner.size - offset < sizeof(uint64_t)) {
      invalid("variable '{}' has no room for an address at byte {}", owner.name, place.addend);
    }
    owner.relocations.push_back({offset, address.target, address.addend});
  }
}

}  // namespace

Unit::Unit(const Module& module) : module(module), variables(module), types(module) {
  object.module.files = module.files;
  for (const Instruction& instruction : module.declarations) declare(instruction);
  for (const Function& function : module.functions) declare_function(function);
  evaluate_pending();
  for (const Instruction& instruction : module.declarations) {
    // A shader's other variables are initialised as it starts.
    if (instruction.op == OpVariable && instruction.size() > 1 &&
        (!module.is_shader || variables.is_table(instruction.result)))
      initialize(instruction);
  }
  fill_in_late_addresses(object.module.globals);
}

void Unit::declare(const Instruction& instruction) {
  const auto array_length = [&](Id id) {
    if (!is_constant(id)) evaluate_pending();
    const std::optional<uint64_t> length = integer(id);
    if (!length) invalid("the length of an array, %{}, is not an integer constant", id);
    return *length;
  };
  if (types.declare(instruction, array_length)) return;
  switch (instruction.op) {
    case OpUndef:
    case OpConstantNull:
    case OpConstantFalse:
    case OpSpecConstantFalse: constants_[instruction.result]; break;
    case OpConstantTrue:
    case OpSpecConstantTrue: constants_[instruction.result].scalars = {{1}}; break;
    case OpConstant:
    case OpSpecConstant: {
      const Type& type = types[instruction.type];
      const uint64_t bits = instruction.literal(0, isa::bit_width(type.scalar) == 64);
      const uint64_t mask = type.odd_width != 0 ? (uint64_t{1} << type.odd_width) - 1 : all_ones(type.scalar);
      constants_[instruction.result].scalars = {{bits & mask}};
      break;
    }
    case OpConstantFunctionPointerINTEL:
      constants_[instruction.result].scalars = {{function_address(indirect_name(module, instruction[0]))}};
      break;
    case OpConstantSampler: constants_[instruction.result].scalars = {{sampler_bits(instruction)}}; break;
    case OpConstantComposite:
    case OpSpecConstantComposite: last_composite_ = instruction.result; [[fallthrough]];
    case OpConstantCompositeContinuedINTEL:
    case OpSpecConstantCompositeContinuedINTEL: {
      if (last_composite_ == 0) invalid("an {} continues nothing", instruction.name());
      std::vector<Id>& parts = constants_[last_composite_].parts;
      parts.insert(parts.end(), instruction.operands.begin(), instruction.operands.end());
      break;
    }
    case OpSpecConstantOp: pending_.push_back(&instruction); break;
    case OpVariable: declare_variable(instruction); break;
    case OpEntryPoint:
      entry_points_[instruction.string(2)] = instruction[1];
      kernels_.insert(instruction[1]);
      break;
    case OpCapability:
    case OpExtension:
    case OpExtInstImport:
    case OpMemoryModel:
    case OpExecutionMode:
    case OpExecutionModeId:
    case OpDecorate:
    case OpDecorateId:
    case OpDecorateString:
    case OpMemberDecorate:
    case OpMemberDecorateString:
    case OpDecorationGroup:
    case OpGroupDecorate:
    case OpGroupMemberDecorate:
    case OpAliasDomainDeclINTEL:
    case OpAliasScopeDeclINTEL:
    case OpAliasScopeListDeclINTEL: break;
    default: unsupported("SPIR-V instruction {}", instruction.name());
  }
}

void Unit::declare_variable(const Instruction& instruction) {
  const Id id = instruction.result;
  if (module.has_decoration(id, spv::Decoration::BuiltIn) || variables.is_passed(id)) return;
  const Type& pointer = types[instruction.type];
  isa::Global global{.name = symbol_name(module, id),
                     .space = pointer.space,
                     .size = pointer.pointee().size,
                     .alignment = variable_alignment(*this, instruction)};
  kVariableSize.check(global.size);
  if (global.space == Space::Generic) invalid("variable '{}' is in the generic address space", global.name);
  // LLVM's translator leaves the tables that it makes for itself in private memory.
  if (global.space == Space::Private) {
    const bool is_constant = module.has_decoration(id, spv::Decoration::Constant) || variables.is_table(id);
    global.space = is_constant ? Space::Constant : Space::Global;
  }
  const uint32_t index = object.module.globals.size();
  // A shader's blocks in shared memory all lie in one place.
  if (global.space == Space::Local && module.has_decoration(pointer.pointee().id, spv::Decoration::Block)) {
    constants_[id].scalars = {{.global = *(shared_blocks_ = shared_blocks_.value_or(index))}};
    if (shared_blocks_ != index) {
      uint64_t& size = object.module.globals[*shared_blocks_].size;
      size = std::max(size, global.size);
      return;
    }
  }
  if (const auto name = module.host_name(id)) {
    global.name = *name;
    object.kept_globals.push_back(index);
  }
  const std::optional<Linkage> linkage = module.linkage(id);
  // Each module has its own local variables, however they are marked.
  if (linkage && global.space != Space::Local) {
    if (linkage->type == spv::LinkageType::Import) {
      global.space = Space::Generic;
    } else {
      add_export(object.exported_globals, *linkage, index);
    }
  }
  object.module.globals.push_back(std::move(global));
  constants_[id].scalars = {{.global = index}};
}

void Unit::declare_function(const Function& function) {
  const Id id = function.id();
  const uint32_t index = object.module.functions.size();
  function_indices_[id] = index;
  std::vector<isa::Type> parameters;
  for (const Instruction& parameter : function.parameters) {
    charge(types[parameter.type].scalar_count);
    std::ranges::copy(types[parameter.type].scalar_types(), std::back_inserter(parameters));
  }
  parameters.resize(parameters.size() + variables.passed_to(id).size(), isa::Type::Ptr);
  charge(types[function.head->type].scalar_count);
  object.module.functions.emplace_back(symbol_name(module, id), std::move(parameters),
                                       types[function.head->type].scalar_types());
  if (const auto linkage = module.linkage(id); linkage && !function.blocks.empty()) {
    add_export(object.exported_functions, *linkage, index);
    if (entry_points_.contains(linkage->name)) kernels_.insert(id);
  }
}

void Unit::add_export(std::map<std::string, uint32_t>& exports, const Linkage& linkage, uint32_t index) {
  exports[linkage.name] = index;
  if (linkage.type == spv::LinkageType::LinkOnceODR) object.shared.insert(linkage.name);
}

void Unit::evaluate_pending() {
  for (const Instruction* instruction : std::exchange(pending_, {})) evaluate(*instruction);
}

/// Emits the operation into a scratch function, where the builder folds it.
void Unit::evaluate(const Instruction& instruction) {
  Instruction operation = instruction;
  operation.op = static_cast<spv::Op>(instruction[0]);
  operation.operands = instruction.from(1);
  isa::Function scratch;
  scratch.add_block();
  Emitter emitter(*this, scratch);
  translate_statement(emitter, operation);
  std::vector<Scalar> scalars;
  for (const Value value : emitter.values(instruction.result)) {
    const std::optional<Scalar> scalar = as_scalar(scratch, value);
    if (!scalar) unsupported("a constant that applies {} to these operands", operation.name());
    scalars.push_back(*scalar);
  }
  constants_[instruction.result].scalars = std::move(scalars);
}

void Unit::initialize(const Instruction& variable) {
  if (global(variable.result) == nullptr)
    invalid("built-in variable %{} has an initialiser", variable.result);
  fill(object.module.globals[constants_.at(variable.result).scalars[0].global],
       types[variable.type].pointee(), variable[1]);
}

void Unit::fill(isa::Global& global, const Type& type, Id constant) {
  if (const auto found = constants_.find(constant);
      found != constants_.end() && !found->second.parts.empty()) {
    // Strides and offsets may lay any number of scalars over each other.
    kInitializerSize.check(initialized_bytes_ += std::max(type.size, type.scalar_count));
  }
  visit_constant(constant, {.type = &type}, [&](Type::Member place, Scalar scalar) {
    if (scalar.global != isa::kNone) {
      charge(1);
      global.relocations.push_back({place.offset, scalar.global, static_cast<int64_t>(scalar.bits)});
    } else if (scalar.bits != 0) {
      global.data.resize(std::max<uint64_t>(global.data.size(), place.offset + place.type->size));
      std::memcpy(&global.data[place.offset], &scalar.bits, place.type->size);
    }
  });
}

void Unit::visit_constant(Id id, Type::Member place, const ScalarVisitor& visit) const {
  const auto found = constants_.find(id);
  if (found == constants_.end()) invalid("%{} is used where it is not defined", id);
  const auto& [scalars, parts] = found->second;
  const Type& type = *place.type;
  const bool is_address = type.kind == Type::Pointer && types.of_value(id).kind == Type::Pointer;
  if ((types.of_value(id).id != type.id && !is_address) || (!parts.empty() && parts.size() != type.count) ||
      (!scalars.empty() && scalars.size() != type.scalar_count)) {
    invalid("constant %{} does not have the type that is expected of it", id);
  }
  if (type.scalar_count == 0) return;
  for (size_t index = 0; index < parts.size(); ++index) {
    const Type::Member part = type.member(index);
    visit_constant(parts[index],
                   {part.type, place.offset + part.offset, place.first_scalar + part.first_scalar}, visit);
  }
  if (scalars.empty()) return;
  uint64_t index = 0;
  type.for_each_scalar([&](const Type& leaf, uint64_t offset) {
    visit({&leaf, place.offset + offset, place.first_scalar + index}, scalars[index]);
    ++index;
  });
}

std::vector<Scalar> Unit::constant(Id id) const {
  const Type& type = types.of_value(id);
  kValueSize.check(type.scalar_count);
  std::vector<Scalar> scalars(type.scalar_count);
  visit_constant(id, {.type = &type},
                 [&](Type::Member place, Scalar scalar) { scalars[place.first_scalar] = scalar; });
  return scalars;
}

std::optional<uint64_t> Unit::integer(Id id) const {
  if (!is_constant(id) || types.of_value(id).kind != Type::Int) return std::nullopt;
  const Scalar scalar = constant(id)[0];
  return scalar.global == isa::kNone ? std::optional(scalar.bits) : std::nullopt;
}

const isa::Global* Unit::global(Id id) const {
  if (!is_constant(id) || types.of_value(id).kind != Type::Pointer) return nullptr;
  const Scalar scalar = constant(id)[0];
  return scalar.global != isa::kNone && scalar.bits == 0 ? &object.module.globals[scalar.global] : nullptr;
}

uint32_t Unit::function_index(Id id) const {
  const auto found = function_indices_.find(id);
  if (found == function_indices_.end()) invalid("%{} is used as a function but is not one", id);
  return found->second;
}

bool Unit::is_kernel(Id function) const { return kernels_.contains(function); }

uint32_t Unit::import(const std::string& name, std::vector<isa::Type> parameters,
                      std::vector<isa::Type> results) {
  const auto [entry, is_new] = imports_.try_emplace({name, parameters}, object.module.functions.size());
  if (is_new) object.module.functions.emplace_back(name, std::move(parameters), std::move(results));
  return entry->second;
}

uint32_t Unit::local_scratch(const std::string& name, uint64_t size) {
  const auto [entry, is_new] = scratch_.try_emplace(name, object.module.globals.size());
  if (is_new)
    object.module.globals.push_back({.name = name, .space = Space::Local, .size = size, .alignment = 8});
  return entry->second;
}

uint32_t Unit::table(Id id) {
  const auto [entry, is_new] = tables_.try_emplace(id, object.module.globals.size());
  if (is_new) {
    const Type& type = types.of_value(id);
    kVariableSize.check(type.size);
    isa::Global global{
        .name = "constant array", .size = type.size, .alignment = static_cast<uint32_t>(type.alignment)};
    fill(global, type, id);
    object.module.globals.push_back(std::move(global));
  }
  return entry->second;
}

void Unit::charge(uint64_t scalars) { kScalarCount.check(work_ += scalars); }

uint32_t variable_alignment(const Unit& unit, const Instruction& variable) {
  const uint32_t asked =
      unit.module.decoration_value(variable.result, spv::Decoration::Alignment).value_or(1);
  if (!std::has_single_bit(asked)) invalid("the alignment of %{} is not a power of two", variable.result);
  kAlignment.check(asked);
  return std::max<uint32_t>(asked, unit.types[variable.type].pointee().alignment);
}

}  // namespace lockstep::frontend::spirv
