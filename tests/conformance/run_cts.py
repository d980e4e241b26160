#!/usr/bin/env python3
"""Runs suites of a built Khronos OpenCL-CTS on Lockstep, and counts the tests that pass, fail and skip."""

import argparse
import collections
import itertools
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

DEFAULT_DRIVER = Path(__file__).resolve().parents[2] / "build/lib/liblockstep-icd.so"
RESULTS = ("pass", "fail", "skip")


class UsageError(Exception):
    pass


class Suite(NamedTuple):
    name: str
    program: Path
    tests: list[str]
    options: list[str]
    takes_names: bool


def find_suite(folder: Path, request: str, environment: dict[str, str]) -> Suite:
    """The request is SUITE or SUITE:TEST,TEST, and then any options for the suite's program."""
    try:
        selection, *options = shlex.split(request)
    except ValueError as error:
        raise UsageError(f"'{request}' is not a suite with its options") from error
    name, _, chosen = selection.partition(":")
    programs = {path.name.removeprefix("test_"): path.resolve() for path in folder.rglob("test_*")
                if path.is_file() and os.access(path, os.X_OK)}
    if name not in programs:
        raise UsageError(f"{folder} has no suite '{name}'; it has: {', '.join(sorted(programs)) or 'none'}")
    listing = subprocess.run([programs[name], "--list"], env=environment, capture_output=True, text=True)
    listed = [line.strip() for line in listing.stdout.splitlines() if line.startswith("\t")]
    if not listed:
        raise UsageError(f"{programs[name]} --list names no tests: {listing.stderr.strip()}")
    tests = chosen.split(",") if chosen else listed
    if unknown := set(tests) - set(listed):
        raise UsageError(f"{name} has no test {', '.join(sorted(unknown))}; it has: {', '.join(listed)}")
    # The suite of conversions has one test. Given that test's name, it checks nothing, and passes.
    return Suite(name, programs[name], tests, options, takes_names=len(listed) > 1)


def read_verdict(path: Path, test: str) -> str | None:
    """One of RESULTS, if the file that the suite wrote has one for the test."""
    try:
        verdict = json.loads(path.read_text())["results"][test]
    except (OSError, ValueError, KeyError):
        return None
    return str(verdict) if verdict in RESULTS else None


def run_test(suite: Suite, test: str, environment: dict[str, str], log: Path, timeout: float) -> str:
    """Each test has a process and a cache of its own, so that a crash or a hang fails only that one."""
    with tempfile.TemporaryDirectory() as scratch, log.open("w") as output:
        verdicts = Path(scratch) / "results.json"
        command = [str(suite.program), *([test] if suite.takes_names else []), *suite.options]
        try:
            process = subprocess.run(
                command, cwd=suite.program.parent, stdout=output, stderr=output, timeout=timeout,
                env=environment | {"CL_CONFORMANCE_RESULTS_FILENAME": str(verdicts),
                                   "LOCKSTEP_CACHE_DIR": str(Path(scratch) / "cache")})
        except subprocess.TimeoutExpired:
            print(f"Stopped after {timeout:g} seconds.", file=output)
            return "fail"
        if process.returncode != 0:
            print(f"Ended with status {process.returncode}.", file=output)
            return "fail"
        if (verdict := read_verdict(verdicts, test)) is None:
            print("Ended with no verdict.", file=output)
        return verdict or "fail"


def run_suite(suite: Suite, environment: dict[str, str], logs: Path, timeout: float, label: str) -> bool:
    """Prints a line of counts, and one for each test that did not pass. Returns whether none failed."""
    logs.mkdir(parents=True, exist_ok=True)
    results = {test: run_test(suite, test, environment, logs / f"{test}.log", timeout)
               for test in suite.tests}
    counts = collections.Counter(results.values())
    print(f"{label}: " + ", ".join(f"{counts[result]} {result}" for result in RESULTS), flush=True)
    for test, result in results.items():
        if result != "pass":
            print(f"  {result}: {logs / test}.log", flush=True)
    return counts["fail"] == 0


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("folder", type=Path, help="where the test_SUITE programs are, at any depth")
    parser.add_argument("suites", nargs="+", metavar="'SUITE[:TEST,...] [OPTION...]'",
                        help="a suite, with any options of its own in the same word")
    parser.add_argument("--quick", action="store_true", help="run every suite in the CTS's wimpy mode")
    parser.add_argument("--driver", type=Path, default=DEFAULT_DRIVER, help="Lockstep's ICD library")
    parser.add_argument("--engines", default="interpreter,jit", help="separated by commas")
    parser.add_argument("--sizes", default="32", help="subgroup sizes, separated by commas")
    parser.add_argument("--logs", type=Path, default="build/cts-logs", help="folder for each test's output")
    parser.add_argument("--timeout", type=float, default=1800, help="seconds allowed for one test")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    if not arguments.driver.is_file():
        raise UsageError(f"there is no driver at {arguments.driver}: build it, or name it with --driver")
    environment = os.environ | {"OCL_ICD_VENDORS": str(arguments.driver.resolve())}
    suites = [find_suite(arguments.folder, request, environment) for request in arguments.suites]
    if arguments.quick:
        suites = [suite._replace(options=["--wimpy", *suite.options]) for suite in suites]
    passed = True
    for suite, engine, size in itertools.product(suites, arguments.engines.split(","),
                                                 arguments.sizes.split(",")):
        settings = {"LOCKSTEP_ENGINE": engine, "LOCKSTEP_SUBGROUP_SIZE": size}
        title = [suite.name, *suite.options]
        logs = arguments.logs / "-".join([*title, engine, size]).replace("/", "_")
        passed &= run_suite(suite, environment | settings, logs, arguments.timeout,
                            f"{shlex.join(title)}, {engine}, size {size}")
    return 0 if passed else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (UsageError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
