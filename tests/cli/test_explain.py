"""lockstep compile --explain"""

import re

from harness import launch, lockstep, refusal

SOURCE = """kernel void k(global const int* index, global const float* in, global float* out,
                              global int* count, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  float x = in[index[i]];
  out[index[i]] = x;
  atomic_xchg(&count[index[i]], i);
  if (x < 0) printf("%f", x);
}"""


def remarks(*words):
    """The kinds of remark by line, and the whole text."""
    text = lockstep("compile", "--explain", *words).stdout
    found = re.findall(r"kernel.cl:(\d+):\d+: remark: \[(.*?)\]", text)
    return {(int(line), kind) for line, kind in found}, text


def with_sizes(indices):
    return launch(SOURCE, 4096, f"zeros:{indices}", "zeros:4096", "zeros:4096", "zeros:4096", 4096)


def test_each_slow_way_has_its_line_and_reason():
    found, text = remarks(*with_sizes(4096))
    assert {(6, "scatter"), (7, "per-lane"), (8, "per-lane"), (5, "bounds-check")} <= found
    assert re.search(r":5:.*\[(gather|per-lane)\] read of 'in': each lane's address depends on a value", text)
    assert "atomic on 'count': the host has no vector atomics" in text


def test_the_sizes_decide_which_checks_remain():
    assert "read of 'index'" not in remarks(*with_sizes(4096))[1]
    _, text = remarks(*with_sizes(100))
    assert "read of 'index': the address was not proved to stay within its 400 bytes" in text
    assert "read of 'index': its size is not known" in remarks("kernel.cl")[1]


def test_a_plain_kernel_has_only_a_summary():
    words = launch("kernel void k(global int* a) { a[get_global_id(0)] *= 2; }", 4096, "zeros:4096")
    found, text = remarks(*words)
    assert not found and text.endswith("0 gather, 0 scatter, 0 per-lane, 0 bounds-check\n")


def test_listings_take_the_same_launch():
    words = launch("kernel void k(global int* a, int n) { a[0] = n; }", 1, "zeros:1", 123456)
    assert "123456" in lockstep("compile", "--emit=isa", *words).stdout
    assert "--global" in refusal("compile", "--explain", "kernel.cl", "--arg=zeros:1", "--arg=1")
    assert "--explain" in refusal("compile", *words)
