"""Compute shaders through run, sweep, compile and info. tests/shaders checks what they compute."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import BUILD, ENGINES, EXAMPLES, ROOT, host, lockstep, refusal

CASES = ROOT / "tests" / "shaders" / "cases"

SCALE = """#version 450
layout(local_size_x = 4) in;
layout(constant_id = 3) const int BIAS = 0;
layout(binding = 0) readonly buffer Input { float x[]; };
layout(set = 1, binding = 2) buffer Output { float y[]; } result;
layout(binding = 1) uniform Parameters { uint n; vec3 factors; } parameters;
layout(push_constant) uniform Constants { float shift; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < parameters.n) result.y[i] = x[i] * parameters.factors.z + shift + BIAS;
}
"""
BY_MEMBER = ["x=iota:4", "y=zeros:4", "n=3", "factors=0,0,2", "shift=10"]


def shader(source, *values, groups=1, file="shader.comp"):
    """Writes the source, and returns the words that launch it."""
    Path(file).write_text(source)
    return [file, "--groups", str(groups), *(f"--arg={value}" for value in values)]


def with_body(declarations, statements):
    return f"#version 450\nlayout(local_size_x = 4) in;\n{declarations}\nvoid main() {{\n{statements}\n}}\n"


def glslang(*arguments):
    subprocess.run(["glslangValidator", "-V", *arguments], check=True, capture_output=True)


@pytest.mark.parametrize("values", [
    BY_MEMBER,
    ["0.0=iota:4", "1.2=zeros:4", "0.1=3,0,0,2", "push=10"],
    ["Input=iota:4", "result=zeros:4", "parameters.n=3", "Parameters.factors=2", "shift=4", "BIAS=6"],
    ["iota:4", "3,0,0,2", "zeros:4", "11", "constant.3=-1"],
    ["0.0.x=iota:4", "result.y=zeros:4", "parameters=block.npy", "Constants=10"],
])
def test_arguments_go_by_name_slot_or_position(values):
    np.save("block.npy", np.array([(3, (0, 0, 0), (0, 0, 2))], "u4,3u4,3f4"))
    lockstep("run", *shader(SCALE, *values), "--expect", "y=10,12,14,0", "--expect", "1.2=10,12,14,0")


def test_writable_buffers_are_printed_and_saved():
    assert lockstep("run", *shader(SCALE, *BY_MEMBER)).stdout == "y: float[4]\n  [0]  10  12  14   0\n"
    lockstep("run", *shader(SCALE, "x=iota:4", "y=zeros:2x2", *BY_MEMBER[2:]), "--save", "result=y.npy")
    assert np.load("y.npy").tolist() == [[10, 12], [14, 0]]


def test_a_member_takes_its_numbers_and_a_block_its_memory():
    source = with_body("layout(binding = 0) buffer Points { vec3 points[]; };",
                       "if (gl_LocalInvocationIndex < 2) points[gl_LocalInvocationIndex] += 10;")
    lockstep("run", *shader(source, "points=1,2,3,4,5,6"), "--expect", "Points=11,12,13,0,14,15,16,0")
    lockstep("run", *shader(source, "Points=1,2,3,0,4,5,6,0"), "--expect", "points=11,12,13,14,15,16")
    for name in ["points", "Points"]:
        for columns in [3, 4]:
            np.save("p.npy", np.ones((2, columns), np.float32))
            lockstep("run", *shader(source, f"{name}=p.npy"), "--save", f"{name}=q.npy")
            assert np.load("q.npy").tolist() == [[11, 11, 11, 1][:columns]] * 2


@pytest.mark.parametrize("values, words", [
    (BY_MEMBER[1:], ["missing", "storage buffer 'Input' (0.0)", "float x[]"]),
    (BY_MEMBER[:4], ["missing", "push constant block 'Constants'"]),
    (BY_MEMBER[:3] + ["shift=1"], ["missing", "member 'factors' of uniform block 'parameters' (0.1)"]),
    (BY_MEMBER[:2] + ["0.1=zeros:6", "shift=1"], ["'parameters' (0.1) needs at least 28 bytes", "given 24"]),
    (BY_MEMBER + ["z=1"], ["no argument 'z'", "x (0.0)", "BIAS"]),
    (BY_MEMBER + ["0.0=iota:4"], ["'Input' (0.0) is given both whole and by its members"]),
    (BY_MEMBER + ["shift=1"], ["'shift'", "twice"]),
    (BY_MEMBER + ["BIAS=0.5"], ["specialisation constant 'BIAS'", "not of type int"]),
    (["x=double:iota:4"] + BY_MEMBER[1:], ["'x'", "float32", "float64"]),
    (BY_MEMBER[:3] + ["factors=1,2", "shift=1"], ["'factors'", "vec3", "12 bytes, not 8"]),
])
def test_a_bad_binding_is_refused_by_name(values, words):
    message = refusal("run", *shader(SCALE, *values))
    assert all(word in message for word in words), message


def test_a_shader_runs_in_whole_work_groups():
    words = shader(SCALE, *BY_MEMBER)
    lockstep("run", words[0], "--global", "8", *words[3:])
    assert "4x1x1, does not divide" in refusal("run", words[0], "--global", "6", *words[3:])
    assert "--groups" in refusal("run", words[0], *words[3:])


def test_constants_set_the_work_group_and_the_lengths_of_arrays():
    source = """#version 450
        layout(local_size_x_id = 0) in;
        layout(binding = 0) buffer Out { uint y[2 * gl_WorkGroupSize.x]; };
        void main() { y[2 * gl_LocalInvocationIndex] = y.length(); }"""
    lockstep("run", *shader(source, "y=zeros:4", "local_size_x=2"), "--expect", "y=4,0,4,0")
    lockstep("run", *shader(source, "y=zeros:4"), "--local", "2", "--expect", "y=4,0,4,0")
    assert "needs at least 24 bytes" in refusal("run", *shader(source, "0.0=zeros:4"), "--local", "3")


def test_outside_an_image_a_load_gives_zero_and_a_store_is_dropped():
    source = with_body("layout(binding = 0, r32i) uniform iimage1DArray rows;", """
        int i = int(gl_LocalInvocationIndex);
        imageStore(rows, ivec2(i, 0), imageLoad(rows, ivec2(0, i + 1)) + 10);""")
    lockstep("run", *shader(source, "rows=iota:2x3"), "--expect", "rows=13,10,10,3,4,5")


def test_an_unused_resource_needs_no_argument():
    source = with_body("""layout(binding = 0) buffer Idle { int idle[]; };
        layout(binding = 1) uniform Unread { int unread; };
        layout(binding = 2, r32f) uniform image2D picture;
        layout(binding = 3) buffer Out { uint y[]; };""", "y[gl_LocalInvocationIndex] = 1;")
    lockstep("run", *shader(source, "zeros:4"), "--expect", "y=fill:4:1")
    lockstep("run", *shader(source, "y=zeros:4", "idle=1,2", "unread=3"), "--expect", "idle=1,2")


def test_capital_extensions_and_carriage_returns():
    np.save("été 1.npy", np.int32([5]))
    Path("été 1.npy").rename("été 1.NPY")
    source = "#version 450\rlayout(binding = 0) buffer B { int y[]; };\rvoid main() { y[0] *= __LINE__; }\r"
    Path("LINE.COMP").write_bytes(source.encode())
    lockstep("compile", "LINE.COMP", "--emit", "spvasm", "-o", "LINE.SPVASM")
    for file in ["LINE.COMP", "LINE.SPVASM"]:
        lockstep("run", file, "--groups", "1", "--arg", "y=été 1.NPY", "--expect", "y=15")


def test_macros_includes_and_files_as_people_save_them():
    Path("my headers").mkdir()
    Path("my headers/far.glsl").write_text("\ufeffconst int FAR = 20; // é\r\n")
    Path("near.glsl").write_text("#include <far.glsl>\nint sum() { return FAR + GIVEN + FLAG; }\n")
    source = with_body('#include "near.glsl"\nlayout(binding = 0) buffer Out { int y; };',
                       "if (gl_LocalInvocationIndex == 0) y = sum();")
    words = shader("\ufeff" + source.replace("\n", "\r\n"), "y=0", file="à b.comp")
    lockstep("run", *words, "-D", "GIVEN=300", "-DFLAG", "-I", "my headers", "--expect", "y=321")
    assert "near.glsl:1: error:" in refusal("run", *words)
    assert "near.glsl:2: error: 'GIVEN' : undeclared identifier" in refusal("run", *words, "-I", "my headers")


@pytest.mark.parametrize("folder", ["é", "aé", "aaé", "aaaé", 'the "best" \\ ones'])
def test_a_fault_in_a_header_names_its_path_as_it_is(folder):
    Path(folder).mkdir()
    Path(folder, "été").write_bytes(b"// caf\xe9\rvoid spill() { y[9] = 1; } // \xe9")
    source = with_body('layout(binding = 0) buffer Out { int y[]; };\n#include "été"', "spill();")
    words = shader(source, "y=0", file=f"{folder}/à.comp")
    assert lockstep("run", *words, status=1).stderr.startswith(f"{folder}/été:2:")
    assert "à.comp" in lockstep("compile", words[0], "--emit", "spvasm").stdout


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("statement, report", [
    ("y[i + 1] = 1;", "write at byte 16 of argument 'y' (16 bytes)"),
    ("y[i] = tile[i + 1];", "read at byte 16 of local variable 'tile'"),
    ("y[i] = table[i + 1];", "read at byte 16 of argument 'table'"),
    ("y[i] = Words(address).words[i];", "read at byte 12"),
    ("imageAtomicAdd(counts, int(i), 1);", "atomic at byte 12 of argument 'counts'"),
])
def test_bounds_are_checked(engine, statement, report):
    source = with_body("""#extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Words { uint words[]; };
        layout(binding = 0) buffer Out { uint y[]; };
        layout(binding = 1) uniform Link { Words address; };
        layout(binding = 2, r32ui) uniform uimage1D counts;
        layout(push_constant) uniform Table { uint table[4]; };
        shared uint tile[4];""", f"uint i = gl_LocalInvocationIndex;\n{statement}")
    words = shader(source, "y=zeros:4", "address=zeros:3", "counts=zeros:3", "table=1,2,3,4")
    errors = lockstep("run", *words, "--engine", engine, status=1).stderr
    assert "shader.comp:12:" in errors and f"[bounds] out-of-bounds {report}" in errors


def test_other_stages_and_capabilities_are_refused_by_name():
    Path("shader.frag").write_text("#version 450\nvoid main() {}\n")
    glslang("shader.frag", "-o", "fragment.spv")
    assert "fragment shader" in refusal("info", "shader.frag")
    assert "'main' is a Fragment shader" in refusal("run", "fragment.spv", "--groups", "1")
    clock = with_body("#extension GL_EXT_shader_realtime_clock : require", "clockRealtime2x32EXT();")
    assert "capability ShaderClockKHR" in refusal("run", *shader(clock))
    sampling = with_body("layout(binding = 0) uniform sampler2D t;", "textureLod(t, vec2(0), 0);")
    assert "OpImageSampleExplicitLod" in refusal("run", *shader(sampling))


def test_a_compute_shader_may_share_its_module_with_other_stages():
    Path("both.spvasm").write_text("""OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %paint "paint" %color
        OpEntryPoint GLCompute %work "work"
        OpExecutionMode %paint OriginUpperLeft
        OpExecutionMode %work LocalSize 2 3 1
        %void = OpTypeVoid
        %action = OpTypeFunction %void
        %float = OpTypeFloat 32
        %output = OpTypePointer Output %float
        %color = OpVariable %output Output
        %paint = OpFunction %void None %action
        %1 = OpLabel
        OpKill
        OpFunctionEnd
        %work = OpFunction %void None %action
        %2 = OpLabel
        OpReturn
        OpFunctionEnd""")
    assert "Compute shader work\n  Work-group    2x3x1" in lockstep("info", "both.spvasm").stdout
    lockstep("run", "both.spvasm", "--groups", "1")


@pytest.mark.parametrize("version", ["1.0", "1.3", "1.4", "1.6"])
@pytest.mark.parametrize("debug, values", [
    ("-gVS", BY_MEMBER), ("-g0", ["0.0=iota:4", "1.2=zeros:4", "0.1=3,0,0,2", "push=10"])])
def test_modules_of_each_version_with_and_without_names(version, debug, values):
    words = shader(SCALE, *values)
    glslang(words[0], debug, "--target-env", f"spirv{version}", "-o", "scale.spv")
    lockstep("run", "scale.spv", *words[1:], "--expect", "1.2=10,12,14,0")


def test_old_storage_buffers_may_hold_halves():
    Path("h.comp").write_text(with_body("""#extension GL_EXT_shader_16bit_storage : require
        layout(binding = 0) buffer Data { float16_t h[]; };""",
                                        "uint i = gl_LocalInvocationIndex;"
                                        "h[i] = float16_t(float(h[i]) / 2);"))
    glslang("h.comp", "--target-env", "spirv1.0", "-o", "h.spv")
    lockstep("run", "h.spv", "--groups", "1", "--arg", "h=iota:4", "--expect", "h=0,0.5,1,1.5")


def test_hlsl():
    Path("sum.hlsl").write_text("""
        struct Item { float2x2 turn; float2 point_; };
        StructuredBuffer<Item> items : register(t0);
        RWByteAddressBuffer sums : register(u1);
        cbuffer Constants : register(b2) { float gain; };
        groupshared float last;
        [numthreads(2, 1, 1)] void main(uint i : SV_GroupIndex) {
          float y = WaveActiveSum(mul(items[i].turn, items[i].point_).y);
          if (WaveIsFirstLane()) last = y;
          GroupMemoryBarrierWithGroupSync();
          sums.Store(4 * i, asuint(gain * last + i));
        }""")
    glslang("-D", "-S", "comp", "-e", "main", "--target-env", "vulkan1.1", "sum.hlsl", "-o", "sum.spv")
    # HLSL's matrices are column-major, so the second rows are (1, 3) and (7, 9).
    lockstep("run", "sum.spv", "--groups", "1", "--arg", "items=iota:2", "--arg", "sums=float:zeros:2",
             "--arg", "gain=2", "--expect", "sums=float:376,377")


def test_maximal_reconvergence_is_accepted_in_every_form():
    source = with_body("""#extension GL_EXT_maximal_reconvergence : require
        layout(binding = 0) buffer Out { uint y[]; };""", "y[gl_LocalInvocationIndex] = 7;")
    words = shader(source.replace("main()", "main() [[maximally_reconverges]]"), "y=zeros:4")
    lockstep("run", *words, "--expect", "y=fill:4:7")
    text = lockstep("compile", "shader.comp", "--emit", "spvasm").stdout
    text = text.replace("SPV_KHR_subgroup_uniform_control_flow", "SPV_KHR_maximal_reconvergence")
    Path("m.spvasm").write_text(text.replace("SubgroupUniformControlFlowKHR", "MaximallyReconvergesKHR"))
    lockstep("compile", "m.spvasm", "--emit", "spirv")
    lockstep("run", "m.spv", *words[1:], "--expect", "y=fill:4:7")
    assert "%main MaximallyReconvergesKHR" in lockstep("compile", "m.spv", "--emit", "spvasm").stdout
    assert "void main()" in lockstep("compile", "m.spv", "--emit", "glsl").stdout


def test_info_lists_entry_points_and_arguments():
    Path("scale.comp").write_text(SCALE)
    assert lockstep("info", "scale.comp").stdout == """scale.comp: 1 entry point

