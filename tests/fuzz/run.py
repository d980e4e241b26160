"""Fuzzes the parsers, starting from the project's own kernels and from cases/."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
TOOL = ROOT / "build" / "bin" / "lockstep"
WORK = ROOT / "build" / "fuzz"
LONGEST_INPUTS = {
    "kernel": 16384, "shader": 16384, "binary": 4096, "isa": 8192, "npy": 1024,
    "printf": 128, "arguments": 128}


def compile_all(folder, patterns, options):
    for pattern in patterns:
        for source in sorted(ROOT.glob(pattern)):
            # A few of the tests' sources need options of their own, and are passed over.
            command = [TOOL, "compile", source, *options, "-o", folder / source.name]
            subprocess.run(command, capture_output=True)


def save_arrays(folder):
    grid = np.arange(6).reshape(2, 3)
    records = np.zeros(2, [("é", "<i4"), ("inner", [("x", "<f2", (3,))])])
    for index, array in enumerate([grid.astype(">f4"), grid.T, grid > 2, grid * 1j, records, np.int8(1)]):
        np.save(folder / str(index), array)


def make_seeds(target, folder):
    examples = ["kernels/examples/*.cl"]
    if target == "kernel":
        compile_all(folder, [*examples, "tests/kernels/cases/*.cl", "tests/kernels/cases/*.spvasm"],
                    ["--emit", "spirv"])
    elif target == "shader":
        compile_all(folder, ["tests/shaders/cases/*"], ["--emit", "spirv"])
    elif target == "binary":
        compile_all(folder, examples, [])
    elif target == "isa":
        compile_all(folder, [*examples, "kernels/bench/s*.cl"], ["--emit", "isa"])
    elif target == "npy":
        save_arrays(folder)
    # A seed that is cut short would only be refused.
    for seed in folder.iterdir():
        if seed.stat().st_size > LONGEST_INPUTS[target]:
            seed.unlink()


def fuzz(target, seconds):
    """Returns whether nothing was found."""
    corpus = WORK / "corpus" / target
    if not corpus.exists():
        corpus.mkdir(parents=True)
        make_seeds(target, corpus)
    command = [WORK / "fuzzer", f"-max_total_time={seconds}", f"-max_len={LONGEST_INPUTS[target]}",
               "-timeout=20", f"-artifact_prefix={WORK}/{target}-", corpus, *HERE.glob(f"cases/{target}")]
    return subprocess.run(command, env={**os.environ, "FUZZ_TARGET": target}).returncode == 0


def main():
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("--seconds", type=int, default=900, help="for each target (default 900)")
    parser.add_argument("--target", action="append", choices=LONGEST_INPUTS, help="only this; repeatable")
    options = parser.parse_args()
    failed = [target for target in options.target or LONGEST_INPUTS if not fuzz(target, options.seconds)]
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}. The inputs are in {WORK}.")


if __name__ == "__main__":
    main()
