"""Debugging what is not a file of OpenCL C: binaries, SPIR-V, shaders and host programs."""

import array
import random
import re
from pathlib import Path

from debugging import CALLS, TYPES, answers, kernel, rows, transcript
from harness import host, lockstep


def test_a_binary_built_without_variables_still_has_lines_and_names():
    words = kernel(CALLS, 4)
    lockstep("compile", words[0], "-o", "kernel.bin")
    said = answers(["kernel.bin", *words[1:]], "break twice if v == 2", "run", "up", "print sum")
    assert "twice (v=2) at kernel.cl:2" in said[1] and said[3] == "$1 = 2"


def test_damaged_debug_information_never_crashes_the_debugger():
    words = kernel(TYPES, 1)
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
