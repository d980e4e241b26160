import signal
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import EXAMPLES, host, launch, lockstep, refusal

FORMS = {
    "file": lambda file: [file, "--global=512", "--local=128", "--arg=iota:512", "--arg=zeros:4"],
    "command": lambda file: ["--", sys.executable, EXAMPLES / "group_sum.py", file],
}


def kernel(body, parameters="global int* out", attributes=""):
    return f"""{attributes} kernel void k({parameters}) {{
          int i = get_global_id(0), size = get_max_sub_group_size();
          {body}
        }}"""


def sweep(source, *words, values=("zeros:64",), status=0):
    words = [*launch(source, 64, *values), "--local=64", "--sizes=8,16,32", *words]
    return lockstep("sweep", *words, status=status).stdout


def sweep_host(source, statements, *words, status=0):
    return lockstep("sweep", "--sizes=16,32", *words, *host(source, statements), status=status).stdout


@pytest.mark.parametrize("form", FORMS)
def test_a_kernel_that_assumes_32_lanes_is_caught(form):
    report = lockstep("sweep", *FORMS[form](EXAMPLES / "group_sum_32.cl"), status=1).stdout
    assert "size 32 (1 launch): reference" in report
    assert "size 64 (1 launch): differs from 32" in report
    assert "group_sum.sums[0] is 3040, not 8128 (4 of 4 differ)" in report
    assert "FAILED at 7 of 8 sizes" in report


@pytest.mark.parametrize("form", FORMS)
def test_its_corrected_twin_passes(form):
    result = lockstep("sweep", *FORMS[form](EXAMPLES / "group_sum.cl"))
    assert "sizes 1, 2, 4, 8, 16, 32, 64, 128 (1 launch): agree" in result.stdout
    assert "[1/8] size 32 again" in result.stderr and "[8/8] size 128" in result.stderr


def test_sizes_that_agree_are_grouped():
    report = sweep(kernel("out[i] = i == 5 && size < 32;"), status=1)
    assert "sizes 8, 16 (1 launch): differ from 32\n    k.out[5] is 1, not 0 (1 of 64 differs)" in report


@pytest.mark.parametrize("scale", ["1e-20f", "1e20f"])
def test_floats_have_a_tolerance_at_any_scale(scale):
    def source(error):
        return kernel(f"out[i] = {scale} * (1 + size * {error});", "global float* out")
    assert "within 0.0001 (float)" in sweep(source("1e-6f"))
    sweep(source("1e-3f"), status=1)
    sweep(source("1e-6f"), "--rtol=0", status=1)


def test_a_buffer_can_be_unordered_or_ignored():
    source = kernel("out[i] = (i + size) % 64; sizes[i] = size;", "global int* out, global int* sizes")
    values = ["zeros:64", "zeros:64"]
    assert "only in their order" in sweep(source, "--ignore=sizes", values=values, status=1)
    assert "Compared: k.out." in sweep(source, "--ignore=k.sizes", "--unordered=out", values=values)
    assert "k.sizes, once sorted" in sweep(source, "--unordered=*", values=values, status=1)
    assert "no stable buffer" in sweep(source, "--ignore=*", values=values, status=1)


@pytest.mark.parametrize("element, least", [("char", "-32"), ("float", "-inf"), ("long", "-32")])
def test_unordered_values_are_sorted_as_numbers(element, least):
    source = kernel(f"out[i] = i == size ? {least.replace('inf', 'INFINITY')} : i == 0 ? -size / 8 : 0;",
                    f"global {element}* out")
    assert "once sorted: value 1 is -1, not -4" in sweep(source, "--unordered=out", status=1)


def test_a_shaders_buffers_are_named_with_their_brackets():
    source = """#version 450
        #extension GL_KHR_shader_subgroup_basic : require
        layout(binding = 0) buffer Out { uint v[]; } outs[2];
        void main() { outs[0].v[0] = 1; outs[1].v[0] = gl_SubgroupSize; }"""
    words = launch(source, 1, "outs[0]=zeros:1", "outs[1]=zeros:1", file="k.comp")
    assert "Compared: main.outs[0]." in lockstep("sweep", *words, "--sizes=4,8", "--ignore=outs[1]").stdout


