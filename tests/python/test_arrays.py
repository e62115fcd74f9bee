"""How arrays go in and come out."""

import gc
import re
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal

VIEWS = [
    lambda a: a[1:, 2:, 1:4],
    lambda a: a[::2, ::3],
    lambda a: a[..., ::2],
    lambda a: a[..., 1],
    lambda a: a[:, :1],
    lambda a: a.swapaxes(0, 2),
    lambda a: a.swapaxes(0, 1),
]


@pytest.mark.parametrize("view", VIEWS)
def test_views(lib, rng, view):
    whole = rng.random((5, 7, 6), np.float32)
    src, expected = view(lib.put(whole)), view(whole)
    assert_array_equal(lib.get(lib.ns.nanMedianAxis(src, 1)), np.median(expected, 1))
    assert_array_equal(lib.get(lib.ns.nanMedian(src)), np.median(expected, 0))
    assert_array_equal(lib.get(lib.ns.sort(src)), np.sort(expected))
    assert lib.ns.nanMinMax(src) == (expected.min(), expected.max())


def test_numpy_oddities(rng):
    values = rng.random((5, 6), np.float32)
    unaligned = np.frombuffer(b"x" + values.tobytes(), np.float32, offset=1).reshape(5, 6)
    record = np.zeros((5, 6), "u1, f4")
    record["f1"] = values
    for same in (values.astype(">f4"), unaligned, record["f1"], values[::-1, ::-1].copy()[::-1, ::-1], values.tolist()):
        assert_array_equal(cv2.imgstats.nanMedianAxis(same, 0), np.median(values, 0))
    assert_array_equal(cv2.imgstats.nanMedian(np.broadcast_to(values, (3, 5, 6))), values)


def test_dst_is_written_where_it_is(lib, rng):
    src = rng.random((4, 5, 6), np.float32)
    parent = lib.put(np.zeros((5, 8), np.float32))
    view = parent[:, 1:7]
    assert lib.ns.nanMedian(lib.put(src), view) is view
    assert_array_equal(lib.get(parent), np.pad(np.median(src, 0), ((0, 0), (1, 1))))
    lib.ns.nanMedianAxis(lib.put(src), 2, parent[:4, :5])
    assert_array_equal(lib.get(parent)[:4, :5], np.median(src, 2))
    keys = lib.put(src.copy())
    lib.ns.sort(keys, dst=keys)
    assert_array_equal(lib.get(keys), np.sort(src))


@pytest.mark.parametrize("dst", [np.ones((5, 7), np.float32), np.ones((5, 6), np.float64)])
def test_a_wrong_dst_is_refused_and_kept(lib, dst):
    given = lib.put(dst)
    with pytest.raises(ValueError, match=r"dst must be \(5, 6\) float32"):
        lib.ns.nanMedian(lib.put(np.zeros((3, 5, 6), np.float32)), given)
    assert (lib.get(given) == 1).all()


def test_errors(lib):
    frames = np.zeros((3, 2, 2), np.float32)
    with pytest.raises(cv2.error, match="q must") as raised:
        lib.nanQuantile(frames, 2.0)
    assert raised.value.func == "nanQuantile"
    with pytest.raises(cv2.error, match="rule"):
        lib.nanMedian(frames, rule=7)
    for nothing in ([], frames[:0]):
        with pytest.raises(cv2.error, match="frames"):
            lib.nanMedian(nothing)
    with pytest.raises(ValueError, match="'counts'"):
        lib.nanMedian(frames, outputs=["counts"])
    with pytest.raises(TypeError, match="complex64"):
        lib.nanMedian(frames.astype(np.complex64))


def test_what_would_give_a_wrong_result_is_refused():
    values = np.float32([1, 2, 3])
    with pytest.raises(TypeError, match="masked array"):
        cv2.imgstats.nanMedianAxis(np.ma.masked_equal(values, 1))
    with pytest.raises(TypeError, match="array of numbers"):
        cv2.imgstats.nanMedianAxis(["a", "b"])
    with pytest.raises(ValueError, match="writeable"):
        cv2.imgstats.sort(values, dst=np.broadcast_to(values, 3))
    if cv2.getVersionMajor() == 4:
        with pytest.raises(TypeError, match="int64"):
            cv2.imgstats.sort(np.int64([2**32, 1]))


def test_shapes_must_agree_before_they_are_flattened(lib):
    src, other = np.zeros((2, 3, 4, 5), np.float32), np.zeros((3, 2, 4, 5), np.uint8)
    for call in (
        lambda: lib.nanMinMax(src, mask=other),
        lambda: lib.topK(src, 1, mask=other),
        lambda: lib.nanMedian([src, np.float32(other)]),
        lambda: lib.nanMedian([src], masks=[other]),
        lambda: lib.gather(src, np.int32(other), cv2.imgstats.RECORDS_WITHIN_ROWS),
        lambda: lib.tonemap(src[..., :3]),
    ):
        with pytest.raises(ValueError, match=r"but is \([23], [23], 4, [35]\)"):
            call()


def test_a_refused_frame_stays_out_of_the_window(lib):
    push = lib.wrap(lib.ns.createTemporalMedian(3).push)
    with pytest.raises(ValueError, match="dst must"):
        push(np.float32([100, 100]), np.zeros(5, np.float32))
    assert_array_equal(push(np.float32([0, 0])), [0, 0])


def test_threads_may_share_an_object():
    window, frame = cv2.imgstats.createTemporalMedian(5), np.ones((200, 200), np.float32)

    def use(_):
        window.reset()
        return (window.push(frame) == 1).all()

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(use, range(400)))


def test_arrays_are_released(lib):
    src = lib.put(np.ones((3, 4), np.float32))
    result = lib.ns.nanMedianAxis(src, 0)
    watched = [weakref.ref(src), weakref.ref(result)]
    del src, result
    gc.collect()
    assert [reference() for reference in watched] == [None, None]


def test_every_public_function_is_bound():
    modules = Path(__file__).parents[2] / "modules"
    for module, package in (("imgstats", cv2.imgstats), ("cudaimgstats", cv2.cuda)):
        if package is cv2.imgstats or hasattr(package, "_imgstats"):
            text = "".join(
                header.read_text() for header in (modules / module / "include/opencv2" / module).glob("*.hpp")
            )
            names = set(re.findall(r"^CV_EXPORTS \S+ (\w+)\(", text, re.MULTILINE))
            assert len(names) > 30
            assert names <= set(dir(package))


def test_stubs_catch_a_wrong_keyword(tmp_path):
    pytest.importorskip("mypy")
    program = "from cv2.imgstats import tonemap\ntonemap([1.0], bias=1.0).shape\ntonemap([1.0], bais=1.0)\n"
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "-c", program]
    report = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path).stdout
    errors = [line for line in report.splitlines() if "error:" in line]
    assert len(errors) == 1
    assert 'Unexpected keyword argument "bais"' in errors[0]
