import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BUILD, ENGINES, EXAMPLES, TOOL, host, lockstep, refusal

LIST_PLATFORMS = [sys.executable, "-c", "import pyopencl; print(*(p.name for p in pyopencl.get_platforms()))"]
GROUP_SUM = ["--", sys.executable, EXAMPLES / "group_sum.py", EXAMPLES / "group_sum.cl"]


def test_lockstep_is_the_only_platform():
    others = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors", "OCL_ICD_FILENAMES": "other.so"}
    result = lockstep("exec", "--", *LIST_PLATFORMS, env=others)
    assert result.stdout == "Lockstep\n"
    assert "no kernel ran" in result.stderr
    assert "OCL_ICD_FILENAMES" not in lockstep("exec", "env", env=others).stdout


def test_clinfo_has_no_failed_query():
    output = lockstep("exec", "--", "clinfo").stdout
    assert "Lockstep" in output and ": error " not in output


@pytest.mark.parametrize("engine", ENGINES)
def test_pyopencl_adds_a_million_floats_exactly(engine):
    command = host((EXAMPLES / "vector_add.cl").read_text(), """
import pyopencl.array as array
a, b = np.random.default_rng(1).standard_normal((2, 1_000_000), np.float32)
buffers = [array.to_device(queue, data) for data in (a, b, np.zeros_like(a))]
program.vector_add(queue, a.shape, None, *(buffer.data for buffer in buffers), np.int32(a.size))
assert buffers[2].get().tobytes() == (a + b).tobytes()""")
    assert "no kernel ran" not in lockstep("exec", "--engine", engine, *command).stderr


def test_settings_reach_the_command():
    command = host("kernel void k(global int* out) { out[get_global_id(0)] = get_sub_group_size(); }", """
program.k(queue, (64,), (64,), out)
cl.enqueue_copy(queue, values, out)
print(values[0])""")
    assert lockstep("exec", "--subgroup-size", "4", *command).stdout == "4\n"


def test_words_and_input_reach_the_command_untouched():
    words = ["$HOME; ls", "", "--engine", "--", "[a,b]"]
    script = "import sys; print(sys.argv[1:], input())"
    assert lockstep("exec", "--", sys.executable, "-c", script, *words, input="hi").stdout == f"{words} hi\n"


def test_the_status_is_the_commands():
    lockstep("exec", "--", "sh", "-c", "exit 42", status=42)
    lockstep("exec", "--", "sh", "-c", "kill -SEGV $$", status=-signal.SIGSEGV)


def test_a_fault_turns_success_into_failure():
    source = "kernel void k(global int* out) { out[0] = out[64]; }"
    run = "program.k(queue, (1,), None, out)\nqueue.finish()\n"
    assert "[bounds]" in lockstep("exec", *host(source, run), status=1).stderr
    lockstep("exec", *host(source, run + "sys.exit(7)"), status=7)


def test_signals_are_passed_on_and_nothing_is_left_behind():
    script = "import signal; signal.signal(15, lambda *_: exit(9)); print(flush=True); signal.pause()"
    with subprocess.Popen([TOOL, "exec", "--", sys.executable, "-c", script], stdout=subprocess.PIPE,
                          env={**os.environ, "TMPDIR": os.getcwd()}) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait(30) == 9
    assert os.listdir() == []


def test_bad_usage_is_explained():
    assert "cannot run 'no-such-program'" in refusal("exec", "--", "no-such-program")
    assert "COMMAND" in refusal("exec")
    assert "--frobnicate" in refusal("exec", "--frobnicate", "--", "true")
    assert "LOCKSTEP_THREADS" in refusal("exec", "--", "true", env={"LOCKSTEP_THREADS": "many"})
    assert "the command comes first" in refusal("--threads=1", "exec", "--", "true")
    assert "run" in refusal()
    assert "'runn' is not a command" in refusal("runn", "kernel.cl")


def test_registration_comes_and_goes():
    vendors = {"OCL_ICD_VENDORS": str(Path("vendors").absolute())}
    lockstep("register", "--vendors", "vendors")
    assert subprocess.check_output(LIST_PLATFORMS, env={**os.environ, **vendors}, text=True) == "Lockstep\n"
    assert "yes, in" in lockstep("info", env=vendors).stdout
    lockstep("unregister", "--vendors", "vendors")
    assert os.listdir("vendors") == []
    assert "not registered" in lockstep("unregister", "--vendors", "vendors").stdout


def test_info_follows_the_settings():
    rows = [row.split() for row in lockstep("info", "--subgroup-size=8", "--threads=1").stdout.splitlines()]
    assert ["Subgroup", "size", "8"] in rows and ["Threads", "1"] in rows and ["cl_khr_fp64"] in rows
    assert lockstep("--version").stdout.split() == ["lockstep", rows[0][1]]


def test_an_installation_can_be_moved():
    subprocess.run(["cmake", "--install", BUILD, "--prefix", "first"], check=True, capture_output=True)
    moved = Path("first").rename("somewhere élse").absolute()
    Path("link").symlink_to(moved / "bin" / "lockstep")
    assert str(moved) in lockstep("info", tool="./link").stdout
    assert lockstep("exec", "--engine=jit", *GROUP_SUM, tool="./link").stdout == "8128 24512 40896 57280\n"


def test_a_profile_may_have_no_images():
    Path("plain.toml").write_text("images = false")
    source = "#if __IMAGE_SUPPORT__ || __opencl_c_images\n#error\n#endif\nkernel void k(global int* out) {}"
    lockstep("exec", "--profile=plain.toml", *host(source, """
program.k(queue, (1,), None, out)
assert not context.devices[0].image_support and "image" not in context.devices[0].extensions
assert not cl.get_supported_image_formats(context, cl.mem_flags.READ_ONLY, cl.mem_object_type.IMAGE2D)"""))


@pytest.mark.parametrize("name, default", [
    ("ONEAPI_DEVICE_SELECTOR", "opencl:*"), ("SYCL_DEVICE_ALLOWLIST", ""),
    ("SYCL_REDUCTION_PREFERRED_WORKGROUP_SIZE", "*:32")])
def test_sycl_variables_are_set_unless_the_user_has(name, default, monkeypatch):
    monkeypatch.delenv(name, raising=False)
    assert lockstep("exec", "--", "printenv", name).stdout == default + "\n"
    assert lockstep("exec", "--", "printenv", name, env={name: "mine"}).stdout == "mine\n"
