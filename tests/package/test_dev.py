"""How ./dev gets its packages, with stand-ins for the programs that it runs."""

import shutil

import pytest
from commands import run
from harness import ROOT


@pytest.fixture
def dev(tmp_path):
    """Runs `./dev build` as an ordinary user who has only these programs, each given as a line of shell."""
    def start(status, **programs):
        folder = tmp_path / "bin"
        folder.mkdir()
        for name in "bash", "cat", "dirname", "env", "fmt", "mkdir", "nproc", "sed":
            (folder / name).symlink_to(shutil.which(name))
        for name, line in {"id": "echo 1000", "cmake": 'echo cmake "$@"', **programs}.items():
            program = folder / name.replace("_", "-")
            program.write_text(f"#!/bin/sh\n{line}\n")
            program.chmod(0o755)
        return run(shutil.copy(ROOT / "dev", tmp_path), "build", env={"PATH": folder}, status=status)

    return start


ALL_BUT_TBB = 'case "$*" in *libtbb-dev) exit 1 ;; *) echo installed ;; esac'


def test_only_what_is_missing_is_installed_and_only_that_takes_sudo(dev):
    lines = dev(0, dpkg_query=ALL_BUT_TBB, apt_get="exit 1", sudo='echo sudo "$@"').splitlines()
    elevated = [line for line in lines if line.startswith("sudo ")]
    assert len(elevated) == 2 and all("apt-get" in line for line in elevated)
    assert elevated[1].endswith("--no-install-recommends libtbb-dev")
    assert lines[-1].startswith("cmake --build")


@pytest.mark.parametrize("suites, adds_it", [("bookworm", True), ("bookworm bookworm-security", False)])
def test_the_security_archive_is_added_only_if_apt_lacks_it(dev, tmp_path, suites, adds_it):
    sources = f'printf "%s file:/mirror/debian/\\n" {suites}'
    output = dev(0, dpkg_query=ALL_BUT_TBB, apt_get=sources, sudo='echo sudo "$@"')
    assert ("SourceList" in output) == adds_it
    if adds_it:
        added = (tmp_path / "build" / "sources.list").read_text()
        assert added.endswith("deb file:/mirror/debian-security bookworm-security main\n")


def test_with_everything_there_sudo_is_not_needed(dev):
    assert "cmake --build" in dev(0, dpkg_query="echo installed", apt_get="exit 1")


def test_without_sudo_it_gives_the_command_for_root(dev):
    assert "apt-get install libtbb-dev" in dev(2, dpkg_query=ALL_BUT_TBB, apt_get="exit 1")


def test_it_names_the_packages_that_apt_cannot_install(dev):
    output = dev(2, dpkg_query=ALL_BUT_TBB, apt_get="exit 100", sudo='"$@"')
    assert "Debian 12" in output and "libtbb-dev" in output and "cmake -S" not in output


def test_on_another_distribution_it_names_the_packages_and_goes_on(dev):
    output = dev(0)
    assert "Debian 12" in output and "llvm-22-dev" in output and "cmake --build" in output
