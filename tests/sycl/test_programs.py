"""Runs the programs that DPC++ has built from programs/. `./dev test-sycl` builds them and starts this."""

import os
import re
import sys
from pathlib import Path

import pytest

# The command line's tests lend their harness, and the fixture that keeps out the user's settings and cache.
sys.path.append(str(Path(__file__).parents[1] / "cli"))
from conftest import clean_surroundings  # noqa: E402, F401
from harness import BUILD, ENGINES, lockstep  # noqa: E402

BUILT = BUILD / "sycl"
SYCL_LS = Path(os.environ["DPCPP"]).resolve() / "bin" / "sycl-ls"
SOURCES = Path(__file__).parent / "programs"
NAMES = sorted(source.stem for source in SOURCES.glob("*.cpp"))
TIMED = [name for name in NAMES if name.startswith("timed_")]
PLAIN = [name for name in NAMES if name not in [*TIMED, "device", "faults", "output"]]

each_build = pytest.mark.parametrize("build", ["", "_debug"])
each_engine = pytest.mark.parametrize("engine", ENGINES)

# Each aspect that SYCL reports, with the program that relies on it.
ASPECTS = {
    "gpu": "device",
    "fp16": "numbers",
    "fp64": "numbers",
    "atomic64": "atomics",
    "ext_oneapi_atomic16": "atomics",
    "online_compiler": "specialisation",
    "online_linker": "specialisation",
    "queue_profiling": "events",
    "usm_device_allocations": "usm",
    "usm_host_allocations": "usm",
    "usm_shared_allocations": "usm",
    "usm_system_allocations": "usm",
    "usm_atomic_host_allocations": "atomics",
    "usm_atomic_shared_allocations": "atomics",
    "ext_intel_legacy_image": "images",
    "ext_oneapi_srgb": "images",
    "ext_oneapi_native_assert": "faults",
    "ext_oneapi_ballot_group": "subgroups",
    "ext_oneapi_fixed_size_group": "subgroups",
    "ext_oneapi_opportunistic_group": "subgroups",
    "ext_oneapi_tangle_group": "subgroups",
    "ext_oneapi_private_alloca": "specialisation",
    "ext_oneapi_virtual_functions": "objects",
}


def run(program, *arguments, settings=(), **options):
    return lockstep("exec", *settings, "--", BUILT / program, *arguments, **options)


def line_of(text):
    lines = (SOURCES / "faults.cpp").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


@each_engine
@pytest.mark.parametrize("program", [*PLAIN, *(name + "_debug" for name in PLAIN), *TIMED])
def test_results_are_right(program, engine):
    result = run(program, settings=["--engine", engine])
    assert (result.stdout.splitlines()[-1], result.stderr) == ("passed", "")


@each_build
@pytest.mark.parametrize("program", PLAIN)
def test_checks_find_nothing_in_a_correct_program(program, build):
    result = run(program + build, settings=["--check"])
    assert (result.stdout, result.stderr) == ("passed\n", "")


@pytest.mark.parametrize("program", ["buffers", "group_algorithms", "reductions", "usm", "work_groups"])
def test_a_correct_program_passes_a_sweep(program):
    assert "Compared:" in lockstep("sweep", "--sizes", "1,8,32,128", "--", BUILT / program).stdout


@each_engine
@each_build
def test_streams_and_printf(build, engine):
    first, *items, last = run("output" + build, settings=["--engine", engine]).stdout.splitlines()
    assert first == "stream -42 2.5 0.125 3 true 1, 2, 3 0xff"
    assert sorted(items) == [f"item {{{number}}}" for number in range(8)]
    assert last == "printf 7 1.50 text 1099511627776"


@each_engine
@each_build
def test_a_failed_assertion_fails_the_kernel(build, engine):
    assert run("faults" + build, "none", settings=["--engine", engine]).stdout == "passed\n"
    result = run("faults" + build, "assert", settings=["--engine", engine], status=1)
    assert result.stdout == "the kernel failed\n"
    assert "error: [assert]" in result.stderr and f"faults.cpp:{line_of('assert(')}: " in result.stderr
    assert "global id: [37,0,0], local id: [37,0,0] Assertion `id != job.limit` failed" in result.stderr


@each_build
@pytest.mark.parametrize("fault, settings, statement", [
    ("bounds", [], "job.data["), ("race", ["--check"], "slots[")])
def test_faults_are_caught(fault, settings, statement, build):
    report = run("faults" + build, fault, settings=settings, status=1).stderr
    assert f"[{fault}]" in report
    assert not build or f"faults.cpp:{line_of(statement)}:" in report


@pytest.mark.parametrize("kind, selector, variable", [
    ("gpu", "gpu", "opencl:*"), ("gpu", "default", "*:gpu"),
    ("cpu", "cpu", "opencl:*"), ("cpu", "default", "*:cpu"),
    ("accelerator", "accelerator", "opencl:*"), ("accelerator", "default", "*:fpga")])
def test_selectors_find_the_device(kind, selector, variable):
    environment = {"ONEAPI_DEVICE_SELECTOR": variable}
    result = run("device", selector, settings=["--device-type", kind], env=environment)
    assert result.stdout == f"Lockstep {kind}\npassed\n"


def aspects(*settings):
    listing = lockstep("exec", *settings, "--", SYCL_LS, "--verbose").stdout
    assert listing.startswith("[opencl:gpu]")
    return set(re.search(r"Aspects *: (.*)", listing)[1].split())


def test_each_aspect_has_a_program():
    assert aspects() == set(ASPECTS)
    assert set(ASPECTS.values()) <= set(NAMES)


def test_aspects_follow_the_profile(tmp_path):
    profile = tmp_path / "single.toml"
    profile.write_text("fp64 = false\n")
    assert aspects("--profile", profile) == set(ASPECTS) - {"fp64"}
