import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture
def hdr(rng):
    return np.exp(2 * rng.standard_normal((20, 30, 3), np.float32))


def test_ranges(lib, holed, rng):
    src = holed(6, 7, 3)
    mask = rng.random((6, 7)) < 0.5
    assert lib.nanMinMax(src) == (np.nanmin(src), np.nanmax(src))
    kept = src[mask]
    assert lib.nanMinMax(src, mask=mask, returnCount=True) == (
        np.nanmin(kept),
        np.nanmax(kept),
        np.isfinite(kept).sum(),
    )
    assert lib.nanMinMaxLoc(np.float32([[5, 1], [9, 3]])) == (1, 9, (1, 0), (0, 1))
    ends, count = lib.findNanMinMax(src, perChannel=True, outputs=["count"])
    assert_array_equal(ends.T, [np.nanmin(src, (0, 1)), np.nanmax(src, (0, 1))])
    assert_array_equal(count, np.isfinite(src).sum((0, 1)))
    ends, locations = lib.findNanMinMax([np.uint8([[1, 2]]), np.uint8([[4], [3]])], outputs=["locations"])
    assert_array_equal(ends, [[1, 2], [3, 4]])
    assert_array_equal(locations, [[[0, 0], [1, 0]], [[0, 1], [0, 0]]])


def test_log_luminance(lib, hdr):
    logs = np.log10(hdr @ cv2.imgstats.bgrWeights() + 1e-4)
    assert_allclose(lib.logLuminanceMinMax(hdr), [logs.min(), logs.max()], atol=1e-5)
    rgb = hdr[..., ::-1]
    assert_allclose(
        lib.findLogLuminanceMinMax(rgb, weights=cv2.imgstats.rgbWeights()), [logs.min(), logs.max()], 0, 1e-5
    )
    assert_allclose([lib.logLuminanceMean(hdr), *lib.findLogLuminanceMean(hdr)], logs.mean(), atol=1e-5)
    assert_allclose(lib.logLuminancePercentiles(hdr, [1, 50]), np.percentile(logs, [1, 50]), atol=1e-5)
    counts = lib.logLuminanceHistogram(hdr, 4, histogramLow=-1, histogramHigh=1)
    assert_array_equal(counts, np.histogram(logs, 4, (-1, 1))[0])


def test_histogram_operator(lib):
    options = {"op": cv2.imgstats.TONEMAP_HISTOGRAM, "transfer": cv2.imgstats.TRANSFER_LINEAR, "depth": cv2.CV_32F}
    assert_allclose(lib.tonemap(np.float32([1, 10, 100, 1000]), **options), [0, 1 / 3, 2 / 3, 1], atol=1e-5)


def test_metering_once_and_video(lib, hdr):
    picture = lib.tonemap(hdr)
    assert (picture.dtype, picture.shape) == (np.uint8, hdr.shape)
    assert_array_equal(lib.tonemapMetered(hdr[:10], lib.meterExposure([hdr[:10], hdr[10:]])), picture[:10])
    video = lib.ns.createTonemapper(adaptationSeconds=10)
    process = lib.wrap(video.process)
    assert_array_equal(process(hdr, 0.04), picture)
    assert process(4 * hdr, 0.04).mean() > picture.mean() + 20
    video.reset()
    video.setParams(bias=1)
    assert_allclose(process(4 * hdr, 0.04), lib.tonemap(hdr, bias=1), atol=1)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("createTonemap", {}),
        ("createTonemapDrago", {"saturation": 0.8, "bias": 0.7}),
        ("createTonemapReinhard", {"intensity": 1, "light_adapt": 0.5, "color_adapt": 0.2}),
        ("createTonemapMantiuk", {"scale": 0.8, "saturation": 0.9}),
    ],
)
def test_drop_ins_give_opencvs_picture(lib, hdr, name, options):
    ours = getattr(lib.ns, name)(**options)
    theirs = getattr(cv2, name)(**options)
    for getter in (name for name in dir(ours) if name.startswith("get")):
        assert getattr(ours, getter)() == getattr(theirs, getter)()
    assert_allclose(lib.wrap(ours.process)(hdr), theirs.process(hdr), atol=5e-3)
    ours.setGamma(2)
    assert ours.getGamma() == 2


def test_merge_is_opencvs(lib, hdr):
    times = [0.01, 0.1, 1]
    bracket = [np.uint8(np.clip(hdr * time * 255, 0, 255)) for time in times]
    expected = cv2.createMergeDebevec().process(bracket, np.float32(times))
    assert_allclose(lib.wrap(lib.ns.createMergeDebevec().process)(bracket, times), expected, 1e-4)
