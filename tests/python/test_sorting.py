import cv2
import numpy as np
import pytest
from cv2.imgstats import RECORDS_COLUMNS, RECORDS_ELEMENTS, RECORDS_ROWS, RECORDS_WITHIN_ROWS, SORT_WHOLE
from numpy.testing import assert_array_equal


@pytest.mark.parametrize("shape", [(0,), (40,), (5, 9), (2, 3, 4), (2, 3, 4, 5)])
def test_sorts_are_numpys(lib, holed, shape):
    keys = holed(*shape).round(1)
    assert_array_equal(lib.sort(keys), np.sort(keys), strict=True)
    assert_array_equal(lib.sort(keys, cv2.SORT_EVERY_COLUMN), np.sort(keys, 0))
    assert_array_equal(lib.sortIdx(keys, cv2.SORT_DESCENDING), np.int32(np.argsort(-keys, stable=True)), strict=True)
    assert_array_equal(lib.sortIdx(keys, SORT_WHOLE).ravel(), np.argsort(keys, None, stable=True))


def test_sort_by_key_moves_any_type(lib, holed, rng):
    keys = holed(50)
    values = [rng.integers(0, 2**60, 50), holed(50, 4), holed(50, 2, 3), rng.random(50) < 0.5]
    order = np.argsort(keys, stable=True)
    sorted_keys, (*moved, columns) = lib.sortByKey(keys, [*values, values[1].T])
    assert_array_equal(sorted_keys, keys[order])
    assert_array_equal(columns, values[1][order].T)
    for ours, array in zip(moved, values, strict=True):
        assert_array_equal(ours, array[order], strict=True)


def test_a_square_needs_its_records(lib):
    keys, square = np.float32([2, 1]), np.int32([[1, 2], [3, 4]])
    with pytest.raises(cv2.error, match="records"):
        lib.sortByKey(keys, [square])
    assert_array_equal(lib.sortByKey(keys, [square], records=[RECORDS_COLUMNS])[1][0], square[:, ::-1])


def test_gather(lib, rng):
    src = rng.integers(0, 2**60, (4, 5, 6))
    indices = rng.integers(0, 4, (2, 3))
    assert_array_equal(lib.gather(src, indices, RECORDS_ELEMENTS), np.take(src, indices), strict=True)
    assert_array_equal(lib.gather(src, indices, RECORDS_ROWS), src[indices], strict=True)
    assert_array_equal(lib.gather(src, indices, RECORDS_COLUMNS), src[..., indices], strict=True)
    within = rng.integers(0, 6, (4, 5, 2))
    assert_array_equal(lib.gather(src, within, RECORDS_WITHIN_ROWS), np.take_along_axis(src, within, -1))


def test_top_k(lib, rng):
    scores = rng.random((2, 3, 40), np.float32)
    values, indices = lib.topK(scores, 5)
    assert_array_equal(indices, np.argsort(-scores)[..., :5])
    assert_array_equal(values, -np.sort(-scores)[..., :5])
    values, _, count = lib.topK(scores, 240, whole=True, smallest=True, threshold=0.5, returnCount=True)
    assert_array_equal(values[:count], np.sort(scores[scores <= 0.5]))
