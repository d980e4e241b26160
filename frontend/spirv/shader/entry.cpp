#include <algorithm>
#include <bit>

#include "frontend/library/image_layout.h"
#include "frontend/spirv/copy.hpp"
#include "frontend/spirv/shader/shader.hpp"
#include "frontend/spirv/work_item.hpp"
#include "isa/passes/order_blocks.hpp"

namespace lockstep::frontend::spirv {
namespace {

using enum isa::Type;
using Size3 = std::array<uint64_t, 3>;

KernelParameter as_parameter(const Resource& resource) {
  KernelParameter parameter{.kind = KernelParameter::Kind::Pointer,
                            .name = display_name(resource),
                            .space = Space::Global,
                            .size = resource.block.size,
                            .element = resource.block.element,
                            .is_const = resource.is_read_only,
                            .image = resource.image};
  if (resource.is_by_value()) {
    parameter.kind = KernelParameter::Kind::Aggregate;
    parameter.space = Space::Private;
  }
  return parameter;
}

Id find_entry_point(const Module& module, const std::string& name) {
  const auto found = std::ranges::find_if(module.declarations, [&](const Instruction& instruction) {
    return is_compute_entry_point(instruction) && instruction.string(2) == name;
  });
  ensure(found != module.declarations.end(), "reflection found an entry point that the loader lacks");
  return (*found)[1];
}

/// A constant that is marked as the WorkgroupSize built-in wins over the execution mode.
Size3 find_local_size(const Unit& unit, Id function) {
  Size3 size{};
  for (const Instruction& instruction : unit.module.declarations) {
    const auto is_mode = [&](spv::Op op, spv::ExecutionMode mode) {
      return instruction.op == op && instruction[0] == function &&
             instruction[1] == static_cast<uint32_t>(mode);
    };
    if (is_mode(OpExecutionMode, spv::ExecutionMode::LocalSize)) {
      size = {instruction[2], instruction[3], instruction[4]};
    } else if (is_mode(OpExecutionModeId, spv::ExecutionMode::LocalSizeId)) {
      for (size_t axis = 0; axis < size.size(); ++axis)
        size[axis] = unit.integer(instruction[2 + axis]).value_or(0);
    } else if (unit.is_constant(instruction.result) &&
               unit.module.decoration_value(instruction.result, spv::Decoration::BuiltIn) ==
                   static_cast<uint32_t>(spv::BuiltIn::WorkgroupSize)) {
      const std::vector<Scalar> scalars = unit.constant(instruction.result);
      if (scalars.size() != size.size()) invalid("the WorkgroupSize built-in has a wrong type");
      return {scalars[0].bits, scalars[1].bits, scalars[2].bits};
    }
  }
  return size;
}

/// Builds the function that a launch calls. Its parameters are the resources, then the facts about images.
class Prologue {
 public:
  Prologue(Unit& unit, isa::Function& entry, const Shader& shader) : e_(unit, entry), shader_(shader) {}

  void run(Id function) {
    // Block 0 stays open for what the emitter puts there.
    e_.function.add_block();
    const isa::BlockId start = e_.block = e_.new_block();
    Values addresses;
    bool clears = false;
    for (const Id id : e_.unit.variables.used_by(function)) {
      const Instruction& variable = e_.unit.module.definition(id);
      if (e_.unit.variables.is_passed(id)) {
        addresses.push_back(address_of(variable));
      } else if (storage_class(variable) == spv::StorageClass::Workgroup && variable.size() > 1) {
        clear_shared(variable);
        clears = true;
      }
    }
    if (clears) {
      using isa::Note;
      e_.note({Note::Barrier, isa::Scope::WorkGroup, Note::Acquire | Note::Release, Note::LocalMemory});
      e_.emit(Op::Barrier, Void);
    }
    e_.call(e_.unit.function_index(function), std::move(addresses));
    e_.emit(Op::Return, Void);
    e_.block = 0;
    e_.jump(start);
    isa::order_blocks(e_.function, {});
  }

