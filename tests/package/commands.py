import os
import subprocess

from harness import BUILD


def run(*command, status=0, env=None, **options):
    """Returns what it printed, on both streams."""
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=600,
                            env={**os.environ, **(env or {})}, **options)
    assert result.returncode == status, result.stdout
    return result.stdout


def cached(name, build=BUILD):
    """The value of a variable in CMake's cache."""
    lines = (build / "CMakeCache.txt").read_text().splitlines()
    return next(line.partition("=")[2] for line in lines if line.startswith(name + ":"))


def configure(source, build, *options, generator="Ninja"):
    """Configures another project, for the compiler that built Lockstep."""
    run("cmake", "-S", source, "-B", build, "-G", generator,
        f"-DCMAKE_CXX_COMPILER={cached('CMAKE_CXX_COMPILER')}", *options)
