"""Times the timed_ programs on Lockstep and on Intel's CPU runtime, and prints a table."""

import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

ROUNDS = 5


def measure(command, environment, times):
    start = time.perf_counter()
    output = subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout
    whole = 1000 * (time.perf_counter() - start)
    for _, kernel, milliseconds in (line.split() for line in output.splitlines() if line.startswith("time ")):
        times[kernel].append(float(milliseconds))
    times[f"All of `{command[-1].name}`"].append(whole)


def main(build, intel):
    libraries = [Path(os.environ["DPCPP"], "lib"), intel / "lib"]
    on_intel = {**os.environ, "ONEAPI_DEVICE_SELECTOR": "opencl:cpu",
                "LD_LIBRARY_PATH": ":".join(map(str, libraries)),
                "OCL_ICD_VENDORS": str(intel / "etc/OpenCL/vendors")}
    ours, theirs = defaultdict(list), defaultdict(list)
    for program in sorted((build / "sycl").glob("timed_*")):
        for _ in range(ROUNDS):
            # DPC++ keeps no compiled code between runs, so neither does Lockstep here.
            measure([build / "bin" / "lockstep", "exec", "--cache-size=0", "--", program], os.environ, ours)
            measure([program], on_intel, theirs)
    print("| Kernel | Lockstep, ms | Intel, ms | Times as fast |\n|---|---:|---:|---:|")
    for name in ours:
        own, peer = statistics.median(ours[name]), statistics.median(theirs[name])
        print(f"| {name} | {own:.3g} | {peer:.3g} | {peer / own:.1f} |")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
