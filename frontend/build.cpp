#include "frontend/build.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "frontend/debug_info.hpp"
#include "frontend/glsl/tools.hpp"
#include "frontend/library/library.hpp"
#include "frontend/spirv/indirect_calls.hpp"
#include "frontend/spirv/limits.hpp"
#include "frontend/spirv/shader/layouts.hpp"
#include "frontend/spirv/tools.hpp"
#include "frontend/spirv/translate.hpp"
#include "frontend/spirv/validate.hpp"
#include "frontend/text.hpp"
#include "isa/verify.hpp"

namespace lockstep::frontend {
namespace {

using enum spv::Op;

uint32_t first_word(std::string_view bytes) {
  uint32_t word = 0;
  bytes.copy(reinterpret_cast<char*>(&word), sizeof word);
  return word;
}

spirv::Translation load(const SpirvWords& words, DebugInfo* debug_info = nullptr) {
  const spirv::Module module(words);
  if (module.is_shader) {
    check_shader(module);
    check_layouts(module);
    // SPIRV-Cross can work out only some kinds of length.
    return translate(module, debug_info, glsl::tools().reflect(with_plain_lengths(module, words)));
  }
  check_support(module);
  validate(module);
  return translate(module, debug_info);
}

struct SpecConstant {
  uint32_t spec_id;
  size_t size;
  size_t first_word;  ///< Of its instruction.
  bool is_bool;
  bool is_signed;
};

std::vector<SpecConstant> find_spec_constants(const SpirvWords& words) {
  const spirv::Module module(words);
  std::vector<SpecConstant> constants;
  for (const spirv::Instruction& instruction : module.declarations) {
    const bool is_bool = instruction.op == OpSpecConstantTrue || instruction.op == OpSpecConstantFalse;
    if (!is_bool && instruction.op != OpSpecConstant) continue;
    const auto spec_id = module.decoration_value(instruction.result, spv::Decoration::SpecId);
    if (!spec_id) continue;
    const spirv::Instruction& type = module.definition(instruction.type);
    const size_t size = is_bool ? 1 : (size_t{type[0]} + 7) / 8;
    if (!is_bool && (size == 0 || size > instruction.operands.size_bytes()))
      spirv::invalid("constant %{} does not fit its type", instruction.result);
    const bool is_signed = type.op == OpTypeInt && type[1] != 0;
    constants.push_back(
        {*spec_id, size, static_cast<size_t>(instruction.words.data() - words.data()), is_bool, is_signed});
  }
  return constants;
}

}  // namespace

bool is_spirv_binary(std::string_view bytes) {
  return first_word(bytes) == spv::MagicNumber || __builtin_bswap32(first_word(bytes)) == spv::MagicNumber;
}

SpirvWords read_spirv(std::string_view bytes) {
  spirv::kInputSize.check(bytes.size());
  if (!is_spirv_binary(bytes)) {
    const std::string text = plain_text(bytes);
    if (text.empty()) spirv::invalid("the module is empty");
    if (text.find('\0') != std::string::npos) {
      spirv::invalid("it is not text, and does not start with the magic number of a binary");
    }
    return spirv::assemble(text);
  }
  if (bytes.size() % sizeof(uint32_t) != 0) spirv::invalid("the module is truncated: it ends within a word");
  SpirvWords words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words[0] != spv::MagicNumber) {
    for (uint32_t& word : words) word = __builtin_bswap32(word);
  }
  return words;
}

std::string disassemble(const SpirvWords& module) {
  return spirv::disassemble(spirv::without_debug_info(module));
}

void refuse_shader(const SpirvWords& module) {
  if (spirv::declares_shader_model(module))
    throw UnsupportedError(
        "a shader is not supported in OpenCL, which takes the capability Kernel, not Shader");
}

void check_spirv(const SpirvWords& module) {
  refuse_shader(module);
  load(module);
}

std::vector<uint32_t> declared_capabilities(const SpirvWords& module) {
  const spirv::Module parsed(module);
  std::vector<uint32_t> capabilities;
  for (const spirv::Instruction& instruction : parsed.declarations) {
    if (instruction.op == OpCapability) capabilities.push_back(instruction[0]);
  }
  return capabilities;
}

std::map<uint32_t, size_t> specialization_sizes(const SpirvWords& module) {
  std::map<uint32_t, size_t> sizes;
  for (const SpecConstant& constant : find_spec_constants(module)) sizes[constant.spec_id] = constant.size;
  return sizes;
}

SpirvWords specialize(SpirvWords module, const Specializations& values) {
  if (values.empty()) return module;
  for (const SpecConstant& constant : find_spec_constants(module)) {
    if (!values.contains(constant.spec_id)) continue;
    const std::vector<uint8_t>& bytes = values.at(constant.spec_id);
    if (bytes.size() != constant.size) {
      throw InputError(fmt::format("specialisation constant {} takes {} bytes, not {}", constant.spec_id,
                                   constant.size, bytes.size()));
    }
    uint32_t* words = &module[constant.first_word];
    if (constant.is_bool) {
      const spv::Op op = bytes[0] != 0 ? OpSpecConstantTrue : OpSpecConstantFalse;
      words[0] = (words[0] & ~spv::OpCodeMask) | static_cast<uint32_t>(op);
    } else {
      uint32_t* literal = words + 3;  // After the opcode, the type and the result.
      // A narrow number fills the rest of its word with its sign.
      *literal = constant.is_signed && static_cast<int8_t>(bytes.back()) < 0 ? ~0U : 0;
      std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(literal));
    }
  }
  return module;
}

static Program build(std::span<const SpirvWords> modules, const Specializations& values,
                     DebugInfo* debug_info) {
  Program program;
  std::vector<isa::Object> objects;
  std::vector<isa::Symbol> entries;
  std::vector<isa::Function> indirect_targets;
  std::set<std::string> names;
  for (const SpirvWords& module : modules) {
    spirv::Translation translation = load(specialize(module, values), debug_info);
    for (Kernel& kernel : translation.kernels) {
      if (!names.insert(kernel.name).second) {
        throw InputError(fmt::format("kernel '{}' is defined more than once", kernel.name));
      }
      entries.push_back({objects.size(), std::exchange(kernel.function, entries.size())});
      program.kernels.push_back(std::move(kernel));
    }
    objects.push_back(std::move(translation.object));
    std::ranges::move(translation.indirect_targets, std::back_inserter(indirect_targets));
  }
  objects.push_back(spirv::make_dispatchers(objects, indirect_targets));
  program.module = isa::link(std::move(objects), entries, find_in_library);
  isa::verify(program.module, isa::Form::Portable);
  return program;
}

Program build_program(std::span<const SpirvWords> modules, const Specializations& values) {
  return build(modules, values, nullptr);
}

Program build_annotated_program(std::span<const SpirvWords> modules, DebugInfo& debug_info) {
  return build(modules, {}, &debug_info);
}

}  // namespace lockstep::frontend
