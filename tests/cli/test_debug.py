import array
import contextlib
import glob
import os
import random
import re
import select
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from harness import ROOT, TOOL, host, launch, lockstep, refusal

PROMPT = "(lockstep) "

CALLS = """\
int twice(int v) {
  if (v > 3)
    return v;
  return 2 * v;
}
kernel void k(global int* out) {
  int i = get_global_id(0);
  int sum = 0;
  for (int n = 0; n < i; ++n)
    sum += twice(n);
  out[i] = sum;
}
"""

BARRIERS = """\
kernel void k(global int* out) {
  local int tile[8];
  int i = get_local_id(0);
  tile[i] = 10 * get_group_id(0) + i;
  barrier(CLK_LOCAL_MEM_FENCE);
  int other = tile[7 - i];
  out[get_global_id(0)] = other;
}
"""

TYPES = """\
typedef struct Node { int key; float weights[2]; struct { short low, high; } range; } Node;
enum Colour { Red, Green = 5, Below = -2 };
constant int primes[4] = {2, 3, 5, 7};
kernel void k(global int* out) {
  Node node = {7, {0.5f, 1.5f}, {-1, 1}};
  Node* link = &node;
  float3 v = (float3)(1, 2, 3);
  uchar4 bytes = (uchar4)(255, 0, 16, 1);
  half h = 0.25h;
  double d = 0.1;
  bool yes = true;
  enum Colour colour = Below;
  ulong big = -1;
  int grid[2][12] = {{1}};
  union { uint bits; float real; } both = {0x3F800000};
  out[0] = node.key;
}
"""

SPIN = """\
kernel void k(global int* out) {
  int turns = 0;
  printf("spinning\\n");
  while (out[0] == 0) ++turns;
  out[1] = 5;
}
"""


def masked(text):
    return re.sub(r"0x[0-9a-f]{9,12}\b", "ADDRESS", text)


