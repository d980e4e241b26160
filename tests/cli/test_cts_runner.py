"""The runner of the conformance tests, on a suite that stands in for the CTS's harness."""

import sys
from pathlib import Path

import pytest

from harness import BUILD, ROOT, lockstep

SUITE = f"""#!{sys.executable}
import json, os, sys, time
test = sys.argv[1]
if test == "--list":
    print("\\tpasses\\n\\tskips\\n\\tfails\\n\\tquits\\n\\thangs")
    sys.exit()
print(os.environ["LOCKSTEP_ENGINE"], os.environ["LOCKSTEP_SUBGROUP_SIZE"], *sys.argv[2:])
if test == "hangs":
    time.sleep(600)
if test != "quits":
    result = dict(passes="pass", skips="skip", fails="fail")[test]
    with open(os.environ["CL_CONFORMANCE_RESULTS_FILENAME"], "w") as file:
        json.dump(dict(results={{test: result}}), file)
"""


@pytest.fixture(autouse=True)
def built_suite():
    program = Path("built cts/some/test_some")
    program.parent.mkdir(parents=True)
    program.write_text(SUITE)
    program.chmod(0o755)


def run_cts(*arguments, status):
    return lockstep(ROOT / "tests/conformance/run_cts.py", "built cts", *arguments, "--logs=logs",
                    "--driver", BUILD / "lib/liblockstep-icd.so", tool=sys.executable, status=status)


def test_each_engine_and_size_is_counted():
    lines = run_cts("some:passes,skips", "--sizes=1,64", status=0).stdout.splitlines()
    assert lines[::2] == [f"some, {engine}, size {size}: 1 pass, 0 fail, 1 skip"
                          for engine in ("interpreter", "jit") for size in (1, 64)]
    assert Path("logs/some-jit-64/passes.log").read_text() == "jit 64\n"


def test_a_suite_gets_its_own_options():
    output = run_cts("some:passes -a 'b c'", "some:passes", "--quick", "--engines=jit", status=0).stdout
    assert output.startswith("some --wimpy -a 'b c', jit, size 32: 1 pass")
    assert Path("logs/some---wimpy--a-b c-jit-32/passes.log").read_text() == "jit 32 --wimpy -a b c\n"
    assert Path("logs/some---wimpy-jit-32/passes.log").read_text() == "jit 32 --wimpy\n"


def test_the_only_test_of_a_suite_is_not_named():
    Path("built cts/some/test_some").write_text(
        SUITE.replace('test = sys.argv[1]', 'test = " ".join(sys.argv[1:]) or "passes"')
        .replace("\\tskips\\n\\tfails\\n\\tquits\\n\\thangs", "").replace("*sys.argv[2:]", "sys.argv[1:]"))
    run_cts("some", "--engines=jit", status=0)
    assert Path("logs/some-jit-32/passes.log").read_text() == "jit 32 []\n"


def test_a_test_with_no_verdict_fails():
    assert "0 pass, 2 fail" in run_cts("some:fails,quits", "--engines=jit", status=1).stdout
    assert "0 pass, 1 fail" in run_cts("some:hangs", "--engines=jit", "--timeout=0.2", status=1).stdout


@pytest.mark.parametrize("results", [
    '{"results": {"pas', '{"results": {"other": "pass"}}', '{"results": {"passes": "unknown"}}'])
def test_a_garbled_verdict_fails_only_its_test(results):
    writing = "json.dump(dict(results={test: result}), file)"
    Path("built cts/some/test_some").write_text(
        SUITE.replace(writing, f"file.write({results!r}) if test == 'passes' else {writing}"))
    assert "0 pass, 1 fail, 1 skip" in run_cts("some:passes,skips", "--engines=jit", status=1).stdout
    assert Path("logs/some-jit-32/passes.log").read_text().endswith("Ended with no verdict.\n")


def test_unknown_names_are_refused():
    assert "it has: some" in run_cts("other", status=2).stderr
    assert "has no test other" in run_cts("some:other", status=2).stderr
