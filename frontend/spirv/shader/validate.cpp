#include "frontend/spirv/validate.hpp"

#include <algorithm>
#include <array>

#include "frontend/spirv/limits.hpp"
#include "frontend/spirv/shader/variables.hpp"
#include "frontend/spirv/tools.hpp"

namespace lockstep::frontend::spirv {
namespace {

using enum spv::Capability;

constexpr std::array kCapabilities = {
    spv::Capability::Shader,
    Matrix,
    Float16,
    Float64,
    Int8,
    Int16,
    Int64,
    // Memory.
    StorageBuffer8BitAccess,
    UniformAndStorageBuffer8BitAccess,
    StoragePushConstant8,
    StorageBuffer16BitAccess,
    UniformAndStorageBuffer16BitAccess,
    StoragePushConstant16,
    VariablePointers,
    VariablePointersStorageBuffer,
    PhysicalStorageBufferAddresses,
    WorkgroupMemoryExplicitLayoutKHR,
    WorkgroupMemoryExplicitLayout8BitAccessKHR,
    WorkgroupMemoryExplicitLayout16BitAccessKHR,
    VulkanMemoryModel,
    VulkanMemoryModelDeviceScope,
    Int64Atomics,
    AtomicFloat32AddEXT,
    AtomicFloat64AddEXT,
    AtomicFloat32MinMaxEXT,
    AtomicFloat64MinMaxEXT,
    // The subgroups of older GLSL.
    SubgroupBallotKHR,
    SubgroupVoteKHR,
    // Images.
    Image1D,
    Sampled1D,
    ImageBuffer,
    SampledBuffer,
    ImageCubeArray,
    ImageQuery,
    StorageImageExtendedFormats,
    StorageImageReadWithoutFormat,
    StorageImageWriteWithoutFormat,
    // Arrays of descriptors. Any index may differ from lane to lane.
    ShaderNonUniform,
    UniformBufferArrayDynamicIndexing,
    UniformBufferArrayNonUniformIndexing,
    StorageBufferArrayDynamicIndexing,
    StorageBufferArrayNonUniformIndexing,
    SampledImageArrayDynamicIndexing,
    SampledImageArrayNonUniformIndexing,
    StorageImageArrayDynamicIndexing,
    StorageImageArrayNonUniformIndexing,
    UniformTexelBufferArrayDynamicIndexing,
    UniformTexelBufferArrayNonUniformIndexing,
    StorageTexelBufferArrayDynamicIndexing,
    StorageTexelBufferArrayNonUniformIndexing,
    // Arithmetic.
    DotProduct,
    DotProductInputAll,
    DotProductInput4x8Bit,
    DotProductInput4x8BitPacked,
    DenormPreserve,
    SignedZeroInfNanPreserve,
    RoundingModeRTE,
    // These change nothing here.
    DeviceGroup,
    ExpectAssumeKHR,
    StorageInputOutput16,
    UniformDecoration,
};

constexpr std::string_view kReconvergenceExtension = "SPV_KHR_maximal_reconvergence";

constexpr auto kExtensions = std::to_array<std::string_view>({
    "SPV_EXT_descriptor_indexing",
    "SPV_EXT_physical_storage_buffer",
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_GOOGLE_decorate_string",
    "SPV_GOOGLE_hlsl_functionality1",
    "SPV_GOOGLE_user_type",
    "SPV_KHR_16bit_storage",
    "SPV_KHR_8bit_storage",
    "SPV_KHR_device_group",
    "SPV_KHR_expect_assume",
    "SPV_KHR_float_controls",
    "SPV_KHR_integer_dot_product",
    kReconvergenceExtension,
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_physical_storage_buffer",
    "SPV_KHR_relaxed_extended_instruction",
    "SPV_KHR_shader_ballot",
    "SPV_KHR_storage_buffer_storage_class",
    "SPV_KHR_subgroup_rotate",
    "SPV_KHR_subgroup_uniform_control_flow",
    "SPV_KHR_subgroup_vote",
    "SPV_KHR_variable_pointers",
    "SPV_KHR_vulkan_memory_model",
    "SPV_KHR_workgroup_memory_explicit_layout",
});

/// Besides the work-group's size, these promise what we do anyway.
constexpr std::array kModes = {
    spv::ExecutionMode::LocalSize,
    spv::ExecutionMode::LocalSizeId,
    spv::ExecutionMode::DenormPreserve,
    spv::ExecutionMode::SignedZeroInfNanPreserve,
    spv::ExecutionMode::RoundingModeRTE,
    spv::ExecutionMode::SubgroupUniformControlFlowKHR,
    kMaximallyReconverges,
};

template <class Enumeration, size_t N>
bool is_among(const std::array<Enumeration, N>& known, uint32_t number) {
  return std::ranges::count(known, static_cast<Enumeration>(number)) != 0;
}

/// A module may hold other stages beside its compute shaders, if it needs nothing else for them.
std::vector<Id> find_compute_shaders(const Module& module) {
  std::vector<Id> functions;
  const Instruction* other = nullptr;
  for (const Instruction& instruction : module.declarations) {
    if (instruction.op != OpEntryPoint) continue;
    if (is_compute_entry_point(instruction)) {
      functions.push_back(instruction[1]);
    } else {
      other = &instruction;
    }
  }
  if (!functions.empty()) return functions;
  if (other == nullptr) invalid("the module has no entry point");
  throw UnsupportedError(
      fmt::format("'{}' is a {} shader, and only compute shaders (GLCompute) are supported", other->string(2),
                  enumerant(*other, 0)));
}

void check_features(const Module& module) {
  std::vector<std::string> missing;
  for (const Instruction& instruction : module.declarations) {
    if (instruction.op == OpCapability && !is_among(kCapabilities, instruction[0]) &&
        !is_for_subgroups(instruction))
      missing.push_back("capability " + enumerant(instruction, 0));
    if (instruction.op == OpExtension && std::ranges::count(kExtensions, instruction.string(0)) == 0)
      missing.push_back("extension " + instruction.string(0));
    if (instruction.op == OpExtInstImport && instruction.string(0) != "GLSL.std.450")
      missing.push_back("extended instruction set " + instruction.string(0));
  }
  // A capability that is newer than SPIRV-Tools has only a number, so its extension is named too.
  if (!missing.empty())
    throw UnsupportedError(
        fmt::format("the shader needs what is not supported: SPIR-V {}", fmt::join(missing, ", ")));
}

void check_member(const Module& module, const Instruction& instruction) {
  const auto check = [&](Id type, uint32_t member) {
    const Instruction* found = module.find(type);
    if (found == nullptr || found->op != OpTypeStruct || member >= found->size())
      invalid("an {} names member {} of %{}, which has none such", instruction.name(), member, type);
  };
  const spv::Op op = instruction.op;
  if (op == OpMemberName || op == OpMemberDecorate || op == OpMemberDecorateString)
    check(instruction[0], instruction[1]);
  if (op == OpGroupMemberDecorate) unsupported("SPIR-V instruction {}", instruction.name());
}

/// Reflection follows every call. Gives the instructions that it meets from this function on.
uint64_t count_expanded(const Module& module, const Function& function,
                        std::unordered_map<Id, uint64_t>& counts, unsigned depth) {
  const auto [known, is_new] = counts.try_emplace(function.id(), 0);
  if (!is_new && known->second == 0) invalid("function '{}' is recursive", module.name(function.id()));
  if (!is_new) return known->second;
  kCallDepth.check(depth);
  uint64_t count = 1;
  for (const Block& block : function.blocks) {
    count += block.instructions.size();
    for (const Instruction& call : block.instructions) {
      if (call.op != OpFunctionCall) continue;
      const auto callee =
          std::ranges::lower_bound(module.functions, &module.definition(call[0]), {}, &Function::head);
      kExpandedSize.check(count += count_expanded(module, *callee, counts, depth + 1));
    }
  }
  return counts[function.id()] = count;
}

/// The validator asks for these where there are pointers. The rest are the loader's to check.
bool is_checked_decoration(const Instruction& decoration) {
  using enum spv::Decoration;
  return is_among(std::array{Aliased, Restrict, AliasedPointer, RestrictPointer, ArrayStride, SpecId},
                  decoration[1]);
}

/// Entry points and layouts are left out: their rules depend on the version, which text does not have, and
/// on features of the host's choosing.
bool is_validated(const Instruction& instruction) {
  switch (instruction.op) {
    case OpDecorate: return is_checked_decoration(instruction);
    case OpExtension: return instruction.string(0) != kReconvergenceExtension;
    default: return !is_left_to_the_loader(instruction.op);
  }
}

void check_member(const Module& module, Id type, uint32_t member) {
  const Instruction& structure = module.definition(type);
  if (structure.op != OpTypeStruct || member >= structure.size())
    invalid("%{} has no member {}", type, member);
}

void check_entry_point(const Module& module, const Instruction& entry) {
  if (module.definition(entry[1]).op != OpFunction) invalid("the entry point %{} is no function", entry[1]);
  for (const Id variable : entry.from(2 + entry.string(2).size() / 4 + 1)) {
    if (module.definition(variable).op != OpVariable) invalid("%{} of an interface is no variable", variable);
  }
}

/// SPIRV-Cross trusts what these instructions refer to, and the validator does not see them.
void check_references(const Module& module, std::span<const Instruction> instructions) {
  for (const Instruction& instruction : instructions) {
    switch (instruction.op) {
      case OpMemberName:
      case OpMemberDecorate:
      case OpMemberDecorateString: check_member(module, instruction[0], instruction[1]); break;
      case OpGroupMemberDecorate:
        for (size_t pair = 1; pair < instruction.size(); pair += 2)
          check_member(module, instruction[pair], instruction[pair + 1]);
        break;
      case OpEntryPoint: check_entry_point(module, instruction); break;
      case OpExecutionModeId:
        for (const Id operand : instruction.from(2)) module.definition(operand);
        break;
      default: break;
    }
  }
}

}  // namespace

void check_shader(const Module& module) {
  const std::vector<Id> shaders = find_compute_shaders(module);
  check_features(module);
  check_references(module, module.code);
  check_references(module, module.debug);
  for (const Instruction& instruction : module.declarations) {
    const bool is_mode = instruction.op == OpExecutionMode || instruction.op == OpExecutionModeId;
    if (is_mode && std::ranges::count(shaders, instruction[0]) != 0 && !is_among(kModes, instruction[1]))
      unsupported("SPIR-V execution mode {}", enumerant(instruction, 1));
  }

  std::vector<uint32_t> copy(module.header.begin(), module.header.end());
  const auto declare = [&](spv::Capability capability) {
    copy.insert(copy.end(), {2 << spv::WordCountShift | static_cast<uint32_t>(OpCapability),
                             static_cast<uint32_t>(capability)});
  };
  declare(spv::Capability::Linkage);  // With no entry point, the copy has to pass for a library.
  for (const Instruction& instruction : module.code) {
    if (is_validated(instruction))
      copy.insert(copy.end(), instruction.words.begin(), instruction.words.end());
    // Without its BufferBlock decoration, an old storage buffer looks like a uniform block.
    if (instruction.op == OpCapability && spv::Capability{instruction[0]} == StorageBuffer16BitAccess)
      declare(UniformAndStorageBuffer16BitAccess);
  }
  run_validator(copy);

  for (const auto& instructions : {module.declarations, std::span(module.debug)}) {
    for (const Instruction& instruction : instructions) check_member(module, instruction);
  }
  std::unordered_map<Id, uint64_t> counts;
  for (const Function& function : module.functions) count_expanded(module, function, counts, 0);
}

}  // namespace lockstep::frontend::spirv