def transcript(words, commands, status=0, **options):
    Path("script").write_text("".join(f"{command}\n" for command in commands))
    result = subprocess.run(
        [TOOL, "debug", "--commands", Path("script").resolve(), *words], text=True, timeout=120,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
    assert result.returncode == status, result.stdout
    return masked(result.stdout)


def answers(words, *commands, **options):
    """What each command printed."""
    parts = transcript(words, commands, **options).split(PROMPT)[1:]
    return [part.partition("\n")[2].rstrip("\n") for part in parts]


def line_of(answer):
    """The number of the source line at which a stop says that it is."""
    return int(re.findall(r"^(\d+)\t", answer, re.MULTILINE)[-1])


def rows(answer):
    return [
        re.split(r" {2,}", row[2:].strip()) for row in answer.splitlines() if row.startswith(("  ", "* "))
    ][1:]


def kernel(source, size, *options, lanes=4):
    return [*launch(source, size, f"zeros:{size}"), "--subgroup-size", str(lanes), *options]


def test_the_walk_through_replays():
    page = (ROOT / "docs" / "debugger.md").read_text()
    command, _, expected = re.search(r"```console\n\$ (.*?)```", page,
                                     re.DOTALL)[1].replace("\\\n", "").partition("\n")
    commands = [line[len(PROMPT):] for line in expected.splitlines() if line.startswith(PROMPT)]
    assert transcript(shlex.split(command)[2:], commands, cwd=ROOT) == masked(expected)


def test_steps_go_into_over_and_out_of_calls():
    said = answers(kernel(CALLS, 4), "break 10", "run", "delete", "step", "backtrace", "up", "print n",
                   "down", "finish", "next", "next", "until", "print/l sum")
    assert line_of(said[3]) == 2
    assert said[4] == "#0  twice (v=0) at kernel.cl:2\n#1  k (out=ADDRESS) at kernel.cl:10"
    assert said[6] == "$1 = 0"
    assert said[8].endswith("Value returned is 0")
    assert [line_of(answer) for answer in said[8:12]] == [10, 9, 10, 11]
    assert [row[2] for row in rows(said[12])] == ["0", "0", "2", "6"]


def test_lanes_that_left_a_loop_or_returned_early_wait_further_on():
    said = answers(kernel(CALLS, 8, lanes=8), "break 3", "run", "info lanes", "print/l v", "lane 1",
                   "print sum", "backtrace")
    assert rows(said[2]) == [["5-7", "active", "kernel.cl:3", "return v;"],
                             ["0-4", "waiting", "kernel.cl:11", "out[i] = sum;"]]
    assert [row[2:] for row in rows(said[3])] == 5 * [["-", "(inactive)"]] + 3 * [["4"]]
    assert said[5:] == ["$1 = 0", "#0  k (out=ADDRESS) at kernel.cl:11"]


def test_a_step_can_follow_one_lane():
    source = (ROOT / "kernels" / "examples" / "even_odd.cl").read_text()
    said = answers(kernel(source, 4), "break 4 lane 1", "run", "set stepping lane", "next", "next")
    assert [line_of(answer) for answer in said[3:]] == [7, 9]


@pytest.mark.parametrize("where, item", [("11 item 13", 13), ("11 if sum == 12", 4),
                                         ("k group 1 subgroup 1 lane 2", 14), ("twice if v == 9", 10),
                                         ("kernel.cl:11 if i > 0 && out[i - 1] == 6", 4)])
def test_a_condition_picks_the_lane(where, item):
    said = answers(kernel(CALLS, 16, "--local", "8"), f"break {where}", "run", "print $item")
    assert said[2] == f"$1 = {item}"


def test_breakpoints_can_be_counted_skipped_and_given_commands():
    text = transcript(kernel(CALLS, 16, "-q"), [
        "tbreak k", "break 11", "ignore 2 1", "commands 2", "silent", "print i", "continue", "end",
        "break 10", "disable 3", "run", "continue", "info breakpoints"
    ])
    assert re.findall(r"\$\d = (\d+)", text) == ["4", "8", "12"]
    assert text.count("Temporary breakpoint 1, ") == 1
    assert "already hit 4 times" in text


def test_subgroups_wait_at_a_barrier_and_a_step_takes_them_past_it():
    said = answers(kernel(BARRIERS, 8, lanes=2), "break 4 subgroup 2", "run", "info subgroups", "next 2",
                   "info subgroups", "print tile", "subgroup 0", "print i")
    barrier = ["kernel.cl:5", "barrier(CLK_LOCAL_MEM_FENCE);"]
    assert [row[:5] for row in rows(said[2])] == [["0-1", "0-3", "0-1", "at barrier", barrier[0]],
                                                  ["2", "4-5", "0-1", "active", "kernel.cl:4"],
                                                  ["3", "6-7", "0-1", "not started"]]
    assert line_of(said[3]) == 6
    assert rows(said[4])[-1] == ["3", "6-7", "0-1", "past barrier", *barrier]
    assert said[5] == "$1 = {0, 1, 2, 3, 4, 5, 6, 7}"
    assert said[7] == "$2 = 0"


@pytest.mark.parametrize("order", [[], ["--check"], ["--engine", "jit"]])
def test_the_focus_moves_freely_and_the_result_stays_right(order):
    expected = ",".join(str(10 * group + 7 - i) for group in range(3) for i in range(8))
    said = answers(kernel(BARRIERS, 24, "--local", "8", "--expect", f"out={expected}",
                          *order), "start", "item 21", "advance 7", "print other", "item 6", "next",
                   "print i", "info groups", "group 2", "print tile[0]", "continue")
    assert [said[3], said[6], said[9]] == ["$1 = 22", "$2 = 6", "$3 = 20"]
    assert "2 under way, 1 not started" in said[7]
    assert "24 values as expected" in said[10]


def test_a_smaller_last_group_can_be_reached_in_two_dimensions():
    source = "kernel void k(global int* out) {\n  out[get_global_linear_id()] = 1;\n}"
    said = answers([*launch(source, "5x3", "zeros:15"), "--local", "4x2", "--expect", "out=fill:15:1"],
                   "start", "item 4,2", "print get_local_size(0)", "group 0,0", "item 5,0", "continue")
    assert "[work-item (4,2): group (1,1), subgroup 0, lane 0; 1 of 1 lane active]" in said[1]
    assert said[2] == "$1 = 1"
    assert said[4] == "There is no work-item 5,0. They go from 0,0 to 4,2."
    assert "as expected" in said[5]


def test_a_group_that_is_brought_forward_may_wait_for_an_earlier_one():
    source = """kernel void k(volatile global int* out) {
      int group = get_group_id(0);
      while (group > 0 && atomic_add(out + group - 1, 0) == 0);
      atomic_xchg(out + group, group + 1);
    }"""
    said = answers(kernel(source, 3, "--local", "1", "--expect", "out=1,2,3"), "start", "group 2", "next 2",
                   "print out[1]", "continue")
    assert said[3] == "$1 = 2"
    assert "as expected" in said[4]


def test_values_of_every_kind_print():
    expected = {
        "node": "{key = 7, weights = {0.5, 1.5}, range = {low = -1, high = 1}}",
        "link->range.low": "-1",
        "(*link).weights[1] * 2": "3",
        "link": "(Node *) ADDRESS",
        "link == &node": "true",
        "v": "{1, 2, 3}",
        "v.zx": "{3, 1}",
        "v * 2 + 1": "{3, 5, 7}",
        "bytes.hi": "{16, 1}",
        "/x bytes.s0": "0xff",
        "h": "0.25",
        "d": "0.1",
        "yes": "true",
        "colour": "Below",
        "Green + 1": "6",
        "big": "18446744073709551615",
        "big > -2": "true",
        "-7 / 2": "-3",
        "(char)300": "44",
        "1u - 2": "4294967295",
        "sizeof(Node)": "16",
        "grid": "{{1, 0 <repeats 11 times>}, {0 <repeats 12 times>}}",
        "both.real": "1",
        "primes[1]@2": "{3, 5}",
        "&primes[3] - primes": "3",
        "yes ? 1.5f : 0": "1.5",
        "$k = 4": "4",
        "$k << $1.key": "512",
        "isnan(d / 0 * 0)": "true",
    }
    said = answers(kernel("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + TYPES, 1), "break 17", "run",
                   *(f"print {text}" for text in expected), "whatis grid", "x/2dw primes")
    assert [answer.partition(" = ")[2] for answer in said[2:-2]] == list(expected.values())
    assert said[-2:] == ["type = int [2][12]", "ADDRESS: {2, 3}"]


def test_a_variable_can_be_set_in_one_lane_or_in_all():
    source = """kernel void k(global int* out, global int* spare, int scale) {
      int2 v = (int2)(1, get_global_id(0));
      out[v.y] = v.x * scale;
    }"""
    said = answers([
        *launch(source, 4, "zeros:4", "zeros:4", "1"), "--expect", "out=10,0,12,70", "--expect",
        "spare=0,11,0,0"
    ], "break 3", "run", "print/l v.x = 10 + $lane", "lane 1", "set var out = spare", "lane 3",
                   "set scale = 7", "set var v = {10, 3}", "continue")
    assert said[-1].count("as expected") == 2


def test_a_pointer_keeps_its_bounds_while_it_is_outside_them():
    source = """kernel void k(global int* out) {
      global int* from_one = out - 1000;
      from_one[1000 + get_global_id(0)] = 1;
    }"""
    assert "as expected" in answers(kernel(source, 4, "--expect", "out=fill:4:1"), "run")[0]


def test_a_watchpoint_finds_the_work_item_that_writes_or_reads():
    said = answers(kernel(BARRIERS, 16, "--local", "8"), "start", "watch out[13]", "rwatch tile[1]",
                   "continue", "continue", "print $item")
    assert "[work-item 6:" in said[3] and "Read watchpoint 2: tile[1]\nValue = 1\n" in said[3]
    assert "Read watchpoint 2 is deleted" in said[4] and "Old value = 0\nNew value = 12\n" in said[4]
    assert said[5] == "$1 = 13"


def test_a_watchpoint_on_a_long_array_names_the_element():
    source = "kernel void k(global int* out) {\n  if (get_global_id(0) == 1500) out[1234] = 9;\n}"
    said = answers(kernel(source, 2000), "start", "watch *out@2000", "continue")
    assert "[work-item 1500:" in said[2] and "Old value = [1234] 0\nNew value = [1234] 9\n" in said[2]


def test_printf_and_a_full_backtrace():
    said = answers(kernel(CALLS, 4), "break twice if v == 1", "run", "backtrace full",
                   r'printf "%3d|%.1f|%x|%s 100%%\n", v, v / 4.0, -v, (int2)(v, 7)', 'printf "%d"')
    assert said[2].endswith("kernel.cl:10\n        n = 1\n        i = 2\n        sum = 0")
    assert said[3:] == ["  1|0.2|ffffffff|{1, 7} 100%", "The format does not fit the values."]


def test_a_binary_built_without_variables_still_has_lines_and_names():
    words = kernel(CALLS, 4)
    lockstep("compile", words[0], "-o", "kernel.bin")
    said = answers(["kernel.bin", *words[1:]], "break twice if v == 2", "run", "up", "print sum")
    assert "twice (v=2) at kernel.cl:2" in said[1] and said[3] == "$1 = 2"


def test_damaged_debug_information_never_crashes_the_debugger():
    words = kernel("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + TYPES, 1)
    lockstep("compile", words[0], "--emit", "spirv", "--build-options=-g", "-o", "whole.spv")
    whole = list(memoryview(Path("whole.spv").read_bytes()).cast("I"))
    operands, start = [], 5
    while start < len(whole):
        if whole[start] & 0xFFFF == 12:  # OpExtInst
            operands += range(start + 4, start + (whole[start] >> 16))
        start += whole[start] >> 16
    assert len(operands) > 300
    generator = random.Random(1)
    for _ in range(25):
        damaged = array.array("I", whole)
        for index in generator.sample(operands, 12):
            damaged[index] = whole[generator.choice(operands)]
        Path("damaged.spv").write_bytes(damaged)
        text = lockstep("debug", "damaged.spv", *words[1:],
                        input="start\nstep 12\nbt full\ninfo globals\nptype node\nc\n").stdout
        assert "exited normally" in text


def test_a_watchpoint_on_a_private_variable_follows_one_lane_until_its_frame_ends():
    said = answers(kernel(CALLS, 4, "-q"), "break 9 item 3", "run", "watch sum if sum > 2", "continue",
                   "tbreak twice", "run", "delete", "tbreak twice", "continue", "watch v + 1", "continue")
    assert "Old value = 2\nNew value = 6\n" in said[3]
    assert "Watchpoint 5 is deleted" in said[10] and line_of(said[10]) == 10


def test_a_fault_stops_at_its_lane():
    said = answers([*launch(CALLS, 8, "zeros:6"), "-q"], "run", "print i", status=1)
    assert "Fault: [bounds] out-of-bounds write at byte 24 of argument 'out'" in said[0]
    assert line_of(said[0]) == 11
    assert said[1] == "$1 = 6"


@pytest.mark.parametrize("kind, statement, item", [
    ("race", "tile[i == 6 ? 5 : i] = i;", 6),
    ("uninit", "out[i] = i == 5 ? tile[i] : 0;", 5),
    ("bounds", "if (i == 3) out[0] = *(global int*)((global char*)out + 6);", 3),
    ("barrier", "if (i != 5) barrier(CLK_LOCAL_MEM_FENCE);", 5),
    ("subgroup", "out[i] = sub_group_shuffle(i, i == 2 ? 9 : 0);", 2),
])
def test_a_check_stops_at_the_faulting_lane(kind, statement, item):
    source = f"""kernel void k(global int* out) {{
      local int tile[8];
      int i = get_local_id(0);
      {statement}
    }}"""
    said = answers(kernel(source, 8, "--check"), "run", "print i", "continue", status=1)
    assert f"Fault: [{kind}]" in said[0] and line_of(said[0]) == (5 if kind == "barrier" else 4)
    assert said[1] == f"$1 = {item}"
    assert "exited with status 1" in said[2]


def test_a_seed_shuffles_the_order_under_the_debugger_too():
    trace = ["break 7", "commands", "silent", "print $item", "continue", "end"]
    words = kernel(BARRIERS, 64, "--local", "8", "--seed", "3", "-q")
    items = [int(item) for item in re.findall(r"= (\d+)", transcript(words, [*trace, "run"]))]
    assert items != sorted(items) == list(range(0, 64, 4))
    said = answers(words, "start", f"item {items[-1]}", "advance 7", "print $item", "print other")
    assert said[3:] == [f"$1 = {items[-1]}", f"$2 = {items[-1] // 8 * 10 + 7 - items[-1] % 8}"]


def test_subgroups_at_different_barriers_are_shown():
    source = """kernel void k(global int* out) {
      if (get_local_id(0) < 4)
        barrier(CLK_LOCAL_MEM_FENCE);
      else
        barrier(CLK_GLOBAL_MEM_FENCE);
    }"""
    said = answers(kernel(source, 8), "run", "info subgroups", status=1)
    assert "Fault: [barrier]" in said[0]
    assert [row[3:5] for row in rows(said[1])] == [["at barrier", "kernel.cl:3"],
                                                   ["at barrier", "kernel.cl:5"]]


def test_mistakes_get_advice_and_debugging_goes_on():
    expected = {
        "next": "The program is not running",
        "brake 3": 'Did you mean "break"?',
        "break 99": "There is no line 99",
        "break twise": 'Did you mean "twice"?',
        "break other.cl:3": "The files are: kernel.cl",
        "break 10 if smu": 'Did you mean "sum"?',
        "start": "7\t",
        "print smu": 'Did you mean "sum"?',
        "print 1 +": "incomplete",
        "print 1 / 0": "Division by zero",
        "print out[1 << 28]": "Cannot access memory",
        "print i.x": "no member",
        "print *i": "not a pointer",
        "set var 3 = 4": "cannot be set",
        "print " + "(" * 999: "more than",
        "print/q i": "no format",
        "lane 4": "go from 0 to 3",
        "delete 7": "no breakpoint 7",
        "info lames": 'Did you mean "lanes"?',
        "finish": "outermost",
        "source missing": "missing",
        "co": "could be",
        "help print": "Usage",
        "continue": "exited normally",
    }
    for answer, advice in zip(answers(kernel(CALLS, 4), *expected), expected.values(), strict=True):
        assert advice in answer


def test_bad_input_is_refused_before_the_prompt():
    assert "does not compile" in refusal("debug", *launch("kernel void k( {", 1), stdin=subprocess.DEVNULL)
    assert "cannot run './absent'" in refusal("debug", "--", "./absent", input="run\n")
    assert "either a kernel's file or -- COMMAND" in refusal("debug")
    assert "missing" in refusal("debug", "--commands", "missing", *kernel(CALLS, 4))


def test_files_as_people_save_them():
    words = launch("", 4, "zeros:4", file="mön kernel.cl")
    Path(words[0]).write_bytes(b"\xef\xbb\xbf" + CALLS.replace("\n", "\r\n").encode())
    Path("start").write_bytes("\ufeff# A comment\r\nbreak mön kernel.cl:11\r\n\r\n".encode())
    text = lockstep("debug", "-x", "start", *words, input="run\nlist 1,1\n").stdout
    assert "11\t  out[i] = sum;\n(lockstep) list 1,1\n1\tint twice(int v) {\n" in text


def test_a_module_without_debug_information_goes_by_instruction():
    Path("bare.spvasm").write_text("""
        OpCapability Addresses
        OpCapability Kernel
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %k "k"
        %void = OpTypeVoid
        %int = OpTypeInt 32 0
        %pointer = OpTypePointer CrossWorkgroup %int
        %type = OpTypeFunction %void %pointer
        %k = OpFunction %void None %type
        %out = OpFunctionParameter %pointer
        %entry = OpLabel
        %old = OpLoad %int %out
        %new = OpIMul %int %old %old
        OpStore %out %new
        OpReturn
        OpFunctionEnd""")
    text = transcript(["bare.spvasm", "--global", "1", "--arg", "7"],
                      ["start", "stepi 3", "disassemble", "info locals", "continue"])
    value = re.search(r"(%\d+) = mul i32", text)[1]
    assert "=> " in text and f"{value} = 49\n" in text and "exited normally" in text


def test_a_shader_has_lines_and_variables():
    Path("scale.comp").write_text("""#version 450
        layout(local_size_x = 4) in;
        layout(constant_id = 0) const int kBias = 100;
        layout(binding = 0) buffer Data { int values[]; } data;
        layout(push_constant) uniform Settings { layout(row_major) mat2 turn; vec3 axis; int factor; };
        shared uint seen[4];
        int scale(int value) {
          return value * factor + kBias;
        }
        void main() {
          uint i = gl_GlobalInvocationID.x;
          for (int k = 0; k < 2; ++k) seen[i] = i + k;
          vec2 k = turn[0] * axis.z;
          if (i % 2 == 1) {
            data.values[i] = scale(data.values[i] + int(k.y));
          }
          barrier();
        }""")
    words = [
        "scale.comp", "--groups", "1", "--arg", "data=iota:4", "--arg", "turn=1,2,3,4", "--arg", "axis=0,0,1",
        "--arg", "factor=3"
    ]
    said = answers(words, "break scale if gl_LocalInvocationID.x == 3", "run", "backtrace", "info lanes",
                   "finish", "info locals", "set var axis = vec3(7)", "info globals", "whatis k", "continue")
    assert said[2] == "#0  scale (value=5) at scale.comp:8\n#1  main () at scale.comp:15"
    assert [row[:3] for row in rows(said[3])] == [["1,3", "active", "scale.comp:8"],
                                                  ["0,2", "waiting", "scale.comp:17"]]
    assert said[4].endswith("Value returned is 115")
    assert said[5] == "i = 3\nk = {1, 2}"
    assert set(said[7].splitlines()) == {
        "data = {values = {0, 1, 2, 3}}", "turn = {{1, 2}, {3, 4}}", "axis = {7, 7, 7}", "factor = 3",
        "seen = {1, 2, 3, 4}", "kBias = 100"
    }
    assert said[8] == "type = vec2"
    assert "exited normally" in said[9]


def test_a_host_program_is_debugged_by_the_lines_of_its_own_files():
    Path("kernels.cl").write_text(CALLS)
    words = host(
        "#define UNUSED\n" + CALLS,
        "for _ in range(2): cl.Kernel(program, 'k')(queue, (8,), None, out)\nqueue.finish(); sys.exit(3)")
    said = answers(words, "break kernels.cl:11 item 5", "break absent", "run", "print sum", "list 7,7",
                   "watch out[7]", "continue", "set var out[7] = 0", "continue", "continue", "continue",
                   status=3)
    assert "pending" in said[0]
    assert said[3:5] == ["$1 = 16", "7\tkernel void k(global int* out) {"]
    assert "New value = 27" in said[6] and "Breakpoint 1, " in said[8] and "New value = 27" in said[9]
    assert 'Breakpoint 2 was never set. No kernel or function is named "absent".' in said[10]
    assert "exited with status 3" in said[10]


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_gdb_sees_the_names_and_lines_of_compiled_code():
    commands = ["set breakpoint pending on", "break kernel.cl:11", "run", "backtrace 1"]
    words = ["gdb", "-nx", "-batch", *(f"--eval-command={command}" for command in commands), "--args"]
    result = subprocess.run([*words, TOOL, "run", "--engine", "jit", *kernel(CALLS, 4)], text=True,
                            capture_output=True, timeout=120, env={
                                **os.environ, "LOCKSTEP_JIT_SYMBOLS": "gdb"
                            })
    if "ptrace" in result.stderr:
        pytest.skip("processes may not be traced here")
    assert re.search(r"#0 .*\bk \(\) at kernel.cl:11", result.stdout), result.stdout + result.stderr


def test_perf_is_given_the_names_and_lines_of_compiled_code():
    words = ["run", "--engine", "jit", *kernel(CALLS, 4), "--expect", "out=0,0,2,6"]
    lockstep(*words, env={"LOCKSTEP_JIT_SYMBOLS": "perf", "JITDUMPDIR": os.getcwd()})
    [dump] = Path().glob(".debug/jit/*/jit-*.dump")
    names = Path("/tmp") / dump.with_suffix(".map").name.replace("jit", "perf")
    listed = names.read_text()
    names.unlink()
    assert re.fullmatch(r"[0-9a-f]+ [0-9a-f]+ kernel\.k\n", listed)
    assert b"kernel.k\0" in dump.read_bytes() and b"kernel.cl\0" in dump.read_bytes()
    assert "not one of gdb, perf" in refusal(*words, env={"LOCKSTEP_JIT_SYMBOLS": "lldb"})


class Keyboard:
    """The debugger on a terminal of its own."""

    def __init__(self, *words):
        self.terminal, device = os.openpty()
        become_controlled = ("import fcntl, os, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0); "
                             "os.execv(sys.argv[1], sys.argv[1:])")
        self.process = subprocess.Popen([sys.executable, "-c", become_controlled, TOOL, "debug", *words],
                                        stdin=device, stdout=device, stderr=device, start_new_session=True,
                                        env={
                                            **os.environ, "TERM": "xterm",
                                            "XDG_STATE_HOME": os.getcwd()
                                        })
        os.close(device)
        self.type("")

    def is_busy(self):
        for path in glob.glob("/proc/[0-9]*/stat"):
            with contextlib.suppress(OSError), open(path, "rb") as file:
                state, _, _, session = file.read().rpartition(b")")[2].split()[:4]
                if int(session) == self.process.pid and state in b"RD":
                    return True
        return False

    def type(self, keys, until=PROMPT):
        # As a person would, lets the debugger get back to reading, and a paused host come to rest.
        patience = time.monotonic() + 3
        while self.is_busy() and time.monotonic() < patience:
            time.sleep(0.01)
        os.write(self.terminal, keys.encode())
        seen, deadline = "", time.monotonic() + 60
        while until not in seen:
            assert select.select([self.terminal], [], [], max(0, deadline - time.monotonic()))[0], seen
            seen += os.read(self.terminal, 4096).decode()
        return seen

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(60)
        os.close(self.terminal)


def test_a_terminal_has_editing_history_and_interruption():
    with Keyboard(*launch(SPIN, 1, "zeros:2")) as keys:
        keys.type("run\r", until="spinning")
        assert "Interrupted." in keys.type("\x03")
        assert "$1 = true" in keys.type("rint tur\x01p\x05\t> 0\r")
        assert "$2 = true" in keys.type("\x1b[A\r")
        keys.type("junk", until="junk")
        assert "Quit" in keys.type("\x03")
        keys.type("set var out[0] = 1\r")
        assert "5\t" in keys.type("next\r")
        assert "6\t" in keys.type("\r")
        keys.type("\x04", until="quit")
        assert keys.process.wait(60) == 0
    with Keyboard(*launch(SPIN, 1, "zeros:2")) as keys:
        keys.type("\x1b[A", until="next")


def test_interrupting_the_host_pauses_it():
    waits = "print('idle', flush=True); sys.stdin.readline(); program.k(queue, (4,), None, out)"
    with Keyboard(*host(CALLS, waits)) as keys:
        keys.type("run\r", until="idle")
        assert "no kernel was running" in keys.type("\x03")
        keys.type("step\r", until="step\r\n")
        assert "7\t" in keys.type("a line for the program\r")
