#include <algorithm>
#include <array>

#include "frontend/spirv/newer.hpp"
#include "frontend/spirv/tools.hpp"
#include "frontend/spirv/validate.hpp"

namespace lockstep::frontend::spirv {
namespace {

using enum spv::Capability;

constexpr std::array kCapabilities = {
    Addresses,
    Linkage,
    Kernel,
    Vector16,
    Float16Buffer,
    Float16,
    Float64,
    Int64,
    Int64Atomics,
    Int16,
    Int8,
    Groups,
    Pipes,
    ImageBasic,
    ImageReadWrite,
    LiteralSampler,
    Sampled1D,
    Image1D,
    SampledBuffer,
    ImageBuffer,
    GenericPointer,
    SubgroupDispatch,
    UniformDecoration,
    GroupUniformArithmeticKHR,
    SubgroupShuffleINTEL,
    SubgroupBufferBlockIOINTEL,
    SubgroupImageBlockIOINTEL,
    AtomicFloat16AddEXT,
    AtomicFloat32AddEXT,
    AtomicFloat64AddEXT,
    AtomicFloat16MinMaxEXT,
    AtomicFloat32MinMaxEXT,
    AtomicFloat64MinMaxEXT,
    DotProduct,
    DotProductInputAll,
    DotProductInput4x8Bit,
    DotProductInput4x8BitPacked,
    BitInstructions,
    ExpectAssumeKHR,
    DenormPreserve,
    SignedZeroInfNanPreserve,
    RoundingModeRTE,
    USMStorageClassesINTEL,
    LongConstantCompositeINTEL,
};

/// These bring only decorations, modes and operands that the validator is never shown.
constexpr std::array kHints = {
    MemoryAccessAliasingINTEL,
    OptNoneINTEL,
    UnstructuredLoopControlsINTEL,
    FPFastMathModeINTEL,
    KernelAttributesINTEL,
    RuntimeAlignedAttributeINTEL,
    DebugInfoModuleINTEL,
    IndirectReferencesINTEL,
    LoopFuseINTEL,
    FPGALoopControlsINTEL,
    FPGAKernelAttributesINTEL,
    FPGABufferLocationINTEL,
    FPGAInvocationPipeliningAttributesINTEL,
    newer::FPGAKernelAttributesV2,
    newer::FPGALatencyControl,
    newer::FPGAArgumentInterfaces,
    newer::FPMaxError,
    newer::CacheControls,
    newer::RegisterLimits,
    newer::GlobalVariableDecorations,
    newer::GlobalVariableHostAccess,
};

/// These bring types or instructions that the validator does not know.
constexpr std::array kBeyondTheValidator = {
    ArbitraryPrecisionIntegersINTEL,
    FunctionPointersINTEL,
    VectorAnyINTEL,
    VectorComputeINTEL,
    FPGARegINTEL,
    newer::ArithmeticFence,
    newer::BFloat16Conversion,
};

constexpr auto kExtensions = std::to_array<std::string_view>({
    "SPV_EXT_arithmetic_fence",
    "SPV_EXT_optnone",
    "SPV_EXT_relaxed_printf_string_address_space",
    "SPV_EXT_shader_atomic_float16_add",
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_GOOGLE_decorate_string",
    "SPV_INTEL_arbitrary_precision_integers",
    "SPV_INTEL_arithmetic_fence",
    "SPV_INTEL_bfloat16_conversion",
    "SPV_INTEL_cache_controls",
    "SPV_INTEL_debug_module",
    "SPV_INTEL_fp_fast_math_mode",
    "SPV_INTEL_fp_max_error",
    "SPV_INTEL_fpga_argument_interfaces",
    "SPV_INTEL_fpga_buffer_location",
    "SPV_INTEL_fpga_invocation_pipelining_attributes",
    "SPV_INTEL_fpga_latency_control",
    "SPV_INTEL_fpga_loop_controls",
    "SPV_INTEL_fpga_reg",
    "SPV_INTEL_function_pointers",
    "SPV_INTEL_global_variable_decorations",
    "SPV_INTEL_global_variable_host_access",
    "SPV_INTEL_kernel_attributes",
    "SPV_INTEL_long_composites",
    "SPV_INTEL_long_constant_composite",
    "SPV_INTEL_loop_fuse",
    "SPV_INTEL_maximum_registers",
    "SPV_INTEL_memory_access_aliasing",
    "SPV_INTEL_optnone",
    "SPV_INTEL_runtime_aligned",
    "SPV_INTEL_subgroups",
    "SPV_INTEL_unstructured_loop_controls",
    "SPV_INTEL_usm_storage_classes",
    "SPV_INTEL_vector_compute",
    "SPV_KHR_bit_instructions",
    "SPV_KHR_expect_assume",
    "SPV_KHR_float_controls",
    "SPV_KHR_integer_dot_product",
    "SPV_KHR_linkonce_odr",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_subgroup_rotate",
    "SPV_KHR_uniform_group_instructions",
});

bool declares(const Instruction& instruction, std::span<const spv::Capability> any_of) {
  return instruction.op == OpCapability &&
         std::ranges::count(any_of, static_cast<spv::Capability>(instruction[0])) != 0;
}

void check_memory_model(const Instruction& instruction) {
  if (static_cast<spv::AddressingModel>(instruction[0]) != spv::AddressingModel::Physical64) {
    throw UnsupportedError(
        fmt::format("SPIR-V addressing model {} is not supported: compile for Physical64 (spir64)",
                    enumerant(instruction, 0)));
  }
  if (static_cast<spv::MemoryModel>(instruction[1]) != spv::MemoryModel::OpenCL) {
    unsupported("SPIR-V memory model {}", enumerant(instruction, 1));
  }
}

}  // namespace

bool is_for_subgroups(const Instruction& capability) {
  return declares(capability,
                  std::array{GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic,
                             GroupNonUniformBallot, GroupNonUniformShuffle, GroupNonUniformShuffleRelative,
                             GroupNonUniformClustered, GroupNonUniformQuad, GroupNonUniformRotateKHR});
}

bool is_hint(const Instruction& capability) { return declares(capability, kHints); }

bool is_beyond_the_validator(const Module& module) {
  return std::ranges::any_of(module.declarations,
                             [](const Instruction& each) { return declares(each, kBeyondTheValidator); });
}

void check_support(const Module& module) {
  for (const Instruction& instruction : module.declarations) {
    switch (instruction.op) {
      case OpCapability:
        if (!declares(instruction, kCapabilities) && !is_for_subgroups(instruction) &&
            !is_hint(instruction) && !declares(instruction, kBeyondTheValidator)) {
          unsupported("SPIR-V capability {}", enumerant(instruction, 0));
        }
        break;
      case OpExtension:
        if (std::ranges::count(kExtensions, instruction.string(0)) == 0) {
          unsupported("SPIR-V extension {}", instruction.string(0));
        }
        break;
      case OpExtInstImport:
        if (instruction.string(0) != "OpenCL.std") {
          unsupported("SPIR-V extended instruction set {}", instruction.string(0));
        }
        break;
      case OpMemoryModel: check_memory_model(instruction); break;
      case OpEntryPoint:
        if (static_cast<spv::ExecutionModel>(instruction[0]) != spv::ExecutionModel::Kernel) {
          unsupported("SPIR-V execution model {}", enumerant(instruction, 0));
        }
        break;
      default: break;
    }
  }
}

}  // namespace lockstep::frontend::spirv
