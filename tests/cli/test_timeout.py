"""--timeout ends a launch that would never end."""

import pytest
from harness import ENGINES, host, launch, lockstep, refusal

# The endless loop is on line 2.
ENDLESS = {
    "empty": "\nfor (;;) {}",
    "one lane": "if (get_global_id(0) == 70)\nwhile (out[1] == 0) out[2] += 3;",
    "polling": "\nwhile (atomic_or(out, 0) == 0) {}",
    "barriers": "\nwhile (out[1] == 0) barrier(CLK_GLOBAL_MEM_FENCE);",
    "others at a barrier": "if (get_local_id(0) == 40)\nwhile (atomic_or(out, 0) == 0) {}\nbarrier(0);",
    "goto": "float x = out[0];\nagain: x = sin(x + 1e30f); if (x < 2) goto again;\nout[0] = x;",
}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", ENDLESS)
def test_it_names_the_loop(engine, name):
    words = launch(f"kernel void k(global int* out) {{ {ENDLESS[name]} }}", 6400, "out=zeros:4")
    errors = lockstep("run", *words, "--local=64", "--timeout=0.05", "--engine", engine, status=1).stderr
    assert errors.startswith("kernel.cl:2:") and errors.count("error") == 1
    assert "[timeout] kernel 'k' was stopped after 0.05 s, in this loop" in errors


@pytest.mark.parametrize("engine", ENGINES)
def test_it_ends_a_vast_launch_without_loops(engine):
    words = launch("kernel void k(global int* out) { atomic_inc(out); }", "1000000x1000000", "out=zeros:1")
    assert "[timeout]" in lockstep("run", *words, "--timeout=0.05", "--engine", engine, status=1).stderr


@pytest.mark.parametrize("engine", ENGINES)
def test_a_launch_that_ends_in_time_is_unchanged(engine):
    words = launch("""kernel void k(global int* out, int n) {
        local int sum;
        sum = 0;
        for (int i = 0; i < n; ++i) {
          barrier(CLK_LOCAL_MEM_FENCE);
          for (int j = 0; j < get_local_id(0) % 3; ++j) atomic_inc(&sum);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_group_id(0)] = sum; }""", 192, "out=zeros:2", "n=3000")
    lockstep("run", *words, "--local=96", "--timeout=100", "--engine", engine, "--expect=out=288000,288000")


def test_an_endless_kernel_compiles_without_it():
    launch("kernel void k() { for (;;) {} }", 1)
    lockstep("compile", "--emit=asm", "kernel.cl")


def test_the_host_goes_on():
    command = host("kernel void k(global int* out, int n) { while (out[0] != n) out[1]++; }", """
try:
    program.k(queue, (1,), None, out, np.int32(1)).wait()
except cl.Error:
    print("failed")
queue = cl.CommandQueue(context)
program.k(queue, (1,), None, out, np.int32(0)).wait()
print("went on")""")
    result = lockstep("exec", "--timeout=0.1", *command, status=1)
    assert result.stdout.split("\n")[:2] == ["failed", "went on"] and "[timeout]" in result.stderr


@pytest.mark.parametrize("value", ["-1", "soon", "nan", "1s"])
def test_bad_values_are_refused(value):
    assert "--timeout" in refusal("info", f"--timeout={value}")
