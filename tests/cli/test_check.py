"""--check, --seed, --report and --suppressions, as users meet them. tests/check has the kernels' faults."""

import json
import re
from pathlib import Path

import pytest
from harness import ENGINES, ROOT, host, launch, lockstep, refusal

REVERSE = """\
int mirror(local int* tile) {
  return tile[63 - get_local_id(0)];
}
kernel void reverse(global int* out) {
  local int tile[64];
  tile[get_local_id(0)] = 1;
  out[get_global_id(0)] = mirror(tile);
}
"""

RUN = "program.k(queue, (64,), None, {})"
INCREMENT = """kernel void k(global int* out, global int* in) {
  out[get_global_id(0)] = in[get_global_id(0)] + 1;
}"""


def reverse(*options, **how):
    return lockstep("run", *launch(REVERSE, 64, "zeros:64"), "--quiet", *options, **how)


def errors(result):
    return [line for line in result.stderr.splitlines() if "error: [" in line]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_report_shows_both_accesses_and_the_calls(engine):
    assert reverse("--check", "--engine", engine, status=1).stderr == """\
kernel.cl:2:10: error: [race] read at byte 252 of local variable 'tile' races with a write \
by another subgroup, in work-item (0) (work-group (0), subgroup 0, lane 0) of kernel 'reverse' (64 times)
    2 |   return tile[63 - get_local_id(0)];
      |          ^
kernel.cl:7:27: note: in 'mirror', called from here
    7 |   out[get_global_id(0)] = mirror(tile);
      |                           ^
kernel.cl:6:25: note: the other access is this write, in work-item (63) (work-group (0), subgroup 1, lane 31)
    6 |   tile[get_local_id(0)] = 1;
      |                         ^
"""


def test_only_the_kinds_asked_for_are_found():
    reverse()
    reverse("--check=bounds,barrier,subgroup,api")
    assert "[uninit]" in reverse("--check=uninit", status=1).stderr
    assert "[race]" in reverse(env={"LOCKSTEP_CHECK": "1"}, status=1).stderr
    reverse("--check=none", env={"LOCKSTEP_CHECK": "all"})
    assert "'races' is not one of all, bounds, race" in reverse("--check=races", status=2).stderr


def test_writes_of_one_value_are_reported_on_request():
    words = launch("kernel void k(global int* out) { *out = 1; }", 64, "zeros:1")
    lockstep("run", "--check", *words)
    assert "of the same value" in lockstep("run", *words, "--check=same-value", status=1).stderr


def test_an_uninitialised_value_is_traced_to_its_variable():
    source = "\ufeffkernel void k(global int* out) {\r\n\tint /* é */ x;\r\n\t*out = x;\r\n}"
    report = lockstep("run", *launch(source, 1, "zeros:1"), "--check", status=1).stderr
    assert report.endswith(
        "note: the value comes from variable 'x'\n    2 | \tint /* é */ x;\n      | \t            ^\n")
    words = launch(INCREMENT, 4, "zeros:4", "undefined:4")
    assert "from byte 0 of argument 'in'" in lockstep("run", *words, "--check", status=1).stderr


def test_shaders_are_checked():
    source = """#version 450
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer B { uint data[]; };
        void main() {
          data[gl_LocalInvocationIndex] = 1;
          %s barrier();
          data[64 + gl_LocalInvocationIndex] = data[63 - gl_LocalInvocationIndex];
        }"""
    lockstep("run", *launch(source % "memoryBarrierBuffer();", 64, "zeros:128", file="a.comp"), "--check")
    result = lockstep("run", *launch(source % "", 64, "zeros:128", file="a.comp"), "--check", status=1)
    assert re.match(r"a\.comp:7:\d+: error: \[race\]", result.stderr)


def test_the_report_is_json_or_sarif():
    reverse("--check", "--report", "a b.json", status=1)
    [fault] = json.loads(Path("a b.json").read_text())["faults"]
    assert (fault["kind"], fault["kernel"], fault["line"], fault["count"]) == ("race", "reverse", 2, 64)
    assert (fault["work_item"], fault["memory"], fault["offset"]) == ([0], "local variable 'tile'", 252)
    assert [note["line"] for note in fault["notes"]] == [7, 6]

    reverse("--check", "--report", "r.sarif", status=1)
    sarif = json.loads(Path("r.sarif").read_text())
    [result] = sarif["runs"][0]["results"]
    assert (sarif["version"], result["ruleId"], len(result["relatedLocations"])) == ("2.1.0", "race", 2)
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": 2, "startColumn": 10}

    reverse("--report", "a b.json")
    assert json.loads(Path("a b.json").read_text())["faults"] == []
    assert "does not end in .json" in reverse("--report", "r.txt", status=2).stderr
    assert "cannot write the report" in reverse("--report", "missing/r.json", status=2).stderr


