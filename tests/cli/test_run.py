from pathlib import Path

import numpy as np
import pytest
from harness import ENGINES, EXAMPLES, copy_kernel, launch, lockstep, refusal

ADD = ["run", EXAMPLES / "vector_add.cl"]
SMALL_ADD = [*ADD, "--global=4", "--arg=a=1,2,3,4", "--arg=b=fill:4:0.5", "--arg=sum=zeros:4", "--arg=n=4"]


def printed(*arguments):
    """The values of the one buffer that a run prints."""
    rows = lockstep("run", *arguments).stdout.splitlines()[1:]
    return [value for row in rows for value in row.split()[1:]]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_million_floats_add_exactly(engine):
    a, b = np.random.default_rng(1).standard_normal((2, 1_000_000), np.float32)
    np.save("a.npy", a)
    np.save("b.npy", b)
    lockstep(*ADD, "--engine", engine, "--global", "1000000", "--arg", "a=a.npy", "--arg", "b=b.npy",
             "--arg", "sum=zeros:1000000", "--arg", "n=1000000", "--save", "sum=sum.npy")
    assert np.load("sum.npy").tobytes() == (a + b).tobytes()


def test_outputs_are_printed_by_default():
    assert lockstep(*SMALL_ADD).stdout == "sum: float[4]\n  [0]  1.5  2.5  3.5  4.5\n"


def test_a_long_buffer_is_shortened_unless_asked():
    words = launch(copy_kernel("int"), 5000, "iota:5000", "zeros:5000")
    assert "... 4936 more" in lockstep("run", *words).stdout
    assert printed(*words, "--full") == [str(i) for i in range(5000)]


def test_arguments_go_by_name_position_or_order():
    values = ["-a", "n=2", "-a", "[1, 2]", "-a", "1=10,20", "-a", "zeros:2"]
    assert printed(*values, *ADD[1:], "-g", "2") == ["11", "22"]


@pytest.mark.parametrize("element, text", [
    ("char", "-128"), ("ushort", "65535"), ("long", str(-2**63)), ("ulong", str(2**64 - 1)),
    ("half", "0.1"), ("float", "0.1"), ("float", "-inf"), ("float", "nan"), ("double", str(0.1 + 0.2))])
def test_scalars_arrive_exactly(element, text):
    source = f"""#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void put(global {element}* out, {element} x) {{ *out = x; }}"""
    assert printed(*launch(source, 1, "zeros:1", f"x={text}")) == [text]


def test_vectors_of_three_need_no_padding():
    source = "kernel void add(global int3* v, int3 d, int3 e) { v[get_global_id(0)] += d + e; }"
    assert printed(*launch(source, 2, "iota:2", "10,20,30", "0x64")) == "110 121 132 113 124 135".split()


def test_a_struct_is_given_by_its_members():
    source = """typedef struct { char c; float f; short s; } S;
        kernel void sum(global float* out, S s) { *out = s.c + s.f + s.s; }"""
    assert printed(*launch(source, 1, "zeros:1", "char:1,float:0.5,short:20")) == ["21.5"]


def test_local_memory_is_counted_in_elements():
    source = """kernel void reverse(global int* v, local int* tile, global int* unused) {
          tile[get_local_id(0)] = v[get_global_id(0)];
          barrier(CLK_LOCAL_MEM_FENCE);
          if (!unused) v[get_global_id(0)] = tile[3 - get_local_id(0)];
        }"""
    assert printed(*launch(source, 8, "iota:8", "local:4", "null"), "--local=4") == list("32107654")


def test_ranges_have_dimensions_and_an_offset():
    source = """kernel void ids(global int* out) {
          out[(get_global_id(1) - 5) * 2 + get_global_id(0)] = get_global_id(1) * 10 + get_global_id(0);
        }"""
    output = lockstep("run", *launch(source, "2x2", "zeros:2x2"), "--offset=0,5").stdout
    assert output == "out: int[2][2]\n  [0][0]  50  51\n  [1][0]  60  61\n"


def test_random_values_follow_their_seed_and_range():
    def draw(text):
        return printed(*launch(copy_kernel("int"), 200, text, "zeros:200"))
    assert draw("random:200:7") == draw("random:200:7") != draw("random:200:8")
    assert set(draw("random:200:7:-1:1")) == {"-1", "0", "1"}


def test_build_options_stay_text():
    Path("my héaders; $x").mkdir()
    Path("my héaders; $x/base.h").write_text("#define BASE 40")
    source = '#include "base.h"\nkernel void k(global int* out) { *out = BASE + EXTRA + sizeof(TEXT); }'
    words = launch(source, 1, "zeros:1", file="a kernel.cl")
    assert printed(*words, "-I", "my héaders; $x", "-DEXTRA=(1 + 1)", "-D", 'TEXT="a b"') == ["46"]


