#include "frontend/spirv/reflection.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <sstream>

#include "frontend/spirv/needless_copies.hpp"
#include "frontend/spirv/struct_layout.hpp"

namespace lockstep::frontend::spirv {
namespace {

using Size3 = std::array<uint64_t, 3>;

constexpr std::array<std::string_view, 4> kIntegerNames = {"char", "short", "int", "long"};
constexpr std::array<std::string_view, 3> kFloatNames = {"half", "float", "double"};

/// What LLVM's translator keeps of the source in strings.
class SourceTypes {
 public:
  explicit SourceTypes(const Module& module) {
    for (const Instruction& instruction : module.debug) {
      if (instruction.op != OpString) continue;
      // Such as "kernel_arg_type.saxpy.float*,float,".
      const std::string text = instruction.string(0);
      const size_t list = text.find('.', text.find('.') + 1);
      if (text.starts_with("kernel_arg_type") && list != std::string::npos)
        lists_[text.substr(0, list)] = text.substr(list + 1);
    }
  }

  /// One entry for each parameter, all empty if the module has no such list.
  std::vector<std::string> list(std::string_view kind, const std::string& kernel, size_t count) const {
    std::vector<std::string> entries;
    if (const auto found = lists_.find(fmt::format("{}.{}", kind, kernel)); found != lists_.end()) {
      std::istringstream text(found->second);
      for (std::string entry; std::getline(text, entry, ',');) entries.push_back(entry);
    }
    return entries.size() == count ? entries : std::vector<std::string>(count);
  }

 private:
  std::map<std::string, std::string> lists_;
};

/// SPIR-V's own integer types do not say. Our compiler adds the word to the qualifiers, for the sake of
/// typedefs.
bool is_unsigned(const std::string& type_name, const std::string& qualifiers) {
  const auto is_named = [&](std::string_view base) {
    return type_name.starts_with(fmt::format("u{}", base));
  };
  return qualifiers.ends_with("unsigned") || type_name.starts_with("atomic_u") ||
         std::ranges::any_of(kIntegerNames, is_named);
}

std::string element_name(const Type& type, bool is_unsigned) {
  const int log_size = std::countr_zero(type.size);
  if (type.kind == Type::Float) return std::string(kFloatNames[log_size - 1]);
  if (type.kind == Type::Int) return fmt::format("{}{}", is_unsigned ? "u" : "", kIntegerNames[log_size]);
  return {};
}

KernelParameter::Access access_of(uint32_t qualifier) {
  switch (static_cast<spv::AccessQualifier>(qualifier)) {
    case spv::AccessQualifier::ReadOnly: return KernelParameter::Access::ReadOnly;
    case spv::AccessQualifier::WriteOnly: return KernelParameter::Access::WriteOnly;
    default: return KernelParameter::Access::ReadWrite;
  }
}

/// Our compiler says so; SPIR-V's own hints have no sign.
bool has_unsigned_hint(const Module& module, const Kernel& kernel) {
  return std::ranges::any_of(module.debug, [&](const Instruction& instruction) {
    return instruction.op == OpSourceExtension &&
           instruction.string(0) == "lockstep_unsigned_hint." + kernel.name;
  });
}

std::string vector_hint_name(uint32_t hint, bool is_unsigned) {
  const uint32_t kind = hint & 0xFFFF;
  const uint32_t count = hint >> 16;
  if (kind >= kIntegerNames.size() + kFloatNames.size()) invalid("there is no vector type hint {}", kind);
  const std::string base = kind < kIntegerNames.size()
                               ? fmt::format("{}{}", is_unsigned ? "u" : "", kIntegerNames[kind])
                               : std::string(kFloatNames[kind - kIntegerNames.size()]);
  return count > 1 ? fmt::format("{}{}", base, count) : base;
}

void add_attribute(Kernel& kernel, std::string_view name, std::string_view arguments) {
  kernel.attributes += fmt::format("{}{}({})", kernel.attributes.empty() ? "" : " ", name, arguments);
}

void apply_mode(const Unit& unit, Kernel& kernel, const Instruction& mode) {
  const auto sizes = [&](std::string_view attribute) {
    Size3 size{};
    for (size_t dimension = 0; dimension < size.size(); ++dimension) {
      const uint32_t operand = mode[2 + dimension];
      size[dimension] = mode.op == OpExecutionModeId ? unit.integer(operand).value_or(0) : operand;
    }
    add_attribute(kernel, attribute, fmt::format("{},{},{}", size[0], size[1], size[2]));
    return size;
  };
  switch (static_cast<spv::ExecutionMode>(mode[1])) {
    using enum spv::ExecutionMode;
    case LocalSize:
    case LocalSizeId:
      kernel.required_local_size = sizes("reqd_work_group_size");
      if (std::ranges::count(*kernel.required_local_size, 0U) != 0) {
        invalid("the required work-group size of '{}' is not a positive constant", kernel.name);
      }
      break;
    case LocalSizeHint:
    case LocalSizeHintId: sizes("work_group_size_hint"); break;
    case VecTypeHint:
      add_attribute(kernel, "vec_type_hint",
                    vector_hint_name(mode[2], has_unsigned_hint(unit.module, kernel)));
      break;
    case SubgroupSize:
      kernel.required_subgroup_size = mode[2];
      add_attribute(kernel, "intel_reqd_sub_group_size", std::to_string(mode[2]));
      break;
    case Initializer: unsupported("SPIR-V execution mode Initializer");
    case Finalizer: unsupported("SPIR-V execution mode Finalizer");
    default: break;  // The rest are hints, or promise what we do anyway.
  }
}

class Reflector {
 public:
  explicit Reflector(const Unit& unit) : unit_(unit), source_types_(unit.module) {
    for (const Instruction& instruction : unit.module.declarations) {
      if (instruction.op != OpExecutionMode && instruction.op != OpExecutionModeId) continue;
      modes_[instruction[0]].push_back(&instruction);
    }
  }

