import os
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import TOOL, copy_kernel, launch, lockstep, refusal

TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "long": "i8",
         "ulong": "u8", "half": "f2", "float": "f4", "double": "f8"}
POINT = np.dtype([("tag", "i1"), ("größe", "f4", (2,))], align=True)


def copying(element="float", count=1):
    return ["run", *launch(copy_kernel(element), count, "in.npy", f"zeros:{count}")]


def round_trip(element, array, version=None):
    """The array as the kernel saw it, and as the tool saves it again."""
    with open("in.npy", "wb") as file:
        np.lib.format.write_array(file, array, version)
    lockstep(*copying(element, array.size), "--save=out=out.npy", "--save=in=again.npy")
    return np.load("out.npy"), np.load("again.npy")


@pytest.mark.parametrize("element", TYPES)
def test_every_type_in_big_endian_fortran_order(element):
    array = np.asfortranarray(np.arange(24).reshape(2, 3, 4).astype(">" + TYPES[element]))
    seen, again = round_trip(element, array)
    assert seen.dtype == TYPES[element] and seen.tolist() == list(range(24))
    assert again.tolist() == array.tolist()


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("shape", [(), (5,), (1, 2, 1)])
def test_every_version_keeps_the_shape(version, shape):
    assert round_trip("float", np.ones(shape, np.float32), version)[1].shape == shape


def test_booleans_are_uchars_and_complex_numbers_are_pairs():
    assert round_trip("uchar", np.array([True, False]))[0].tolist() == [1, 0]
    seen, again = round_trip("float2", np.array([1 + 2j, 3j], np.complex64))
    assert seen.tolist() == [[1, 2], [0, 3]] and again.tolist() == [1 + 2j, 3j]


def test_structs_keep_their_fields():
    np.save("in.npy", np.array([(1, (2, 3)), (4, (5, 6))], POINT))
    source = """typedef struct { char tag; float size[2]; } Point;
        kernel void k(global Point* p) { p[get_global_id(0)].size[1] += p[get_global_id(0)].tag; }"""
    lockstep("run", *launch(source, 2, "in.npy"), "--save=p=out.npy")
    assert np.load("out.npy")["größe"].tolist() == [[2, 4], [5, 10]]
    larger = launch(source.replace("[2]", "[3]"), 2, "in.npy")
    assert "have 12 bytes, but the kernel's have 16" in refusal("run", *larger)


@pytest.mark.parametrize("order", "CF")
def test_structs_may_be_big_endian_nested_and_oddly_named(order):
    inner = [(">x", ">i2"), ("y", "<i2")]
    array = np.zeros((2, 3), [("name", "S4"), ("pair", inner, (2,)), ("z", ">c8")], order)
    array["name"], array["z"] = b"abc", 1 + 2j
    array["pair"][">x"] = array["pair"]["y"] = np.arange(12).reshape(2, 3, 2)
    np.save("größe: 1, 2 = a.npy", array)
    source = """typedef struct { char name[4]; struct { short x, y; } pair[2]; float z[2]; } S;
        kernel void k(global S* s, global int* out) {
          S own = s[get_global_id(0)];
          out[get_global_id(0)] = own.pair[1].x * 1000 + own.pair[0].y * 10 + own.z[1] + own.name[0] - 'a';
        }"""
    words = launch(source, 6, "s=größe: 1, 2 = a.npy", "zeros:6")
    lockstep("run", *words, "--expect=out=1002,3022,5042,7062,9082,11102", "--save=s=again.npy")
    assert (np.load("again.npy") == array).all()


def test_expected_structs_are_compared_member_by_member():
    np.save("in.npy", np.zeros(2, POINT))
    expected = np.full(2 * POINT.itemsize, 0xAA, np.uint8).view(POINT)
    expected["tag"], expected["größe"] = 0, [[0, 0], [0, 1.001]]
    np.save("expected.npy", expected)
    source = """typedef struct { char tag; float size[2]; } Point;
        kernel void k(global Point* p) { p[1].size[1] = 1; }"""
    words = ["run", *launch(source, 1, "in.npy"), "--expect=p=expected.npy"]
    assert "1 of 6 values\n  p[1] at byte 8 is 1, expected 1.001\n" in lockstep(*words, status=1).stderr
    lockstep(*words, "--rtol=0.01")