def test_flags_beat_variables():
    words = launch("kernel void k(global int* out) { *out = get_max_sub_group_size(); }", 128, "zeros:1")
    words += ["--local=128", "--threads=1"]
    variable = {"LOCKSTEP_SUBGROUP_SIZE": "8"}
    lockstep("run", *words, "--expect=out=8", env=variable)
    lockstep("run", *words, "--expect=out=64", "--subgroup-size=64", env=variable)


def test_a_mismatch_is_shown_and_fails():
    errors = lockstep(*SMALL_ADD, "--expect", "sum=1.5,2.5,3.51,4.5", status=1).stderr
    assert "sum differs in 1 of 4 values" in errors
    assert "sum[2] is 3.5, expected 3.51" in errors
    lockstep(*SMALL_ADD, "--expect", "sum=1.5,2.5,3.51,4.5", "--rtol", "0.01")
    assert "float[2] was expected" in lockstep(*SMALL_ADD, "--expect", "sum=1.5,2.5", status=1).stderr


@pytest.mark.parametrize("engine", ENGINES)
def test_a_fault_fails_the_run_and_keeps_old_files(engine):
    Path("out.npy").write_text("precious")
    words = launch("kernel void k(global int* out) {\n  out[get_global_id(0)] = 1;\n}", 5, "zeros:4")
    errors = lockstep("run", *words, "--engine", engine, "--save=out=out.npy", status=1).stderr
    assert "kernel.cl:2:" in errors and "error: [bounds]" in errors
    assert Path("out.npy").read_text() == "precious"


@pytest.mark.parametrize("values, cause", [
    (["1,2", "1,2", "zeros:2"], "missing --arg n=... for vector_add(global const float* a,"),
    (["1,2", "1,2", "zeros:2", "2", "3"], "no parameter left for '3'"),
    (["m=2"], "no parameter 'm'"),
    (["n=1", "n=2"], "'n' is given twice"),
    (["1,2", "1,2", "zeros:2", "2.5"], "argument 3 (int n): '2.5' is not of type int"),
    (["1,2", "1,2", "zeros:2", "2147483648"], "from -2147483648 to 2147483647"),
    (["1,2", "1,2", "zeros:2", "zeros:1"], "not a buffer"),
    (["1,x", "1,2", "zeros:2", "2"], "'x' is not a number"),
    (["1e39,1", "1,2", "zeros:2", "2"], "too large for type float"),
    (["ones:2", "1,2", "zeros:2", "2"], "'ones:2' will not do: a buffer is a list"),
    (["zeros:0", "1,2", "zeros:2", "2"], "'0' is not a size"),
    (["zeros:999999999999999", "1,2", "zeros:2", "2"], "the device's limit"),
    (["zeros:4294967296x4294967296", "1,2", "zeros:2", "2"], "too large"),
    (["absent.npy", "1,2", "zeros:2", "2"], "cannot read 'absent.npy'"),
])
def test_bad_arguments_are_explained(values, cause):
    assert cause in refusal(*ADD, "--global=2", *(f"--arg={value}" for value in values))


@pytest.mark.parametrize("words, cause", [
    (["--subgroup-size=3"], "1, 2, 4, 8, 16, 32, 64, 128"),
    (["--engine=fast"], "auto, interpreter, jit"),
    (["--local=2,2"], "--global has 1"),
    (["--local=4096"], "limit"),
    (["--print=n"], "not a buffer"),
    (["--kernel=other"], "vector_add"),
    (["--save=sum=absent/sum.npy"], "No such file or directory"),
    (["--rtol=-1"], "--rtol"),
    (["--subgroup_size", "4"], "run has no option '--subgroup_size'"),
    (["m=1"], "as in --arg m=1"),
    (["--check", "race"], "a value for --check follows an '='"),
    (["--local", "2", "2"], "does not expect '2'"),
])
def test_bad_options_are_explained(words, cause):
    assert cause in refusal(*SMALL_ADD, *words)


def test_bad_sources_are_explained():
    assert "kernel.cl:1:19: error" in refusal("run", *launch("kernel void k() { oops; }", 1))
    assert "--kernel: a, b" in refusal("run", *launch("kernel void a() {} kernel void b() {}", 1))
    assert "has no kernel" in refusal("run", *launch("", 1))
    assert "magic number" in refusal("run", *launch("text", 1, file="kernel.spv"))
    assert "a host program" in refusal("run", "/bin/true")
    assert "cannot read 'absent.cl'" in refusal("run", "absent.cl", "--global=1")


def test_a_pipe_parameter_is_refused():
    words = launch("kernel void k(pipe int packets) {}", 1, "zeros:4")
    assert "(packets) of kernel k is a pipe" in refusal("run", *words)


def test_image_and_sampler_parameters_are_refused():
    assert "(x) of kernel k is an image" in refusal("run", *launch("kernel void k(image2d_t x) {}", 1))
    assert "(s) of kernel k is a sampler" in refusal("run", *launch("kernel void k(sampler_t s) {}", 1, "0"))
