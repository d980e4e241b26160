"""Which launches --engine auto compiles. Machine code in the cache shows that one was."""

from pathlib import Path

import pytest
from harness import host, launch, lockstep


def was_compiled():
    """The program itself is the cache's first entry."""
    return len(list(Path(".cache/lockstep").glob("*.lockstep-cache"))) > 1


def run_loop(loop, size, count):
    source = f"kernel void k(global long* out, long n) {{ long x = 1; {loop} x = x * 3 + 1; *out = x; }}"
    lockstep("run", *launch(source, size, "out=1,1000", f"n={count}"), f"--local={size}", "-q")


@pytest.mark.parametrize("loop, size, count", [
    ("for (long i = 0; i < n; i++)", 1, 1_000_000),
    ("for (long i = 0; i < n; i++)", 1024, 100_000),
    ("for (int i = 1000000; i > 0; i--)", 1, 0),
    ("for (int i = 0; i < 1 << n; i++)", 1, 20),
    ("for (long i = 0; i < n; i++) for (long j = 0; j < n; j++) for (long k = 0; k < n; k++)", 1, 100),
    ("for (long i = 0; i < out[1] * 1000; i++)", 1, 0),
    ("for (float t = 0; t < n; t += 0.0001f)", 1, 100),
])
def test_one_long_work_group_is_compiled(loop, size, count):
    run_loop(loop, size, count)
    assert was_compiled()


@pytest.mark.parametrize("loop", [
    "", "for (long i = 0; i < n; i++)", "for (int i = get_local_size(0); i > 0; i /= 2)",
    "for (int i = get_global_id(0); i < (int)n; i += get_global_size(0))"])
def test_a_short_launch_is_interpreted(loop):
    run_loop(loop, 64, 100)
    assert not was_compiled()


@pytest.mark.parametrize("counts, is_long", [([10], False), ([10, 10_000_000], True)])
def test_a_long_launch_after_a_short_one_is_compiled(counts, is_long):
    source = "kernel void k(global int* out, int n) { for (int i = 0; i < n; i++) out[0] = out[0] * 3 + 1; }"
    launches = f"k = program.k\nfor n in {counts}: k(queue, (1,), None, out, np.int32(n))"
    lockstep("exec", *host(source, launches))
    assert was_compiled() == is_long
