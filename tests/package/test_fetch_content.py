"""Lockstep as a part of another project.

A second build would take minutes. These tests show instead that it would run the same commands as the first,
and then lend it the first one's results.
"""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from commands import cached, configure, run
from harness import BUILD, ROOT

PARENT = Path(__file__).parent / "parent"
SOURCES = ["docs", "emulator", "frontend", "include", "isa", "kernels", "tests", "*.md", "*.txt", "LICENSE"]
FETCHED_SOURCE = "_deps/lockstep-src"
FETCHED_BUILD = "_deps/lockstep-build"
LOADED = [file.relative_to(BUILD) for file in BUILD.glob("lib/lockstep/*")]
# With no build type, so that one of Lockstep's would show.
NO_CHOICES = ["-DCMAKE_BUILD_TYPE=", "-DCMAKE_CXX_FLAGS="]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The URL of the sources as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    git = ["git", "--git-dir", folder, "--work-tree", ROOT]
    env = {"GIT_CONFIG_GLOBAL": "/dev/null"}
    run("git", "init", "--bare", "--initial-branch=main", folder)
    run(*git, "add", *(path for pattern in SOURCES for path in ROOT.glob(pattern)), env=env, cwd=ROOT)
    run(*git, "-c", "user.name=test", "-c", "user.email=", "commit", "--message=Sources", env=env)
    return folder.as_uri()


@pytest.fixture(scope="module")
def parent(repository, tmp_path_factory):
    build = tmp_path_factory.mktemp("parent")
    query = build / ".cmake/api/v1/query/codemodel-v2"
    query.parent.mkdir(parents=True)
    query.touch()
    configure(PARENT, build, f"-DLOCKSTEP_URL={repository}", *NO_CHOICES)
    yield build
    shutil.rmtree(build)


def planned(build, target="all"):
    return run("ninja", "-C", build, "-t", "commands", target).splitlines()


def compilations(commands, source, build):
    """The compiler's flags and source in each command, without those that a user chooses for a build."""
    chosen = {"-Werror", *cached("CMAKE_CXX_FLAGS").split()}
    found = set()
    for command in commands:
        command = command.replace(str(build), "BUILD").replace(str(source), "SOURCE")
        words = shlex.split(re.sub(r" -MD -MT \S+ -MF \S+| -o \S+", "", command))
        if "-c" in words and words[-1].startswith("SOURCE/"):
            found.add(frozenset(word for word in words if word.startswith(("-", "SOURCE/"))) - chosen)
    return found


def test_nothing_leaks_into_the_parent(parent):
    assert cached("CMAKE_BUILD_TYPE", parent) == cached("CMAKE_CXX_FLAGS", parent) == ""
    assert not (parent / "compile_commands.json").exists() and not (parent / "CPackConfig.cmake").exists()

    own = next(command for command in planned(parent) if command.endswith("/vector_add.cpp"))
    assert {word for word in shlex.split(own.partition(" -MD ")[0]) if word.startswith("-")} == {
        "-Wpedantic", "-ffast-math", "-std=gnu++20", f"-I{parent / FETCHED_SOURCE}/include"}

    model = json.loads(next(parent.glob(".cmake/api/v1/reply/codemodel-*")).read_text())
    targets = [target["name"] for target in model["configurations"][0]["targets"]]
    assert [name for name in targets if not name.startswith("lockstep")] == ["vector_add"]
    assert "Total Tests: 2" in run("ctest", "--test-dir", parent, "--show-only")
    assert not any(f"{FETCHED_SOURCE}/tests/" in command for command in planned(parent))
    assert "Installing" not in run("cmake", "--install", parent, "--prefix", parent / "prefix")


@pytest.mark.skipif(cached("CMAKE_BUILD_TYPE") != "Release", reason="there is no like build to compare with")
def test_lockstep_is_compiled_as_it_is_by_itself(parent):
    fetched = compilations(planned(parent), parent / FETCHED_SOURCE, parent / FETCHED_BUILD)
    alone = [entry["command"] for entry in json.loads((BUILD / "compile_commands.json").read_text())]
    assert len(fetched) > 100
    assert fetched - compilations(alone, ROOT, BUILD) == set()


def assert_parts_are_built(parent, root):
    for target, files in ("vector_add", LOADED), ("all", ["bin/lockstep", "lib/liblockstep-icd.so"]):
        commands = " ".join(planned(parent, target))
        for file in files:
            assert f" -o {root}/{file} " in commands


def test_a_user_may_choose_the_generator_and_the_flags(repository, tmp_path):
    configure(PARENT, tmp_path, f"-DLOCKSTEP_URL={repository}", "-DCMAKE_DEFAULT_BUILD_TYPE=Release",
              "-DCMAKE_CXX_FLAGS=-Ofast -fstack-protector", generator="Ninja Multi-Config")
    assert_parts_are_built(tmp_path, f"{FETCHED_BUILD}/Release")
    for command in planned(tmp_path, "lockstep_isa"):
        if command.endswith(".cpp"):
            assert " -fstack-protector " in command and " -Ofast " not in command


def test_a_program_finds_the_helper_and_the_jit(parent):
    assert_parts_are_built(parent, FETCHED_BUILD)
    for file in *BUILD.glob("lib/*.so*"), *LOADED, "bin/lockstep":
        copy = parent / FETCHED_BUILD / (BUILD / file).relative_to(BUILD)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(BUILD / file, copy, follow_symlinks=False)
    (parent / "programs").mkdir(exist_ok=True)
    for command in planned(parent):
        if "vector_add.dir" in command:
            output = parent / re.search(r" -o (\S+)", command)[1]
            output.parent.mkdir(parents=True, exist_ok=True)
            run("sh", "-c", command, cwd=parent)
    run(parent / "programs" / "vector_add", env={"LOCKSTEP_ENGINE": "jit"})
    run("ctest", "--test-dir", parent, "--no-tests=error", "--output-on-failure")