 private:
  Value address_of(const Instruction& variable) {
    const Type& pointer = e_.result_type(variable);
    const Type& type = pointer.pointee();
    if (storage_class(variable) == spv::StorageClass::Private) {
      const Pointer own = e_.new_variable(type.size, type.alignment);
      e_.note_variable(own, e_.unit.module.name(variable.result));
      if (variable.size() > 1) store_value(e_, own, variable[1]);
      return own.address;
    }
    if (e_.unit.module.has_member_decoration(type.id, 0, spv::Decoration::BuiltIn) &&
        storage_class(variable) == spv::StorageClass::Input)
      unsupported("a block of built-in variables");
    const Values parameters = parameters_of(variable.result);
    if (parameters.empty()) return e_.constant(Ptr, 0);  // It only seemed to be used.
    const bool is_image = shader_.resources[parameters[0]].image.has_value();
    if (!is_image && !is_descriptor_array(e_.unit, pointer)) return parameters[0];

    const Type& descriptor = type.kind == Type::Array ? *type.element : type;
    const uint64_t stride = is_image ? descriptor.size : byte_size(Ptr);
    const Pointer table = e_.new_variable(stride * parameters.size(), byte_size(Ptr));
    for (size_t index = 0; index < parameters.size(); ++index) {
      const Pointer place = e_.offset(table, index * stride);
      if (is_image) {
        e_.write(place, descriptor, image_scalars(parameters[index], descriptor));
      } else {
        e_.write(place, parameters[index]);
      }
    }
    return table.address;
  }

  Values parameters_of(Id variable) const {
    Values parameters;
    for (Value index = 0; index < shader_.resources.size(); ++index) {
      if (shader_.resources[index].variable == variable) parameters.push_back(index);
    }
    return parameters;
  }

  Values image_scalars(Value parameter, const Type& type) {
    Value fact = shader_.resources.size();
    for (const Resource& earlier : std::span(shader_.resources).first(parameter))
      fact += earlier.image ? ImageFactCount : 0;
    Values scalars = {parameter};
    for (int count = 0; count < ImageFactCount; ++count) scalars.push_back(fact++);
    if (type.kind == Type::SampledImage) scalars.push_back(e_.i32(AddressNone));
    return scalars;
  }

  /// The only initialiser that shared memory may have is null.
  void clear_shared(const Instruction& variable) {
    if (e_.unit.module.definition(variable[1]).op != OpConstantNull)
      invalid("the initialiser of shared variable %{} is not null", variable.result);
    const uint64_t size = e_.result_type(variable).pointee().size;
    const isa::Type unit = isa::integer_type(1U << std::countr_zero(size | byte_size(I32)));
    const Pointer memory = e_.pointer(variable.result);
    e_.loop(local_linear_id(e_), e_.i64(size / byte_size(unit)), work_group_size(e_),
            [&](Value index) { e_.write(e_.element(memory, index, byte_size(unit)), e_.constant(unit, 0)); });
  }

  Emitter e_;
  const Shader& shader_;
};

}  // namespace

Kernel add_shader_entry(Unit& unit, const Shader& shader) {
  const Id function = find_entry_point(unit.module, shader.name);
  const Function& source = unit.function(function);
  if (source.blocks.empty() || !source.parameters.empty() || unit.types[source.head->type].kind != Type::Void)
    invalid("entry point '{}' must have a body, no parameters and no result", shader.name);

  Kernel kernel{.name = shader.name,
                .required_local_size = find_local_size(unit, function),
                .shader = std::make_shared<Shader>(shader)};
  if (std::ranges::count(*kernel.required_local_size, 0U) != 0) {
    throw InputError(fmt::format("the work-group size of '{}' is {}, and must be positive", shader.name,
                                 fmt::join(*kernel.required_local_size, "x")));
  }
  std::ranges::transform(shader.resources, std::back_inserter(kernel.parameters), as_parameter);

  std::vector<isa::Type> parameters(kernel.parameters.size(), Ptr);
  parameters.resize(parameters.size() + ImageFactCount * kernel.image_count(), I64);
  isa::Function entry(shader.name, std::move(parameters), {});
  Prologue(unit, entry, shader).run(function);
  kernel.function = unit.object.module.functions.size();
  unit.object.module.functions.push_back(std::move(entry));
  return kernel;
}

}  // namespace lockstep::frontend::spirv
