import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore:Input data contains invalid")


@pytest.mark.parametrize("frame", [(11,), (6, 7), (6, 7, 1), (6, 7, 3), (2, 3, 600), (2, 3, 4, 5)])
def test_stack_median_is_numpys(lib, holed, frame):
    frames = holed(8, *frame)
    assert_array_equal(lib.nanMedian(frames), np.nanmedian(frames, 0), strict=True)
    assert_array_equal(lib.nanMedian(list(frames)), np.nanmedian(frames, 0), strict=True)


def test_options_masks_and_outputs(lib, rng):
    frames = rng.integers(0, 9, (7, 5, 6), np.uint8)
    masks = rng.random(frames.shape) < 0.8
    valid = np.where(masks & (frames != 0), frames, np.nan)
    median, index, count = lib.nanMedian(
        frames, masks=masks, noData=0, depth=cv2.CV_64F, rule=cv2.imgstats.QUANTILE_LOWER, outputs=["index", "count"]
    )
    assert_array_equal(median, np.nanquantile(valid, 0.5, 0, method="lower"))
    assert_array_equal(count, np.isfinite(valid).sum(0))
    assert_array_equal(index, (valid == median).argmax(0))


def test_quantiles(lib, holed):
    frames = holed(12, 5, 6)
    assert_allclose(lib.nanQuantile(frames, 0.9), np.nanquantile(frames, 0.9, 0), 1e-5, 1e-6)
    assert_allclose(lib.nanQuantile(frames, [0.1, 0.7]), np.nanquantile(frames, [0.1, 0.7], 0), 1e-5, 1e-6)
    assert_allclose(lib.nanQuantileAxis(frames, [0.1, 0.7], 1), np.nanquantile(frames, [0.1, 0.7], 1), 1e-5, 1e-6)


@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize(
    ("shape", "axis"),
    [((), None), ((9,), 0), ((4, 9), 0), ((4, 9), -1), ((4, 5, 3), 2), ((4, 5, 3), None), ((2, 3, 4, 5, 6), (3, 2))],
)
def test_axis_median_is_numpys(lib, holed, shape, axis, keepdims):
    src = holed(*shape)
    median, count = lib.nanMedianAxis(src, axis, keepdims=keepdims, outputs=["count"])
    assert_array_equal(median, np.nanmedian(src, axis, keepdims=keepdims), strict=True)
    assert_array_equal(count, np.isfinite(src).sum(axis, keepdims=keepdims))


@pytest.mark.parametrize("axis", [3, -4, (0, 2), (1, 1), ()])
def test_bad_axes_are_refused(lib, holed, axis):
    with pytest.raises(ValueError, match="axis must"):
        lib.nanMedianAxis(holed(2, 3, 4), axis)


def test_mean_and_deviation(lib, holed, rng):
    stats = pytest.importorskip("scipy.stats")
    frames = holed(9, 5, 6)
    weights = rng.random(frames.shape, np.float32) + np.float32(0.1)
    expected = np.ma.average(np.ma.masked_invalid(frames), 0, weights * np.arange(1, 10)[:, None, None])
    assert_allclose(lib.nanMean(frames, weights=weights, frameWeights=range(1, 10)), expected, 1e-5, 1e-6)
    assert_allclose(lib.nanMean(frames, outputs=["stdDev"])[1], np.nanstd(frames, 0), 1e-5)
    assert_allclose(lib.nanMedianAbsDeviation(frames), stats.median_abs_deviation(frames, 0, nan_policy="omit"), 1e-5)


@pytest.mark.parametrize(("scale", "stdfunc"), [("CLIP_BY_MAD", "mad_std"), ("CLIP_BY_STD_DEV", "std")])
def test_clipping_is_astropys(lib, holed, scale, stdfunc):
    stats = pytest.importorskip("astropy.stats")
    frames = holed(30, 8, 9).astype(np.float64)
    frames[3] += 40
    expected = stats.sigma_clip(frames, sigma_lower=2, sigma_upper=2.5, stdfunc=stdfunc, axis=0)
    mean, rejected = lib.sigmaClippedMean(
        frames, sigmaLow=2, sigmaHigh=2.5, scale=getattr(cv2.imgstats, scale), outputs=["rejected"]
    )
    assert_allclose(mean, expected.mean(0), 1e-9)
    assert_array_equal(np.array(rejected) != 0, expected.mask & ~np.isnan(frames))


def test_temporal_median(lib, holed):
    frames = holed(6, 4, 5)
    window = lib.ns.createTemporalMedian(3)
    push = lib.wrap(window.push)
    for i, frame in enumerate(frames):
        assert_array_equal(push(frame), np.nanmedian(frames[max(i - 2, 0) : i + 1], 0))
    window.reset()
    assert_array_equal(push(frames[0], outputs=["count"])[1], np.isfinite(frames[0]))