@pytest.mark.parametrize("array, cause", [
    (np.ones(4), "the dtype of in.npy is float64, but float needs float32"),
    (np.ones(4, np.int32), "int32"),
    (np.zeros(4, POINT), "structured"),
    (np.array(["text"]), "no counterpart"),
    (np.array([None]), "no counterpart"),
    (np.ones(0, np.float32), "empty"),
])
def test_unsuitable_arrays_are_refused(array, cause):
    np.save("in.npy", array)
    assert cause in refusal(*copying())


@pytest.mark.parametrize("damage, cause", [
    (lambda data: data[:-1], "truncated"),
    (lambda data: data[:40], "truncated"),
    (lambda data: data[:7], "truncated"),
    (lambda data: data + b"more", "too long"),
    (lambda data: b"", "not a NumPy"),
    (lambda data: data[:6] + b"\x09" + data[7:], "version is 9"),
    (lambda data: data.replace(b"shape", b"shope"), "no 'shape'"),
    (lambda data: data.replace(b"(4,)", b"(-4)"), "shape is malformed"),
    (lambda data: data.replace(b"}", b" "), "header is malformed"),
    (lambda data: data[:10] + b"[" * 118 + data[128:], "nested too deeply: the limit is 32"),
    (lambda data: data[:6] + b"\2\0\xff\xff\xff\xff" + data[10:], "longer than 1048576 bytes"),
])
def test_damaged_files_are_refused(damage, cause):
    np.save("in.npy", np.ones(4, np.float32))
    Path("in.npy").write_bytes(damage(Path("in.npy").read_bytes()))
    assert cause in refusal(*copying())


def test_saving_keeps_links_and_permissions():
    np.save("in.npy", np.ones(1, np.float32))
    Path("real.npy").touch(0o640)
    Path("link.npy").symlink_to("real.npy")
    lockstep(*copying(), "--save=out=link.npy")
    assert Path("link.npy").is_symlink() and np.load("real.npy").tolist() == [1]
    assert Path("real.npy").stat().st_mode & 0o777 == 0o640


def test_saving_follows_links_to_folders_and_to_new_files():
    np.save("in.npy", np.ones(1, np.float32))
    Path("far/away").mkdir(parents=True)
    Path("near").symlink_to("far/away")
    Path("link.npy").symlink_to("new.npy")
    lockstep(*copying(), "--save=out=near/../out.npy", "--save=in=link.npy")
    assert np.load("far/out.npy") == np.load("new.npy") == 1
    assert "named twice" in refusal(*copying(), "--save=in=new.npy", "--save=out=link.npy")


def test_saving_to_standard_output_keeps_what_its_file_holds():
    np.save("in.npy", np.ones(1, np.float32))
    Path("log").write_text("precious")
    with open("log", "a") as log:
        subprocess.run([TOOL, *copying(), "--save=out=/dev/stdout"], stdout=log, check=True)
    assert Path("log").read_bytes().startswith(b"precious\x93NUMPY")


def test_a_failed_save_replaces_no_file():
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    for name in ["a.npy", "b.npy"]:
        Path(name).write_text("precious")
    words = launch(copy_kernel("float"), 1, "zeros:1", "zeros:1000000")
    errors = refusal("run", *words, "--save=in=a.npy", "--save=out=b.npy", preexec_fn=limit_file_size)
    assert "cannot write 'b.npy'" in errors
    assert Path("a.npy").read_text() == Path("b.npy").read_text() == "precious"
    assert sorted(os.listdir()) == ["a.npy", "b.npy", "kernel.cl"]
