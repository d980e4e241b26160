#include "frontend/spirv/shader/support.hpp"

#include <algorithm>
#include <array>

#include "frontend/spirv/shader/variables.hpp"
#include "frontend/spirv/tools.hpp"
#include "frontend/spirv/validate.hpp"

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

}  // namespace

void check_shader_support(const Module& module) {
  const std::vector<Id> shaders = find_compute_shaders(module);
  check_features(module);
  for (const Instruction& instruction : module.declarations) {
    const bool is_mode = instruction.op == OpExecutionMode || instruction.op == OpExecutionModeId;
    if (is_mode && std::ranges::count(shaders, instruction[0]) != 0 && !is_among(kModes, instruction[1]))
      unsupported("SPIR-V execution mode {}", enumerant(instruction, 1));
  }
}

}  // namespace lockstep::frontend::spirv
