#include "emulator/api/testing/snippet_source.hpp"

#include <fmt/core.h>

#include <array>

namespace lockstep::detail {
namespace {

constexpr const char* kOpenClProlog = R"(
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#pragma clang diagnostic error "-Wreturn-type"
)";

constexpr const char* kGlslProlog = R"(#version 460
#extension GL_KHR_shader_subgroup_basic : enable
#extension GL_KHR_shader_subgroup_vote : enable
#extension GL_KHR_shader_subgroup_ballot : enable
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_KHR_shader_subgroup_shuffle : enable
#extension GL_KHR_shader_subgroup_shuffle_relative : enable
#extension GL_KHR_shader_subgroup_clustered : enable
#extension GL_KHR_shader_subgroup_quad : enable
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#extension GL_EXT_shader_subgroup_extended_types_int8 : enable
#extension GL_EXT_shader_subgroup_extended_types_int16 : enable
#extension GL_EXT_shader_subgroup_extended_types_int64 : enable
#extension GL_EXT_shader_subgroup_extended_types_float16 : enable
layout(local_size_x_id = 9999) in;
)";

std::string as_body(const std::string& snippet) {
  // On a line of its own, the semicolon is safe from a comment.
  return snippet.find(';') == std::string::npos ? fmt::format("return\n#line 1\n{}\n;", snippet) : snippet;
}

/// The preamble, then a function for each snippet. `result` is all that stands before a function's name.
std::string functions(const SnippetSource& source, const std::string& result, const std::string& parameters) {
  std::string text = "#line 1 \"preamble\"\n" + source.preamble;
  for (size_t index = 0; index < source.snippets.size(); ++index) {
    const std::string file = source.snippets.size() == 1 ? "snippet" : fmt::format("snippet {}", index);
    text += fmt::format("#line 1 \"inputs\"\n{} lockstep_snippet_{}({}) {{\n#line 1 \"{}\"\n{}\n}}\n", result,
                        index, parameters, file, as_body(source.snippets[index]));
  }
  return text + "#line 1 \"inputs\"\n";
}

std::string calls(const SnippetSource& source, std::string_view lane_count, const std::string& arguments) {
  std::string text = source.is_masked ? "if (lockstep_mask[lane] != 0) {\n" : "{\n";
  for (size_t index = 0; index < source.snippets.size(); ++index)
    text += fmt::format("lockstep_out[{0} * {1} + lane] = lockstep_snippet_{0}({2});\n", index, lane_count,
                        arguments);
  return text + "}\n";
}

const char* qualifiers(const Argument& memory) {
  if (memory.kind == Argument::Kind::Local) return "local";
  return memory.kind == Argument::Kind::ConstView ? "global const" : "global";
}

std::string glsl_name(const Type& type) {
  constexpr std::array kKinds = {"int", "uint", "float"};
  const std::string_view kind = kKinds.at(static_cast<size_t>(type.kind));
  const size_t bits = 8 * type.component_size();
  return type.components == 1 ? fmt::format("{}{}_t", kind, bits)
                              : fmt::format("{}{}vec{}", kind[0], bits, type.components);
}

}  // namespace

std::string as_opencl_c(const SnippetSource& source) {
  const std::string result = name_of(source.result);
  std::string parameters = "uint lane";
  std::string arguments = "lane";
  std::string buffers = fmt::format("global {}* lockstep_out, global const uchar* lockstep_mask", result);
  for (const Argument& input : source.inputs) {
    parameters += fmt::format(", {} {}", name_of(input.type), input.name);
    arguments += fmt::format(", {}[lane]", input.name);
    buffers += fmt::format(", global const {}* {}", name_of(input.type), input.name);
  }
  for (const Argument& memory : source.memories) {
    const std::string pointer =
        fmt::format(", {} {}* {}", qualifiers(memory), name_of(memory.type), memory.name);
    parameters += pointer;
    arguments += fmt::format(", {}", memory.name);
    buffers += pointer;
  }
  return fmt::format("{}{}kernel void {}({}) {{\nuint lane = get_local_id(0);\n{}}}\n", kOpenClProlog,
                     functions(source, "static " + result, parameters), kSnippetKernel, buffers,
                     calls(source, "get_local_size(0)", arguments));
}

std::string as_glsl(const SnippetSource& source) {
  std::string text = kGlslProlog;
  unsigned binding = 0;
  const auto add_buffer = [&](bool is_const, const Type& type, std::string_view name) {
    text += fmt::format("layout(binding = {0}) {1}buffer lockstep_block_{0} {{ {2} {3}[]; }};\n", binding++,
                        is_const ? "readonly " : "", glsl_name(type), name);
  };
  add_buffer(false, source.result, "lockstep_out");
  add_buffer(true, kTypeOf<uint8_t>, "lockstep_mask");
  std::string parameters = "uint lane";
  std::string arguments = "lane";
  for (const Argument& input : source.inputs) {
    add_buffer(true, input.type, fmt::format("lockstep_input_{}", input.name));
    parameters += fmt::format(", {} {}", glsl_name(input.type), input.name);
    arguments += fmt::format(", lockstep_input_{}[lane]", input.name);
  }
  for (const Argument& memory : source.memories) {
    if (memory.kind == Argument::Kind::Local) {
      text += fmt::format("shared {} {}[{}];\n", glsl_name(memory.type), memory.name, memory.count);
    } else {
      add_buffer(memory.kind == Argument::Kind::ConstView, memory.type, memory.name);
    }
  }
  return fmt::format("{}{}void main() {{\nuint lane = gl_LocalInvocationIndex;\n{}}}\n", text,
                     functions(source, glsl_name(source.result), parameters),
                     calls(source, "gl_WorkGroupSize.x", arguments));
}

}  // namespace lockstep::detail
