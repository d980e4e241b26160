"""The cache on disk, as users meet it."""

import os
import resource
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import BUILD, host, launch, lockstep, refusal

HELPER, JIT = "lockstep-compiler", "liblockstep-jit.so"


def storing(value, before=""):
    source = f"{before}\nkernel void k(global int* out) {{ out[0] = {value}; }}"
    return launch(source, 1, "out=zeros:1") + ["--engine=jit"]


def gives(value, words, *more, **options):
    return lockstep("run", *words, *more, f"--expect=out={value}", **options)


def entries(folder=".cache/lockstep"):
    return sorted(Path(folder).glob("*.lockstep-cache"))


def identities():
    return [entry.stat().st_ino for entry in entries()]


@pytest.fixture
def installed():
    """A copy of the tool whose compilers can be spoilt."""
    for part in ["bin/lockstep", f"lib/lockstep/{HELPER}", f"lib/lockstep/{JIT}"]:
        Path("copy", part).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(BUILD / part, Path("copy", part))
    return "copy/bin/lockstep"


def spoil(name, keep_time):
    path = Path("copy/lib/lockstep", name)
    before = path.stat()
    path.unlink()  # It may still be running.
    path.write_bytes(bytes(before.st_size))
    if keep_time:
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_warm_start_needs_neither_compiler(installed):
    gives(7, storing(7), tool=installed)
    spoil(HELPER, keep_time=True)
    spoil(JIT, keep_time=True)
    gives(7, storing(7), tool=installed)
    refusal("run", *storing(8), tool=installed)


@pytest.mark.parametrize("part", [HELPER, JIT])
def test_another_build_shares_nothing(installed, part):
    gives(7, storing(7), tool=installed)
    spoil(part, keep_time=False)
    assert part in refusal("run", *storing(7), tool=installed)


def test_the_driver_uses_it_too():
    command = host("kernel void k(global int* out) { out[get_global_id(0)] = 1; }",
                   "program.k(queue, (64,), None, out)")
    lockstep("exec", "--engine=jit", "--cache-dir=mine", *command)
    assert len(entries("mine")) == 2 and not entries()


def test_options_arguments_and_devices_count():
    for value in [1, 2]:
        gives(value, storing("N"), f"-DN={value}")
        gives(value, launch("kernel void k(global int* out, int n) { *out = n; }", 1, "zeros:1", value),
              "--engine=jit")
        gives(value, storing("get_max_sub_group_size()"), f"--subgroup-size={value}")
    words = storing("N", "#ifdef cl_khr_fp64\n#define N 1\n#else\n#define N 0\n#endif")
    gives(1, words)
    gives(0, words, "--profile=apple")


def test_the_instruction_set_counts():
    gives(7, storing(7), env={"LOCKSTEP_SIMD": "baseline"})
    gives(7, storing(7))
    assert len(entries()) == (3 if " avx2 " in Path("/proc/cpuinfo").read_text() else 2)


def test_headers_count_as_do_those_that_appear():
    words = storing("N", '#include "n.h"') + ["-Ifirst", "-Isecond"]
    for value, path in enumerate(["second/n.h", "second/n.h", "first/n.h", "n.h"]):
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(f"#define N {value}")
        os.utime(path, (0, 0))
        gives(value, words)
    Path("n.h").unlink()
    gives(2, words)


def test_asking_for_a_header_counts():
    words = storing("N", '#if __has_include("a/n.h")\n#define N 1\n#else\n#define N 0\n#endif')
    gives(0, words)
    Path("a").mkdir()
    Path("a/n.h").touch()
    gives(1, words)


def test_the_time_is_never_stale():
    words = launch("kernel void k() { printf(__TIME__); }", 1)
    first = lockstep("run", *words).stdout
    time.sleep(1.1)
    assert lockstep("run", *words).stdout != first


def test_warnings_and_faults_come_back_the_same():
    words = storing("out[1]", "#warning careful")
    cold = lockstep("run", *words, status=1).stderr
    stored = identities()
    assert "careful" in cold and "kernel.cl:2:" in cold
    assert lockstep("run", *words, status=1).stderr == cold
    assert identities() == stored


@pytest.mark.parametrize("damage", [
    lambda data: b"", lambda data: data[:-1], lambda data: data[:len(data) // 2], lambda data: data + b"x",
    lambda data: data[:-200] + bytes(byte ^ 1 for byte in data[-200:])])
def test_damaged_entries_are_replaced(damage):
    gives(7, storing(7))
    damaged = {entry: damage(entry.read_bytes()) for entry in entries()}
    for entry, data in damaged.items():
        entry.write_bytes(data)
    assert gives(7, storing(7)).stderr == ""
    assert all(entry.read_bytes() != data for entry, data in damaged.items())


def test_it_is_private():
    gives(7, storing(7), umask=0)
    assert all(path.stat().st_mode & 0o77 == 0 for path in [Path(".cache/lockstep"), *entries()])
    for entry in entries():
        entry.chmod(0o666)
    gives(7, storing(7))
    assert [entry.stat().st_mode & 0o77 for entry in entries()] == [0, 0]


def test_it_stays_within_its_size_and_keeps_what_is_used():
    Path(".cache/lockstep").mkdir(parents=True)
    Path(".cache/lockstep/notes.txt").write_text("mine")
    gives(0, storing(0), "--cache-size=1")
    kept = set(entries())
    for value in range(1, 12):
        gives(value, storing(value, "//" + "x" * 150_000), "--cache-size=1")
        assert kept <= set(entries())
        assert sum(entry.stat().st_size for entry in entries()) <= 1 << 20
        gives(0, storing(0), "--cache-size=1")
    assert len(entries()) > 4
    assert Path(".cache/lockstep/notes.txt").read_text() == "mine"


def test_processes_share_it():
    words = storing("N", "//" + "x" * 150_000)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda value: gives(value, words, f"-DN={value}", "--cache-size=1"), [*range(6)] * 3))


def test_it_can_be_moved_or_switched_off():
    gives(7, storing(7), env={"LOCKSTEP_CACHE_SIZE": "0"})
    assert not Path(".cache").exists()
    gives(7, storing(7), "--cache-dir", "my caché/inner")
    assert len(entries("my caché/inner")) == 2
    gives(7, storing(7), env={"XDG_CACHE_HOME": "", "HOME": os.getcwd()})
    assert len(entries()) == 2


def test_a_folder_that_takes_nothing_does_no_harm():
    assert gives(7, storing(7), "--cache-dir=kernel.cl/cache").stderr == ""
    gives(7, storing(7), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert not entries()


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, lambda path: os.symlink("nowhere", path)])
def test_other_things_in_the_place_of_its_files_do_no_harm(make):
    gives(7, storing(7))
    for path in list(Path(".cache/lockstep").iterdir()):
        path.unlink()
        make(path)
    assert gives(7, storing(7)).stderr == ""
    assert not Path(".cache/lockstep/nowhere").exists()