  Kernel describe(const Instruction& entry_point) {
    const Function& function = unit_.function(entry_point[1]);
    Kernel kernel{.name = entry_point.string(2), .function = unit_.function_index(function.id())};
    if (function.blocks.empty()) invalid("kernel '{}' has no body", kernel.name);
    if (unit_.types[function.head->type].kind != Type::Void)
      invalid("kernel '{}' returns a value", kernel.name);
    const size_t count = function.parameters.size();
    const std::vector<std::string> type_names = source_types_.list("kernel_arg_type", kernel.name, count);
    const std::vector<std::string> qualifiers =
        source_types_.list("kernel_arg_type_qual", kernel.name, count);
    for (size_t index = 0; index < count; ++index) {
      kernel.parameters.push_back(
          describe(function, function.parameters[index], type_names[index], qualifiers[index]));
    }
    for (const Instruction* mode : modes_[function.id()]) apply_mode(unit_, kernel, *mode);
    return kernel;
  }

 private:
  KernelParameter describe(const Function& function, const Instruction& parameter,
                           const std::string& type_name, const std::string& qualifiers) const {
    using enum KernelParameter::Kind;
    const Type& type = unit_.types[parameter.type];
    const Type& content = type.kind == Type::Pointer ? type.pointee() : type;
    KernelParameter described{
        .kind = type.is_scalar() ? Scalar : Aggregate,
        .name = unit_.module.name(parameter.result),
        .type_name = type_name,
        .size = content.size,
        .element = element_name(content.component(), is_unsigned(type_name, qualifiers)),
        .components = content.kind == Type::Vector ? static_cast<unsigned>(content.count) : 1};
    if (is_by_value(unit_, function, parameter)) {
      described.kind = Aggregate;
    } else if (type.kind == Type::Pointer) {
      described.kind = Pointer;
      described.space = type.space == isa::Space::Generic ? isa::Space::Global : type.space;
      qualify(described, parameter.result, qualifiers);
      described.layout = describe_layout(unit_.module, content);
    } else if (type.kind == Type::Pipe) {
      described.kind = Pointer;
      described.space = isa::Space::Global;
      described.is_pipe = true;
      described.access = access_of(unit_.module.definition(parameter.type)[0]);
      if (described.access == KernelParameter::Access::ReadWrite)
        invalid("a pipe must be read-only or write-only");
    } else if (type.kind == Type::Image) {
      described.kind = Pointer;
      described.space = isa::Space::Global;
      described.image = type.image;
      described.access = access_of(unit_.module.definition(parameter.type)[7]);
      described.is_const = described.access == KernelParameter::Access::ReadOnly;
    } else if (type.kind == Type::SampledImage) {
      unsupported("a sampled image as the parameter of a kernel");
    }
    described.is_sampler = type.kind == Type::Sampler;
    return described;
  }

  void qualify(KernelParameter& parameter, Id id, const std::string& qualifiers) const {
    const Module& module = unit_.module;
    const auto says = [&](std::string_view word) { return qualifiers.find(word) != std::string::npos; };
    // An optimiser infers attributes too, so they count only where the source's own words are lost.
    const auto has = [&](spv::FunctionParameterAttribute attribute) {
      return parameter.type_name.empty() && module.has_attribute(id, attribute);
    };
    parameter.is_const = says("const") || parameter.space == isa::Space::Constant ||
                         has(spv::FunctionParameterAttribute::NoWrite);
    parameter.is_restrict =
        says("restrict") || module.has_attribute(id, spv::FunctionParameterAttribute::NoAlias);
    parameter.is_volatile = says("volatile") || module.has_decoration(id, spv::Decoration::Volatile);
  }

  const Unit& unit_;
  const SourceTypes source_types_;
  std::unordered_map<Id, std::vector<const Instruction*>> modes_;
};

}  // namespace

std::vector<Kernel> reflect(const Unit& unit) {
  Reflector reflector(unit);
  std::vector<Kernel> kernels;
  for (const Instruction& instruction : unit.module.declarations) {
    if (instruction.op == OpEntryPoint) kernels.push_back(reflector.describe(instruction));
  }
  return kernels;
}

}  // namespace lockstep::frontend::spirv
