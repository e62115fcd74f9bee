import cv2
import numpy as np
import pytest
from cv2.imgstats import INFER_SEGMENTS, POOL_MAX, POOL_MEAN, POOL_SUM, SAMPLE_NEAREST
from numpy.testing import assert_allclose, assert_array_equal


def sums(values, cells, count):
    table = np.zeros((count, *values.shape[cells.ndim :]))
    np.add.at(table, cells, values)
    return table


def test_statistics_are_scipys(lib, rng):
    ndimage = pytest.importorskip("scipy.ndimage")
    image = rng.random((30, 40), np.float32)
    labels = rng.integers(0, 9, image.shape)
    names = {"min": "minimum", "median": "median", "sum": "sum_labels", "mean": "mean", "variance": "variance"}
    peak, *others, where = lib.segmentPool(image, labels, INFER_SEGMENTS, POOL_MAX, outputs=[*names, "argmax"])
    assert_array_equal(peak, ndimage.maximum(image, labels, range(9)))
    assert_array_equal(image.flat[where], peak)
    for ours, name in zip(others, names.values(), strict=True):
        assert_allclose(ours, getattr(ndimage, name)(image, labels, range(9)), 1e-6)


@pytest.mark.parametrize(("points", "channels"), [((50,), ()), ((50,), (4,)), ((6, 9), ()), ((6, 9), (3,))])
def test_pooling_plans_and_painting(lib, rng, points, channels):
    values = rng.random(points + channels, np.float32)
    labels = rng.integers(0, 5, points)
    table = lib.segmentPool(values, labels, 5, POOL_SUM)
    assert table.shape == (5, *channels)
    assert_allclose(table, sums(values, labels, 5), 1e-6)
    assert_array_equal(lib.segmentUnpool(table, labels), table[labels], strict=True)
    plan = lib.createPoolPlan(labels, 5)
    assert_allclose(lib.wrap(plan.pool)(values, POOL_SUM), table, 1e-6)
    lib.wrap(plan.update)(4 - labels)
    assert_allclose(lib.wrap(plan.pool)(values, POOL_SUM), table[::-1], 1e-6)


def test_wide_labels_do_not_wrap(lib):
    labels = np.int64([0, 2**32, -(2**32), 1])
    assert_array_equal(lib.segmentPool(np.float32([1, 2, 4, 8]), labels, 2, POOL_SUM), [1, 8])
    assert_array_equal(lib.segmentPool(np.float32([1, 2]), np.uint32([2**32 - 1, 0]), 1, POOL_SUM), [2])
    points = np.int64([[5 * 10**9, 0], [5 * 10**9 + 1, 0]])
    assert_array_equal(lib.gridPool(np.float32([1, 2]), points, (2, 1), POOL_SUM, origin=(5e9, 0)), [[1, 2]])
    assert_array_equal(lib.relabel(np.int64([5, 9, 5]))[0], [0, 1, 0])
    with pytest.raises(ValueError, match="below 2"):
        lib.relabel(labels)


def test_features_of_lower_resolution(lib, rng):
    features = rng.random((2, 5, 3, 4), np.float32)
    labels = rng.integers(0, 4, (2, 6, 8), np.int32)
    upsampled = features.repeat(2, 2).repeat(2, 3).transpose(0, 2, 3, 1)
    expected = [sums(image, cells, 4) for image, cells in zip(upsampled, labels, strict=True)]
    assert_allclose(lib.segmentPool(features, labels, 4, POOL_SUM, sampling=SAMPLE_NEAREST), expected, 1e-6)


def test_cloud(lib, rng):
    cloud = rng.random((500, 4), np.float32)
    options = {"origin": (0, 0), "cellSize": (0.25, 0.5)}
    cells = np.int32(cloud[:, 1] * 2) * 4 + np.int32(cloud[:, 0] * 4)
    grid = lib.gridPool(cloud, cloud, (4, 2), POOL_SUM, **options)
    assert_allclose(grid, sums(cloud, cells, 8).reshape(2, 4, 4), 1e-6)
    assert_array_equal(lib.gridUnpool(grid, cloud, (4, 2), **options), grid.reshape(8, 4)[cells], strict=True)
    heights = lib.gridPool(cloud[:, 2], cloud, (4, 2), POOL_SUM, **options)
    assert_allclose(heights, grid[..., 2], 1e-6)
    assert_array_equal(lib.gridUnpool(heights, cloud, (4, 2), **options), heights.flat[cells], strict=True)


def test_planes_and_tensors(lib, rng):
    values = rng.random((2, 3, 200), np.float32)
    coords = rng.integers(0, 4, (1, 1, 200, 2))
    cells = coords[0, 0] @ [1, 4]
    expected = sums(values.transpose(2, 0, 1), cells, 16).transpose(1, 2, 0)
    grid = lib.gridPool(values, coords, (4, 4), POOL_SUM)
    assert_allclose(grid, expected.reshape(2, 3, 4, 4), 1e-6)
    assert_array_equal(lib.gridUnpool(grid, coords, (4, 4)), grid.reshape(2, 3, 16)[..., cells])
    assert_allclose(lib.gridPool(values[0], coords[0], (4, 4), POOL_SUM), expected[0].reshape(12, 4), 1e-6)
    assert_allclose(lib.wrap(lib.createPoolPlan(coords, (4, 4)).pool)(values, POOL_SUM), grid, 1e-6)


def test_segments(lib, rng):
    count, labels, stats, centroids = cv2.connectedComponentsWithStats(np.uint8(rng.random((20, 30)) < 0.3))
    ours = lib.segmentStats(labels, count)
    assert_array_equal(ours[0], stats)
    assert_allclose(ours[1], centroids)
    dense, found = lib.relabel(labels * 7)
    assert_array_equal(dense, labels)
    assert found == count


def test_superpixels_keep_two_colours_apart(lib):
    photo = np.zeros((40, 60, 3), np.uint8)
    photo[:, 27:] = 200
    labels, count = lib.slic(photo, 24, compactness=5)
    assert 2 <= count <= 24
    assert_array_equal(lib.segmentUnpool(lib.segmentPool(photo, labels, int(count), POOL_MEAN), labels), photo)