Compute shader main
  Work-group    4x1x1
  0.0           readonly buffer Input
                  float x[] at byte 0, stride 4
  0.1           uniform Parameters parameters
                  uint n at byte 0
                  vec3 factors at byte 16
  1.2           buffer Output result
                  float y[] at byte 0, stride 4
  push          push_constant Constants
                  float shift at byte 0
  constant.3    int BIAS = 0
"""
    listing = lockstep("info", EXAMPLES / "vector_add.cl").stdout
    assert "Kernel vector_add" in listing and "2             global float* sum" in listing


@pytest.mark.parametrize("form, file", [("glsl", "again.comp"), ("spirv", "again.spv"), ("binary", "a.bin")])
def test_what_compile_writes_runs_again(form, file):
    words = shader(SCALE, *BY_MEMBER)
    lockstep("compile", "shader.comp", "--emit", form, "-o", file)
    lockstep("run", file, *words[1:], "--arg", "BIAS=1", "--expect", "y=11,13,15,0")


@pytest.mark.parametrize("name", ["subgroup_types", "wide_atomics", "device_addresses"])
def test_decompiled_glsl_names_its_extensions(name):
    lockstep("compile", CASES / f"{name}.comp", "--emit", "glsl", "-o", "again.comp")
    assert "Compute shader main" in lockstep("info", "again.comp").stdout


def test_a_kernel_cannot_be_decompiled():
    assert "only a shader" in refusal("compile", EXAMPLES / "vector_add.cl", "--emit", "glsl")


def test_a_shader_that_never_returns_compiles():
    Path("endless.comp").write_text(with_body("", "for (;;) {}"))
    assert "jump" in lockstep("compile", "endless.comp", "--emit", "isa").stdout


def test_a_sweep_catches_a_shader_that_assumes_32_lanes():
    launch = ["--groups", "2", "--arg", "values=iota:256", "--arg", "sums=zeros:2", "--sizes", "16,32,64"]
    report = lockstep("sweep", EXAMPLES / "group_sum.comp", "-D", "LANES=32", *launch, status=1).stdout
    assert "size 64 (1 launch): differs from 32" in report and "main.sums[0]" in report
    assert "Passed at 3 sizes" in lockstep("sweep", EXAMPLES / "group_sum.comp", *launch).stdout


def test_a_check_finds_a_missing_barrier_at_its_line():
    source = (EXAMPLES / "group_sum.comp").read_text()
    values = ["values=iota:128", "sums=0"]
    lockstep("run", *shader(source, *values), "--check")
    errors = lockstep("run", *shader(source.replace("barrier();", ""), *values), "--check", status=1).stderr
    assert re.match(r"shader\.comp:21:(0:)? error: \[race\] .*'partial'", errors)
    assert "shader.comp:17:" in errors


def test_the_debugger_stops_in_a_shader():
    Path("commands").write_text("break 17\nrun\nprint sum\nprint values[3]\nnext\nprint partial[0]\n")
    session = lockstep("debug", EXAMPLES / "group_sum.comp", "--groups", "1", "--subgroup-size", "8",
                       "--arg", "values=iota:128", "--arg", "sums=0", "--commands", "commands").stdout
    assert all(line in session for line in ["$1 = 28", "$2 = 3", "18\t  barrier();", "$3 = 28"]), session


@pytest.mark.parametrize("old, new, cause", [
    ("OpMemberName %Input 0", "OpMemberName %Input 2000000000", "member 2000000000"),
    ("OpReturn\n", "%again = OpFunctionCall %void %main\nOpReturn\n", "'main' is recursive"),
    ("LocalSize 4 1 1", "LocalSize 4 1 1\nOpExecutionMode %main Xfb", "execution mode Xfb"),
])
def test_a_malformed_module_is_refused(old, new, cause):
    Path("scale.comp").write_text(SCALE)
    text = lockstep("compile", "scale.comp", "--emit", "spvasm").stdout
    Path("bad.spvasm").write_text(text.replace(old, new))
    assert cause in refusal("info", "bad.spvasm")


def else_if_chain(length):
    chain = "".join(f"if (x == {case} && y[1] == 0) y[0] = {2 * case}; else " for case in range(length))
    return with_body("layout(binding = 0) buffer Out { int y[]; };",
                     f"if (gl_LocalInvocationIndex != 0) return; int x = y[0]; {chain} y[0] = -1;")


def test_a_long_chain_of_branches_runs():
    words = shader(else_if_chain(1000), "y=998,0")
    lockstep("run", *words, "--engine", "interpreter", "--expect", "y=1996,0")


def test_a_large_function_is_still_checked():
    Path("chain.comp").write_text(else_if_chain(200))
    text = lockstep("compile", "chain.comp", "--emit", "spvasm").stdout
    for old, new in [("OpIEqual", "OpFOrdEqual"), (r"OpBranchConditional %\w+", "OpBranchConditional %int_0"),
                     (r"OpPhi %bool %\w+", "OpPhi %bool %int_0"),
                     (r"OpSelectionMerge %\w+", "OpSelectionMerge %int")]:
        Path("bad.spvasm").write_text(re.sub(old, new, text))
        assert "invalid" in refusal("info", "bad.spvasm")


CALL_CHAIN = "void f0() {}" + "".join(f"void f{level + 1}() {{ f{level}(); }}" for level in range(1024))
PAST_LIMITS = {
    "sum": (with_body("int x;", "x = " + "x + " * 100_000 + "x;"), "too long or too deeply nested"),
    "brackets": (with_body("int x;", "x = " + "(" * 20_000), "too deeply nested"),
    "condition": (with_body("#if " + "(" * 1_000_000, ""), "too deeply nested"),
    "branches": (else_if_chain(1024), "1023 levels of nested branches"),
    "loops": (with_body("int x;", "while (x < 9) " * 257 + "++x;"), "nest more than 256 deep"),
    "calls": (with_body(CALL_CHAIN, "f1024();"), "1024 levels of calls"),
    "includes": (with_body('#include "twice.glsl"', ""), "200 levels of includes, at 'twice.glsl'"),
    "header": (with_body('#include "huge.glsl"', ""), "256 MiB, with its headers"),
    "table": (with_body("int t[] = {" + "1, " * 70_000 + "};", ""), "initialiser is too long"),
    "array": (with_body("int x;", "int a[1000000000]; a[x] = 1;"), "bytes in a variable"),
}


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_a_shader_past_a_limit_is_refused(name):
    source, cause = PAST_LIMITS[name]
    Path("twice.glsl").write_text('#include "twice.glsl"\n' * 2)
    with open("huge.glsl", "wb") as sparse:
        sparse.truncate(1 << 29)
    assert cause in refusal("run", *shader(source))


def test_the_opencl_driver_refuses_shaders_and_stays_apart_from_their_tools():
    lockstep("compile", CASES / "ids.comp", "--emit", "spirv")
    result = lockstep("exec", *host("kernel void k() {}", """
program.k(queue, (1,), None)
try:
    cl._cl._create_program_with_il(context, open("ids.spv", "rb").read())._build(b"")
except cl.Error as error:
    print("refused")
print("glsl" in open("/proc/self/maps").read())"""))
    assert result.stdout == "refused\nFalse\n"
    module = BUILD / "lib" / "lockstep" / "liblockstep-glsl.so"
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", module], text=True)
    assert symbols.split()[2:] == ["lockstep_glsl_tools"]
