"""LOCKSTEP_SIMD, which keeps the engines from the host's widest vectors."""

from pathlib import Path

import pytest
from harness import lockstep, refusal

HOST_FEATURES = Path("/proc/cpuinfo").read_text().split()


@pytest.mark.parametrize("limit, feature, widest, too_wide", [
    ("avx2", "avx2", "ymm", "zmm"), ("baseline", "sse2", "xmm", "ymm")])
def test_machine_code_keeps_to_the_limit(limit, feature, widest, too_wide):
    if feature not in HOST_FEATURES:
        pytest.skip(f"the host lacks {feature}")
    Path("kernel.cl").write_text("kernel void k(global float* a) { a[get_global_id(0)] *= 3; }")
    assembly = lockstep("compile", "--emit=asm", "kernel.cl", env={"LOCKSTEP_SIMD": limit}).stdout
    assert widest in assembly and too_wide not in assembly


def test_an_unknown_limit_is_refused():
    assert "baseline, avx2, avx512" in refusal("info", env={"LOCKSTEP_SIMD": "mmx"})
