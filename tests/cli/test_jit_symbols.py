"""LOCKSTEP_JIT_SYMBOLS, as gdb and perf meet it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from debugging import CALLS, kernel
from harness import TOOL, lockstep, refusal


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_gdb_sees_the_names_and_lines_of_compiled_code():
    commands = ["set breakpoint pending on", "break kernel.cl:11", "run", "backtrace 1"]
    words = ["gdb", "-nx", "-batch", *(f"--eval-command={command}" for command in commands), "--args"]
    result = subprocess.run([*words, TOOL, "run", "--engine", "jit", *kernel(CALLS, 4)], text=True,
                            capture_output=True, timeout=120,
                            env={**os.environ, "LOCKSTEP_JIT_SYMBOLS": "gdb", "LD_PRELOAD": ""})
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
