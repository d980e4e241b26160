#include <catch2/catch.hpp>

#include "tests/opencl_c/programs.hpp"

namespace lockstep::frontend {
namespace {

using Catch::Contains;
using Ints = std::vector<int>;

int value_of(const std::string& expression, const std::string& options, const std::string& preamble = "") {
  return run(request_for(preamble + "\nkernel void k(global int* p) { *p = " + expression + "; }", options),
             {0})
      .data[0];
}

TEST_CASE("the log has errors and warnings with their place") {
  const CompileResult failed =
      compile_opencl_c({.source = "\nint f() { return x; }", .file_name = "my file.cl"});
  CHECK(failed.status == CompileStatus::CompileError);
  CHECK_THAT(failed.log, Contains("my file.cl:2:18: error: use of undeclared identifier 'x'"));

  CHECK_THAT(compile_opencl_c({.source = "#warning careful"}).log, Contains("warning: careful"));
  CHECK(compile_opencl_c({.source = "#warning careful", .options = "-w"}).log.empty());
  CHECK(compile_opencl_c({.source = "#warning careful", .options = "-Werror"}).status ==
        CompileStatus::CompileError);
}

TEST_CASE("a kernel may take a struct that holds a pointer from OpenCL C 2.0") {
  const std::string source = "typedef struct { global int* p; } L; kernel void k(L l) {}";
  CHECK(compile_opencl_c({.source = source}).status == CompileStatus::CompileError);
  CHECK(compile_opencl_c({.source = source, .options = "-cl-std=CL3.0"}).log.empty());
}

TEST_CASE("every standard option is accepted") {
  CHECK(
      value_of("__FAST_RELAXED_MATH__ + sizeof 1.0",
               "-cl-single-precision-constant -cl-denorms-are-zero -cl-fp32-correctly-rounded-divide-sqrt "
               "-cl-opt-disable -cl-strict-aliasing -cl-uniform-work-group-size -cl-no-subgroup-ifp "
               "-cl-mad-enable "
               "-cl-no-signed-zeros -cl-unsafe-math-optimizations -cl-finite-math-only -cl-fast-relaxed-math "
               "-w -Werror -cl-kernel-arg-info -g") == 5);
  CHECK(value_of("__OPENCL_C_VERSION__", "") == 120);
  CHECK(value_of("__OPENCL_C_VERSION__", "-cl-std=CL1.1") == 110);
  CHECK(value_of("__OPENCL_C_VERSION__", "-cl-std=CL2.0") == 200);
  CHECK(value_of("__OPENCL_C_VERSION__", "-cl-std=CL3.0") == 300);
}

TEST_CASE("relaxed maths takes its short cuts in float, and only when asked") {
  const std::string option = GENERATE("-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations");
  const std::string is_native =
      "all(sin((float2)1e6f) == native_sin(1e6f)) + (cos(1e6f) == native_cos(1e6f))";
  CHECK(value_of(is_native, "") == 0);
  CHECK(value_of(is_native, option) == 2);
  const std::string quotient = "(*p + 41.0f) / 41";
  CHECK(value_of(quotient, "") == 1);
  CHECK(value_of("1e6f * " + quotient, option) == Approx(1e6).margin(1));
  CHECK(value_of("(*p + 49.0) / 49", option) == 1);
  CHECK(value_of("sin(2)", option, "__attribute__((overloadable)) float sin(int x) { return x; }") == 2);
}

TEST_CASE("options are split as a user would expect") {
  CHECK(value_of("A + B + C", " -DA\t-D B=20\n-D\"C=100 + 200\" ") == 321);
  CHECK(value_of("F(2) + C", "-D'F(x)=x * 3' -DC='a'") == 6 + 'a');
  CHECK(value_of("sizeof S", R"(-DS=\"abc\")") == 4);
}

TEST_CASE("any other option is refused by name") {
  const char* option =
      GENERATE("-Xclang", "-load", "-fplugin=x.so", "-o", "-MF", "@file", "-cl-std=CL2.5", "-D", "word");
  const CompileResult result = compile_opencl_c({.options = option});
  CHECK(result.status == CompileStatus::BadOptions);
  CHECK_THAT(result.log, Contains(option));
  CHECK(compile_opencl_c({.options = "-I \"a b"}).status == CompileStatus::BadOptions);
}

TEST_CASE("includes are found from the directory that is current at the time") {
  for (const int number : {1, 2}) {
    const ScratchDirectory directory;
    directory.write("my headers/n.h", "#define N " + std::to_string(number));
    directory.write("program.cl", "#define M 10");
    CHECK(value_of("N + M", "-I \"my headers\"", "#include <n.h>\n#include \"program.cl\"") == number + 10);
    CHECK(compile_opencl_c({.source = "#include \"n.h\"", .file_name = "my headers/k.cl"}).log.empty());
  }
}

TEST_CASE("headers in memory come before those on disk") {
  const ScratchDirectory directory;
  directory.write("a.h", "#error on disk");
  CompileRequest request = request_for("#include \"a.h\"\nkernel void k(global int* p) { *p = B; }");
  request.headers = {{"a.h", "#include <deep/b.h>"}, {"deep/b.h", "#define B 7"}};
  CHECK(run(request, {0}).data[0] == 7);
}

TEST_CASE("sources compile cleanly however they were saved") {
  using namespace std::string_literals;
  const std::string source =
      "\xEF\xBB\xBF#define A 1 + \\\r\n 2 // caf\xE9\r\n\xEF\xBB\xBF"
      "kernel void k(global int* p) { *p = A + sizeof \"\xE9\"; }\r\n\0"s;
  CHECK(run(request_for(source, "-Werror"), {0}).data[0] == 5);
}

TEST_CASE("a program sees just the extensions and features that were asked for") {
  const auto defines = [](const std::string& macro, const char* options,
                          std::vector<std::string> extensions) {
    const std::string source = "#ifndef " + macro + "\n#error\n#endif";
    return compile_opencl_c({.source = source, .options = options, .extensions = std::move(extensions)})
        .log.empty();
  };
  for (const char* options : {"", "-cl-std=CL2.0", "-cl-std=CL3.0"}) {
    CAPTURE(options);
    for (const char* name :
         {"cl_khr_fp16", "cl_khr_subgroups", "cl_khr_subgroup_ballot", "cl_intel_subgroups_char"}) {
      CHECK(defines(name, options, {name}));
      CHECK_FALSE(defines(name, options, {}));
    }
    for (const char* name :
         {"__IMAGE_SUPPORT__", "__opencl_c_images", "__opencl_c_device_enqueue", "cl_khr_fp64"}) {
      CHECK_FALSE(defines(name, options, {}));
    }
    CHECK(defines("__ENDIAN_LITTLE__", options, {}));
  }
  CHECK(defines("__opencl_c_generic_address_space", "-cl-std=CL3.0", {"__opencl_c_generic_address_space"}));
  CHECK_FALSE(defines("__opencl_c_generic_address_space", "", {"__opencl_c_generic_address_space"}));
  CHECK(value_of("__OPENCL_VERSION__", "") == 300);
}

TEST_CASE("subgroup functions work in the default language, with or without their pragmas") {
  const char* source = R"(
      #pragma OPENCL EXTENSION cl_khr_subgroups : enable
      #pragma OPENCL EXTENSION cl_khr_subgroup_ballot : enable
      kernel void k(global int* p) {
        const uchar id = get_sub_group_local_id();
        p[id] = sub_group_ballot(1).x + intel_sub_group_shuffle_xor((char2)id, 1).y + intel_sub_group_reduce_max(id);
      })";
  CHECK(run(request_for(source, "-Werror"), Ints(2), 2).data == Ints{5, 4});
  CHECK_THAT(compile_opencl_c({.source = source}).log, Contains("extension 'cl_khr_subgroup_ballot'"));
}

}  // namespace
}  // namespace lockstep::frontend