def test_structs_are_compared_member_by_member():
    def sweep_structs(body, *words, **options):
        source = """typedef struct { char tag; union { float f; int n; } u; struct { float3 v; } in[2]; } S;
            """ + kernel("for (int b = 0; b < sizeof(S); ++b) ((global char*)&out[i])[b] = size;"
                         "out[i].tag = 0; out[i].u.n = 0x3f800000;"
                         "for (int j = 0; j < 2; ++j) out[i].in[j].v = 1;" + body, "global S* out")
        return sweep(source, *words, **options)
    assert "within 0.0001 (float)" in sweep_structs("out[i].in[1].v.y += size * 1e-6f;")
    report = sweep_structs("if (i == 3) out[i].in[1].v.y = size;", status=1)
    assert "k.out[3] at byte 36 is 8, not 32" in report
    assert "k.out[0] at byte 4 is 8, not 32" in sweep_structs("out[i].u.n += size;", status=1)
    sweep_structs("out[i].tag = (i + size) % 64;", "--unordered=out")
    assert "once sorted" in sweep_structs("out[i].tag = i + size;", "--unordered=out", status=1)


def test_a_required_size_is_shown_as_pinned():
    source = kernel("out[i] = size;", attributes="__attribute__((intel_reqd_sub_group_size(16)))")
    assert "Pinned: k requires size 16" in sweep(source)


def test_a_hang_is_a_timeout():
    source = kernel("while (size == 8 && atomic_or(out, 0) == 0) {}")
    assert "size 8 (1 launch): timeout" in sweep(source, "--timeout=5", status=1)


def test_a_timeout_of_zero_is_no_limit():
    assert "Passed at 3 sizes" in sweep(kernel("out[i] = i;"), "--timeout=0")


def test_a_fault_fails_even_at_every_size():
    report = sweep(kernel("out[i + 1] = 0;"), status=1)
    assert "sizes 8, 16, 32 (1 launch): kernel fault" in report and "[bounds]" in report


def test_the_reference_is_a_size_that_works():
    report = sweep(kernel("out[i + (size == 32)] = 0;"), status=1)
    assert "sizes 8, 16 (1 launch): agree" in report and "FAILED at 1 of 3" in report


def test_a_command_that_runs_no_kernel_fails():
    assert "no kernel ran" in lockstep("sweep", "--sizes=4,8", "--", "true", status=1).stdout


def test_exit_statuses_and_launches_are_shown():
    report = sweep_host(kernel("out[i] = size;"), """
program.k(queue, (64,), (64,), out)
cl.enqueue_copy(queue, values, out)
if values[0] == 16:
    program.k(queue, (64,), (64,), out).wait()
    sys.exit("not ready for 16")""", "--ignore=out", status=1)
    assert "size 16 (2 launches): exit status 1\n    16 | not ready for 16" in report


def test_an_unstable_buffer_is_labelled_and_left_out():
    report = sweep_host(kernel("out[i] = pid;", "global int* out, int pid"), """
import os
program.k(queue, (64,), (64,), out, np.int32(os.getpid()))
cl.enqueue_copy(queue, values, out)""")
    assert "Unstable, so left out: in a second run at size 32, k.out[0]" in report


@pytest.mark.parametrize("read", [
    "cl.enqueue_copy(queue, values[2:], out, src_offset=8)",
    "cl.enqueue_copy(queue, values, out, buffer_origin=(0, 0), host_origin=(0, 0), region=(128, 2))",
    "cl.enqueue_map_buffer(queue, out, cl.map_flags.READ, 0, (64,), np.int32)",
    "copy = cl.Buffer(context, 0, 256); cl.enqueue_copy(queue, copy, out)\n"
    "cl.enqueue_copy(queue, values, copy)",
])
def test_every_way_of_reading_back_is_compared(read):
    source = kernel("out[i] = i == 7 ? size : 0;")
    report = sweep_host(source, f"program.k(queue, (64,), (64,), out)\n{read}", status=1)
    assert "k.out[7] is 16, not 32" in report


@pytest.mark.parametrize("sharing, read", [
    ("READ_WRITE", "cl.enqueue_copy(queue, values, shared)"),
    ("READ_WRITE", "shared.map_ro(queue)"),
    ("SVM_FINE_GRAIN_BUFFER", "queue.finish(); del shared"),
])
def test_shared_memory_is_compared(sharing, read):
    report = sweep_host(kernel("out[i] = i == 7 ? size : 0;"), f"""
shared = cl.SVM(cl.svm_empty(context, cl.svm_mem_flags.{sharing}, 64, np.int32))
program.k(queue, (64,), (64,), shared)
{read}""", status=1)
    assert "k.out[7] is 16, not 32" in report


