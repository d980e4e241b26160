"""Scripts the debugger and takes its answers apart, with the kernels that several tests debug."""

import re
import subprocess
from pathlib import Path

from harness import TOOL, launch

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
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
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
