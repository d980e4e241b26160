"""The Debian package, installed by dpkg into a folder."""

import re
import shutil
from pathlib import Path

import pytest
from commands import run
from harness import BUILD, EXAMPLES

pytestmark = pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="this is not Debian")


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder, umask=0o077)
    yield next(folder.glob("lockstep_*.deb"))
    shutil.rmtree(folder)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


def dpkg(root, *arguments):
    # The package's scripts call ldconfig, which must leave this machine's cache alone.
    stand_ins = root.parent / "bin"
    if not stand_ins.exists():
        stand_ins.mkdir()
        (stand_ins / "ldconfig").symlink_to(shutil.which("true"))
    run("dpkg", f"--root={root}", f"--admindir={root.parent}/database", "--log=/dev/null",
        "--force-not-root,depends,bad-path,script-chrootless", *arguments,
        env={"PATH": f"{stand_ins}:/usr/bin:/bin"})


def test_it_depends_on_what_it_loads_and_reads(package):
    needs = re.sub(r" \(.*?\)", "", run("dpkg-deb", "--field", package, "Depends")).strip().split(", ")
    helper = BUILD / "lib/lockstep/lockstep-compiler"
    headers = re.search(rb"/usr/[\w/.-]+/clang/[\d.]+/include", helper.read_bytes())[0].decode()
    clang = re.search(r"libclang-cpp\S+ => (\S+)", run("ldd", helper))[1]
    for file in Path(headers, "opencl-c-base.h"), Path(clang):
        assert run("dpkg-query", "--search", file.resolve()).partition(":")[0] in needs
    assert "ocl-icd-libopencl1 | libopencl1" in needs


def test_everyone_can_read_it(package):
    entries = [line.split()[:2] for line in run("dpkg-deb", "--contents", package).splitlines()]
    assert {owner for _, owner in entries} == {"root/root"}
    assert {mode for mode, _ in entries} == {"drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--", "lrwxrwxrwx"}


@pytest.mark.parametrize("removal", ["--remove", "--purge"])
def test_the_driver_is_registered_until_the_package_goes(package, root, removal):
    registration = root / "etc/OpenCL/vendors/lockstep.icd"
    dpkg(root, "--install", package)
    dpkg(root, "--install", package)  # To dpkg, this is an upgrade.
    driver = root / registration.read_text().strip().lstrip("/")
    assert "Lockstep" in run("clinfo", "--list", env={"OCL_ICD_VENDORS": driver})
    run(root / "usr/bin/lockstep", "run", EXAMPLES / "group_sum.cl", "--engine=jit", "--global=128",
        "--local=128", "--arg=iota:128", "--arg=zeros:1", "--expect=sums=8128")

    dpkg(root, removal, "lockstep")
    assert list(root.iterdir()) == []