@pytest.mark.parametrize("kind, read", [
    ("Device", "usm('clEnqueueMemcpyINTEL', queue.int_ptr, 1, values.ctypes.data, block, 256, 0, 0, 0)"),
    ("Shared", "usm('clMemBlockingFreeINTEL', context.int_ptr, block)"),
])
def test_unified_memory_is_compared(kind, read):
    report = sweep_host(kernel("out[i] = i == 7 ? size : 0;"), f"""
from ctypes import CDLL, CFUNCTYPE, c_void_p
def usm(name, *words):
    find = CDLL("libOpenCL.so.1").clGetExtensionFunctionAddressForPlatform
    find.restype = CFUNCTYPE(c_void_p, *[c_void_p] * len(words))
    return find(c_void_p(queue.device.platform.int_ptr), name.encode())(*words)
block = usm("cl{kind}MemAllocINTEL", context.int_ptr, queue.device.int_ptr, 0, 256, 0, 0)
k = program.k
usm("clSetKernelArgMemPointerINTEL", k.int_ptr, 0, block)
cl.enqueue_nd_range_kernel(queue, k, (64,), (64,))
{read}""", status=1)
    assert "k.out[7] is 16, not 32" in report


def test_an_interrupted_sweep_leaves_nothing_behind():
    lockstep("sweep", "--", "sh", "-c", "kill $PPID; sleep 100", env={"TMPDIR": "."}, status=-signal.SIGTERM)
    assert list(Path().iterdir()) == []


def test_a_host_may_choose_its_kernel_by_size():
    source = "kernel void for_16(global int* a) { *a = 1; } kernel void for_32(global int* b) { *b = 1; }"
    assert "sizes 16, 32 (1 launch): agree" in sweep_host(source, """
import os
getattr(program, "for_" + os.environ["LOCKSTEP_SUBGROUP_SIZE"])(queue, (1,), None, out)
cl.enqueue_copy(queue, values, out)""")


def test_profiles_are_swept_with_their_limits():
    source = kernel("tile[i] = i; out[i] = tile[i];", "global int* out, local int* tile")
    words = launch(source, 64, "zeros:64", "local:10000")
    report = lockstep("sweep", *words, "--profiles=intel,apple", status=1).stdout
    assert "sizes intel/8, intel/16, intel/32 (1 launch): agree" in report
    assert "size apple/32" in report and "local memory" in report


def test_junit_has_a_case_for_each_size():
    sweep(kernel("out[i] = size == 8;"), "--junit=report.xml", status=1)
    cases = ElementTree.parse("report.xml").iter("testcase")
    failed = {case.get("name"): case.find("failure") is not None for case in cases}
    assert failed == {"size 8": True, "size 16": False, "size 32": False}


def test_junit_survives_any_output():
    lockstep("sweep", "--sizes=1", "--junit=report.xml", "--", "printf", r"<&\033\377é", status=1)
    assert ElementTree.parse("report.xml").find(".//testcase/system-out").text == "<&?\ufffdé"


def test_bad_input_is_explained():
    words = launch(kernel(""), 64, "zeros:64")
    assert "1, 2, 4, 8" in refusal("sweep", *words, "--sizes=8,12")
    assert "nvidia" in refusal("sweep", *words, "--profiles=voodoo")
    assert "k.out" in refusal("sweep", *words, "--ignore=typo")
    assert "no parameter left" in refusal("sweep", *words, "--arg=1")
    assert "go after --" in refusal("sweep", "python3", "-m", "pytest")
    assert "either" in refusal("sweep")
    assert "--global" in refusal("sweep", "--global=1", "--", "true")
    Path("kernel.cl").write_text("oops")
    assert "kernel.cl:1:1: error" in refusal("sweep", *words)


def test_images_that_are_read_back_are_compared():
    source = kernel("write_imagef(picture, (int2)0, size);", "write_only image2d_t picture")
    assert "k.picture" in sweep_host(source, """
red = cl.ImageFormat(cl.channel_order.R, cl.channel_type.FLOAT)
picture = cl.Image(context, cl.mem_flags.WRITE_ONLY, red, (8, 8))
program.k(queue, (64,), (64,), picture)
cl.enqueue_copy(queue, values, picture, origin=(0, 0), region=(8, 8))""", status=1)
