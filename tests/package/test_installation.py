"""An installation, as other projects use it."""

import re
import shlex
import sys
from pathlib import Path

import pytest
from commands import cached, configure, run
from harness import BUILD, ENGINES, EXAMPLES, ROOT

CONSUMER = Path(__file__).parent / "consumer"


def verdicts(output):
    """From the name of each test that CTest ran to whether it passed."""
    results = re.findall(r"Test +#\d+: (\S+) \.+ *(\S+)", output)
    return {name: verdict == "Passed" for name, verdict in results}


def test_everything_that_is_loaded_is_installed(prefix):
    def names(root):
        return sorted(file.name for file in (root / "lib" / "lockstep").iterdir())

    assert names(prefix) == names(BUILD)


def test_no_binary_looks_for_libraries_in_the_current_folder_or_the_build(prefix):
    for root in prefix, BUILD:
        for binary in root / "bin" / "lockstep", *root.glob("lib/*.so"), *root.glob("lib/lockstep/*"):
            for path in re.findall(r"(?:runpath|rpath): \[(.*)\]", run("readelf", "--dynamic", binary)):
                assert "" not in path.split(":") and str(BUILD) not in path, binary


def test_the_library_exports_only_the_api(prefix):
    symbols = run("nm", "--dynamic", "--defined-only", "--demangle", prefix / "lib" / "liblockstep.so")
    assert "lockstep::Device" in symbols
    assert not re.findall(r" \w (?:lockstep::(?:isa|frontend|device|engine|interpreter)|std|spv).*", symbols)


def test_shaders_run(prefix, tmp_path):
    (tmp_path / "double.comp").write_text("""#version 450
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer Data { int data[]; };
        void main() { data[gl_GlobalInvocationID.x] *= 2; }""")
    run(prefix / "bin" / "lockstep", "run", tmp_path / "double.comp", "--groups=1", "--arg=data=iota:4",
        "--expect=data=0,2,4,6")


def test_a_second_run_comes_from_the_cache(prefix, tmp_path):
    def run_and_list_entries():
        run(prefix / "bin" / "lockstep", "run", EXAMPLES / "even_odd.cl", "--global=2", "--arg=iota:2",
            "--expect=data=0,-1", "--engine=jit", f"--cache-dir={tmp_path}")
        return {file: file.stat().st_ino for file in tmp_path.rglob("*")}

    first = run_and_list_entries()
    assert len(first) >= 2 and run_and_list_entries() == first


def test_the_debugger_works(prefix):
    launch = [prefix / "share/doc/lockstep/kernels/examples/even_odd.cl", "--global=8", "--arg=iota:8"]
    output = run(prefix / "bin" / "lockstep", "debug", *launch, input="break 5\nrun\nprint value + 70\n")
    assert "$1 = 70" in output


def test_every_part_has_the_same_version(prefix):
    version = run("pkg-config", "--modversion", "lockstep", env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"})
    assert version.strip() == cached("CMAKE_PROJECT_VERSION")
    assert run(prefix / "bin" / "lockstep", "--version") == "lockstep " + version
    assert f"\n## {version}" in (ROOT / "CHANGELOG.md").read_text()


def test_pkg_config(prefix, tmp_path):
    flags = run("pkg-config", "--cflags", "--libs", "lockstep",
                env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"})
    run(cached("CMAKE_CXX_COMPILER"), "-std=c++20", CONSUMER / "vector_add.cpp", *shlex.split(flags),
        "-o", tmp_path / "vector_add")
    for engine in ENGINES:
        run(tmp_path / "vector_add", env={"LD_LIBRARY_PATH": prefix / "lib", "LOCKSTEP_ENGINE": engine})


def test_find_package(prefix, tmp_path):
    configure(CONSUMER, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path, "--parallel", "1")
    assert len(verdicts(run("ctest", "--test-dir", tmp_path))) == 10
    run(prefix / "bin" / "lockstep", "sweep", "--sizes", "8,32", "--", tmp_path / "vector_add")

    # By itself the kit goes through every size, and under CTest each test has one.
    assert "10 assertions" in run(tmp_path / "subgroup_test")
    assert "3 assertions" in run("ctest", "--test-dir", tmp_path, "--verbose", "-R", r"subgroups\.size_4")


@pytest.mark.parametrize("is_installed", [True, False])
def test_ctest_runs_a_plain_program_at_each_size(prefix, tmp_path, is_installed):
    host = f'"{sys.executable}" "{EXAMPLES}/group_sum.py" "{EXAMPLES}/group_sum_32.cl"'
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.20)
        project(plain LANGUAGES NONE)
        find_package(lockstep REQUIRED)
        enable_testing()
        lockstep_add_test(NAME sum COMMAND {host} SIZES 16 32
                          PROPERTIES PASS_REGULAR_EXPRESSION "8128 24512" ENVIRONMENT PYOPENCL_NO_CACHE=1)
        lockstep_add_test(NAME idle COMMAND true SIZES 8)
        lockstep_add_test(NAME words COMMAND printf "<%s>" "a b" "c;d" SIZES 8)
        """)
    build = tmp_path / "build"
    configure(tmp_path, build, f"-DCMAKE_PREFIX_PATH={prefix if is_installed else BUILD}")
    output = run("ctest", "--test-dir", build, "-L", "lockstep", "--output-on-failure", status=8)
    assert verdicts(output) == {
        "sum.size_16": False, "sum.size_32": True, "idle.size_8": False, "words.size_8": False}
    assert "<a b><c;d>" in output
