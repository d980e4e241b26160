#include <catch2/catch.hpp>
#include <random>

#include "frontend/spirv/translate.hpp"
#include "isa/text.hpp"
#include "tests/spirv/modules.hpp"

namespace lockstep::frontend {
namespace {

using Catch::Contains;

std::string bytes_of(const SpirvWords& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
}

/// The message with which the input is refused.
std::string refusal(const std::string& bytes) {
  try {
    build(read_spirv(bytes));
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string refusal(const ModuleText& module) { return refusal(module.text()); }

std::string replaced(std::string text, const std::string& part, const std::string& by) {
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + by.size())) {
    text.replace(at, part.size(), by);
  }
  return text;
}

const ModuleText kStoresOne = {.body = "OpStore %out %c1"};

TEST_CASE("text and binaries are read however they were saved") {
  const SpirvWords words = kStoresOne.words();
  SpirvWords swapped = words;
  for (uint32_t& word : swapped) word = __builtin_bswap32(word);
  CHECK(read_spirv(bytes_of(words)) == words);
  CHECK(read_spirv(bytes_of(swapped)) == words);
  CHECK(read_spirv("\xEF\xBB\xBF; caf\xC3\xA9\r\n" + replaced(kStoresOne.text(), "\n", "\r\n")) == words);
  CHECK(read_spirv("; caf\xE9\r" + replaced(kStoresOne.text(), "\n", "\r")) == words);
  CHECK(is_spirv_binary(bytes_of(swapped)));
  CHECK_FALSE(is_spirv_binary("\x03\x02"));
}

TEST_CASE("every version from 1.0 to 1.6 is accepted, and no other") {
  SpirvWords words = kStoresOne.words();
  for (uint32_t minor = 0; minor <= 7; ++minor) {
    words[1] = 0x10000 | minor << 8;
    CHECK(refusal(bytes_of(words)) == (minor <= 6 ? "accepted" : "SPIR-V version 1.7 is not supported"));
  }
}

TEST_CASE("a disassembly assembles to the same program") {
  const SpirvWords words =
      compile("kernel void k(global float* x) { for (int i = 0; i < 3; ++i) x[i] = sin(x[i]); }");
  CHECK(isa::print(build(read_spirv(disassemble(words))).module) == isa::print(build(words).module));
}

TEST_CASE("damaged input is refused with the cause") {
  const SpirvWords words = kStoresOne.words();
  const std::string bytes = bytes_of(words);
  const auto with_word = [&](size_t index, uint32_t value) {
    SpirvWords changed = words;
    changed[index] = value;
    return bytes_of(changed);
  };
  CHECK_THAT(refusal(""), Contains("empty"));
  CHECK_THAT(refusal(with_word(0, 42)), Contains("magic number"));
  CHECK_THAT(refusal(bytes.substr(0, 12)), Contains("ends within its header"));
  CHECK_THAT(refusal(bytes.substr(0, 24)), Contains("ends within an instruction"));
  CHECK_THAT(refusal(bytes.substr(0, bytes.size() - 1)), Contains("ends within a word"));
  CHECK_THAT(refusal(bytes.substr(0, bytes.size() - 4)), Contains("ends within a function"));
  CHECK_THAT(refusal(with_word(5, 0)), Contains("length of zero"));
  CHECK_THAT(refusal(with_word(3, 2)), Contains("bound"));
  CHECK_THAT(refusal(with_word(3, ~0U)), Contains("limit of 4194303 ids"));
  CHECK_THAT(refusal("kernel void k() {}"), Contains("line 1, column 1"));
  CHECK_THAT(refusal("OpCapability Kernel\nOpFrobnicate"), Contains("line 2") && Contains("OpFrobnicate"));

  // With that capability, a module may rightly end before its entry points.
  const std::string whole = bytes_of(read_spirv(replaced(kStoresOne.text(), "OpCapability Linkage", "")));
  for (size_t size = 0; size < whole.size(); ++size) CHECK(refusal(whole.substr(0, size)) != "accepted");
}

TEST_CASE("an invalid module is refused with the cause") {
  const auto [module, cause] = GENERATE(table<ModuleText, std::string>({
      {{.body = "OpStore %out %nowhere"}, "not been defined"},
      {{.body = "%x = OpFAdd %int %c1 %c2"}, "FAdd"},
      {{.body = "%x = OpIAdd %long %c1 %c2"}, "bit width"},
      {{.body = "%x = OpLoad %float %out"}, "OpLoad"},
      {{.body = "%x = OpIAdd %int %y %c1 \n %y = OpIAdd %int %c1 %c1"}, "not been defined"},
      {{.body = "%next = OpLabel"}, "has no terminator"},
      {{.body = "OpBranch %c1 \n %next = OpLabel"}, "is not a block"},
      {{.body = "OpReturn \n OpStore %out %c1"}, "outside any block"},
      {{.body = "OpSwitch %out %next \n %next = OpLabel"}, "selector"},
      {{.body = "%x = OpSelect %float %yes %c1 %c2"}, "not defined"},
      {{.declarations = "%double = OpTypeFloat 64"}, "Float64"},
      {{.declarations = "%v = OpTypeVector %int 5"}, "components"},
      {{.declarations =
            "%v = OpTypeVector %int 2 \n %x = OpSpecConstant %int 1 \n %y = OpConstantComposite %v %x",
        .body = "%z = OpCompositeExtract %int %y 0"},
       "does not have the type"},
      {{.declarations = "%g = OpVariable %ints CrossWorkgroup %g"}, "does not have the type"},
      {{.decorations = "OpEntryPoint Kernel %c1 \"other\""}, "is not one"},
      {{.decorations = "OpEntryPoint Kernel %k \"k\""}, "kernel 'k' is defined more than once"},
      {{.decorations = "OpExecutionMode %k LocalSize 4 0 1"}, "work-group size"},
      {{.decorations = "OpDecorate %g Alignment 3", .declarations = "%g = OpVariable %ints CrossWorkgroup"},
       "power of two"},
      {{.functions = "%c4 = OpConstant %int 4"}, "between functions"},
      {{.body = "%x = OpFunctionCall %void %k %out"}, "recursive"},
  }));
  CAPTURE(module.text());
  CHECK_THAT(refusal(module), Contains(cause));
}

TEST_CASE("what is not supported is named") {
  const auto [module, name] = GENERATE(table<ModuleText, std::string>({
      {{.capabilities = "OpCapability Shader"}, "capability Shader"},
      {{.capabilities = "OpCapability ImageMipmap"}, "capability ImageMipmap"},
      {{.capabilities = "OpCapability PipeStorage"}, "capability PipeStorage"},
      {{.capabilities = "OpCapability DeviceEnqueue"}, "capability DeviceEnqueue"},
      {{.capabilities = "OpCapability AsmINTEL"}, "capability AsmINTEL"},
      {{.capabilities = "OpCapability ArbitraryPrecisionIntegersINTEL",
        .declarations = "%wide = OpTypeInt 65 0"},
       "65 bits"},
      {{.capabilities = "OpCapability !31000"}, "capability 31000"},
      {{.capabilities = "OpExtension \"SPV_ACME_teleport\""}, "extension SPV_ACME_teleport"},
      {{.capabilities = "%glsl = OpExtInstImport \"GLSL.std.450\""}, "GLSL.std.450"},
      {{.decorations = "OpEntryPoint GLCompute %k \"main\""}, "execution model GLCompute"},
      {{.decorations = "OpExecutionMode %k Initializer"}, "Initializer"},
      {{.capabilities = "OpCapability ImageBasic",
        .declarations = "%image = OpTypeImage %void 2D 0 0 1 0 Unknown ReadOnly"},
       "multisampled"},
      {{.body = "%x = OpAtomicIIncrement %int %out %c1 %c0 \n OpControlBarrier %c1 %c1 %c0"},
       "execution scope"},
  }));
  CHECK_THAT(refusal(module), Contains(name) && Contains("not supported"));
}

TEST_CASE("32-bit addressing is refused by name") {
  CHECK_THAT(refusal(replaced(kStoresOne.text(), "Physical64", "Physical32")), Contains("Physical32"));
}

TEST_CASE("a module past a limit is refused before it is expanded") {
  const auto nested_arrays = [](unsigned depth, const std::string& length) {
    std::string text = "%t0 = OpTypeStruct %int\n";
    for (unsigned level = 1; level <= depth; ++level) {
      text += fmt::format("%t{} = OpTypeArray %t{} {}\n", level, level - 1, length);
    }
    return text;
  };
  CHECK_THAT(refusal(ModuleText{.declarations = nested_arrays(300, "%c1")}),
             Contains("levels of nested types"));
  CHECK_THAT(refusal(ModuleText{.declarations = nested_arrays(70, "%c2")}), Contains("bytes in a type"));
  CHECK_THAT(refusal(ModuleText{.declarations = nested_arrays(30, "%c2"), .body = "%x = OpUndef %t30"}),
             Contains("scalars in a value"));
  CHECK_THAT(refusal(ModuleText{.declarations = nested_arrays(30, "%c2") + "%p = OpTypePointer Function %t30",
                                .body = "%x = OpVariable %p Function"}),
             Contains("bytes in a variable"));
}

TEST_CASE("an initialiser counts against its limit even if its elements overlap") {
  ModuleText module{.declarations = "%t0 = OpTypeStruct %int \n %v0 = OpConstantComposite %t0 %c1 \n"};
  for (unsigned level = 1; level <= 40; ++level) {
    module.decorations += fmt::format("OpDecorate %t{} ArrayStride 0 \n", level);
    module.declarations +=
        fmt::format("%t{0} = OpTypeArray %t{1} %c2 \n %v{0} = OpConstantComposite %t{0} %v{1} %v{1} \n",
                    level, level - 1);
  }
  module.declarations += "%p = OpTypePointer CrossWorkgroup %t40 \n %g = OpVariable %p CrossWorkgroup %v40";
  CHECK_THAT(refusal(module), Contains("bytes of initialised variables"));
}

TEST_CASE("calls may nest 1,024 deep, whichever function is defined first") {
  const bool callees_come_first = GENERATE(false, true);
  const auto chain = [&](unsigned depth) {
    ModuleText module{.declarations = "%action = OpTypeFunction %void",
                      .body = "%x = OpFunctionCall %void %f1"};
    for (unsigned level = 1; level <= depth; ++level) {
      const std::string call =
          level < depth ? fmt::format("%x{} = OpFunctionCall %void %f{}", level, level + 1) : "";
      module.functions.insert(callees_come_first ? 0 : module.functions.size(),
                              fmt::format("%f{0} = OpFunction %void None %action \n %b{0} = OpLabel \n {1} "
                                          "\n OpReturn \n OpFunctionEnd \n",
                                          level, call));
    }
    return module;
  };
  CHECK(refusal(chain(1024)) == "accepted");
  CHECK_THAT(refusal(chain(1025)), Contains("limit of 1024 levels of calls"));
}

TEST_CASE("a specialisation constant of an odd width takes whole bytes") {
  const ModuleText module{.capabilities = "OpCapability ArbitraryPrecisionIntegersINTEL",
                          .decorations = "OpDecorate %n SpecId 1",
                          .declarations = "%nibble = OpTypeInt 4 1 \n %n = OpSpecConstant %nibble 3"};
  CHECK(specialization_sizes(module.words()).at(1) == 1);
}

TEST_CASE("the loader is safe on damaged modules without the validator") {
  const SpirvWords original = compile(R"(
    typedef struct { char tag; global int* next; float3 v; } Node;
    constant int table[] = {1, 2, 3};
    constant int* global second = &table[1];
    Node make(global int* p) { Node n = {1, p, 2.0f}; return n; }
    kernel void k(global int* p, half2 h, local float* l) {
      Node n = make(p);
      for (int i = 0; i < p[0] && i < 9; ++i) {
        switch (p[i]) { case 1: n.v.y += h.x; case 2: continue; default: atomic_inc(p + *second); }
        p[i] = sub_group_ballot(i > 1).x + work_group_reduce_add(i) + convert_short_sat_rte(length(n.v));
      }
      vstore2(as_float2(vload_half2(1, (local half*)l)), get_local_id(0), l);
      printf("%d", *n.next);
    })");
  const SpirvWords code = spirv::without_debug_info(original);
  std::mt19937 random(Catch::rngSeed());
  unsigned refused = 0;
  for (unsigned round = 0; round < 3000; ++round) {
    SpirvWords words = code;
    uint32_t& word = words[spirv::kHeaderWords + random() % (words.size() - spirv::kHeaderWords)];
    // An id or a small literal, another opcode of the same length, or any bit.
    word = round % 3 == 0   ? random() % words[3]
           : round % 3 == 1 ? (word & ~0xFFFFU) | random() % 400
                            : word ^ 1U << random() % 32;
    try {
      spirv::translate(spirv::Module(words));
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > 1000);
}

}  // namespace
}  // namespace lockstep::frontend