def test_exec_and_sweep_gather_one_report():
    command = host(REVERSE, "for _ in range(3): program.reverse(queue, (64,), (64,), out)")
    result = lockstep("exec", "--check", "--report", "r.json", *command, status=1)
    assert len(errors(result)) == 1 and "return tile[63" in result.stderr
    assert [fault["count"] for fault in json.loads(Path("r.json").read_text())["faults"]] == [3 * 64]

    words = launch(REVERSE, 64, "zeros:64")
    result = lockstep("sweep", *words, "--sizes=8,64", "--check", "--report=r.json", status=1)
    assert "[race]" in result.stdout
    assert {fault["kind"] for fault in json.loads(Path("r.json").read_text())["faults"]} == {"race"}


# Never change the sample: add one for a new version.
def test_suppressions_of_version_1_still_work():
    reverse("--check", "--suppressions", ROOT / "tests/check/suppressions_1.toml")


@pytest.mark.parametrize("rule, status", [
    ('kind = "race"\nline = 2', 0), ('kind = "race"\nline = 6\nfile = "kernel.cl"', 0),
    ('kernel = "rev*"', 0),
    ('kind = "uninit"', 1), ('kind = "race"\nline = 3', 1), ('kernel = "other"', 1), ('file = "el.cl"', 1)])
def test_a_suppression_must_match_in_every_part(rule, status):
    Path("s.toml").write_text(f"version = 1\n[[suppress]]\n{rule}\n")
    reverse("--check", "--suppressions", "s.toml", status=status)


@pytest.mark.parametrize("pattern", [
    "'é #1.cl'", '"é #1.cl"', r'"é[\" ]#1.cl"', "'" * 3 + "é #1.cl" + "'" * 3, '"""é[" ]\\\n  #1.cl"""'])
def test_suppressions_as_people_save_them(pattern):
    text = f"# It's COMMENT\nversion = 1\n[[suppress]]\nfile = {pattern}  # COMMENT\n".replace("\n", "\r\n")
    Path("my süppressions.toml").write_bytes(text.encode("utf-8-sig").replace(b"COMMENT", b"caf\xe9"))
    words = launch(REVERSE, 64, "zeros:64", file="é #1.cl")
    lockstep("run", *words, "--check", "--suppressions", "my süppressions.toml")


def test_a_suppression_may_name_a_kernel_as_messages_do():
    words = launch(REVERSE.replace("reverse", "_ZTS7Reverse"), 64, "zeros:64") + ["--kernel=_ZTS7Reverse"]
    assert "of kernel 'Reverse'" in lockstep("run", *words, "--check", status=1).stderr
    Path("s.toml").write_text("version = 1\n[[suppress]]\nkernel = 'Reverse'")
    lockstep("run", *words, "--check", "--suppressions", "s.toml")


@pytest.mark.parametrize("text, complaint", [
    ("", "s.toml:1:1: suppressions must start with 'version = 1'"),
    ("version = 2", "version 2 is from a later release"),
    ("version = 1\n[[suppress]]", "s.toml:2:1: this entry says nothing"),
    ("version = 1\n[[suppress]]\nkind = 'races'", "s.toml:3:8: 'races' is not one of bounds"),
    ("version = 1\n# Why\n[[suppress]]\nkind = 'assert'", "s.toml:4:8: 'assert' faults fail their launch"),
    pytest.param("version = 1\n" + "a." * 200_000 + "b = 1", "at most 1024 dots", id="deep"),
    ("version = 1\n[[suppress]]\nlines = 3", "'lines' is not one of kind"),
    ("version = 1\n[[suppress]]\nline = -3", "'line' must be a whole number"),
    ("version = 1\n[[*suppress]]", "s.toml:2:"),
    ("version = 1\n[suppress", "s.toml:2:")])
def test_bad_suppressions_are_refused(text, complaint):
    Path("s.toml").write_text(text)
    assert complaint in refusal("info", "--suppressions", "s.toml")


@pytest.mark.parametrize("preparation, is_defined", [
    ("pass", False),
    ("cl.enqueue_copy(queue, fresh, values)", True),
    ("cl.enqueue_copy(queue, fresh, values[:63])", False),
    ("cl.enqueue_fill_buffer(queue, fresh, np.int32(1), 0, 256)", True),
    ("cl.enqueue_copy(queue, fresh, cl.Buffer(context, 0, 256))", False),
    ("cl.enqueue_map_buffer(queue, fresh, cl.map_flags.WRITE, 0, 64, np.int32)[0].base.release(queue)", True),
    (RUN.format("fresh, out"), True)])
def test_what_the_host_has_written_is_followed(preparation, is_defined):
    statements = ["fresh = cl.Buffer(context, 0, 256)", preparation, RUN.format("out, fresh")]
    command = host(INCREMENT, "\n".join(statements))
    result = lockstep("exec", "--check", *command, status=0 if is_defined else 1)
    assert all("[uninit]" in line for line in errors(result))


def test_misuse_by_the_host_is_reported():
    result = lockstep("exec", "--check", *host(INCREMENT, f"""
flags = cl.mem_flags
{RUN.format("cl.Buffer(context, flags.READ_ONLY, 256), out")}
mapped = cl.enqueue_map_buffer(queue, out, cl.map_flags.WRITE, 128, 32, np.int32)[0]
{RUN.format("cl.Buffer(context, 0, 256), out")}
try:
    cl.Buffer(context, 0, 0)
except cl.Error:
    pass"""), status=1)
    gists = [re.sub(r".*error: |, in work-item.*|: a buffer.*", "", line) for line in errors(result)]
    assert sorted(gists) == [
        "[api] clCreateBuffer",
        "[api] read at byte 128 of argument 'in', which is mapped for writing",
        "[bounds] write at byte 0 of argument 'out', which is read-only"]


@pytest.mark.parametrize("allocation", [
    "cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)", "cl.SVMAllocation(context, 256, 0, 0)"])
def test_use_after_release_is_reported_at_the_access(allocation):
    result = lockstep("exec", "--check", *host(INCREMENT, f"""
memory, kernel = {allocation}, program.k
kernel.set_args(out, memory)
memory.release()
cl.enqueue_nd_range_kernel(queue, kernel, (64,), None)"""), status=1)
    [error] = errors(result)
    assert re.match(r"program\.cl:2:\d+: error: \[bounds\] .* 'in', whose memory has been released", error)


def test_a_bad_cluster_size_is_refused_unless_it_is_checked():
    source = "kernel void k(global int* out) { out[0] = sub_group_clustered_reduce_max(1, 3); }"
    words = launch(source, 8, "zeros:1")
    assert "a cluster size of 3 is not a power of two" in refusal("run", *words)
    assert "[subgroup] the cluster size 3" in lockstep("run", *words, "--check", status=1).stderr


def test_the_debugger_stops_at_a_fault():
    Path("commands").write_text("run\nbacktrace\n")
    words = launch(REVERSE, 64, "zeros:64")
    result = lockstep("debug", *words, "--check=race", "--commands", "commands", status=1)
    assert "[race] read at byte" in result.stdout and re.search(r"#0 .*reverse", result.stdout)


def test_a_seed_shuffles_work_groups_and_subgroups_repeatably():
    source = """kernel void k(global int* order, global int* count) {
        if (get_sub_group_local_id() == 0) order[atomic_inc(count)] = get_global_id(0) / 32; }"""
    words = launch(source, 1024, "zeros:32", "zeros:1") + ["--local=128", "--print=order", "--full"]

    def order(seed, engine="auto"):
        text = lockstep("run", *words, "--seed", str(seed), "--engine", engine).stdout
        return [int(number) for number in re.sub(r"\[.*?\]|order: int", "", text).split()]

    first = order(1)
    assert sorted(first) == list(range(32)) and first != order(2)
    assert all(order(1, engine) == first for engine in ENGINES)
    groups = [subgroup // 4 for subgroup in first]
    assert groups != sorted(groups) and [subgroup % 4 for subgroup in first] != [0, 1, 2, 3] * 8


def test_a_deadlock_that_a_seed_causes_is_reported():
    source = """kernel void k(global int* done) {
        int turn = %s;
        if (turn > 0) while (atomic_or(&done[turn - 1], 0) == 0) continue;
        atomic_xchg(&done[turn], 1); }"""
    options = ["--local=1", "--seed=3", "--quiet"]
    lockstep("run", *launch(source % "atomic_inc(&done[16])", 16, "zeros:17"), *options)
    result = lockstep("run", *launch(source % "get_group_id(0)", 16, "zeros:17"), *options, status=1)
    assert re.match(r"kernel\.cl:3:\d+: error: \[barrier\] deadlock", result.stderr)
