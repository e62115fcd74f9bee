import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal


def test_gpu_mats(gpu, rng):
    frames = rng.integers(0, 256, (5, 20, 30, 3), np.uint8)
    mats = [cv2.cuda.GpuMat(frame) for frame in frames]
    stream = cv2.cuda.Stream()
    median, count = cv2.cuda.nanMedian(mats, outputs=["count"], stream=stream)
    again = cv2.cuda.GpuMat(20, 30, cv2.CV_8UC3)
    assert cv2.cuda.nanMedian(mats, again, stream=stream) is again
    stream.waitForCompletion()
    assert_array_equal([median.download(), again.download()], [np.median(frames, 0)] * 2)
    assert (count.download() == 5).all()
    assert_array_equal(cv2.cuda.nanMedianAxis(mats[0], 1, depth=cv2.CV_32F).download()[:, 0], np.median(frames[0], 1))
    labels = cv2.cuda.GpuMat(np.zeros((20, 30), np.int32))
    assert_array_equal(
        cv2.cuda.segmentPool(mats[0], labels, 1, cv2.imgstats.POOL_SUM).download()[0], frames[0].sum((0, 1))
    )


def test_results_are_torchs(torch):
    x = torch.randn(3, 4, 5, 200, device="cuda")
    x[x > 1] = torch.nan
    assert torch.equal(cv2.cuda.nanMedianAxis(x, -1, rule=cv2.imgstats.QUANTILE_LOWER), x.nanmedian(-1).values)
    assert torch.equal(cv2.cuda.sortIdx(x).long(), x.argsort(stable=True))
    features = torch.randn(2, 6, 5, 7, device="cuda")
    labels = torch.randint(4, (2, 20, 21), device="cuda")
    upsampled = torch.nn.functional.interpolate(features, (20, 21), mode="bilinear").flatten(2).mT
    index = labels.flatten(1)[..., None].expand(-1, -1, 6)
    expected = torch.zeros(2, 4, 6, device="cuda").scatter_reduce(1, index, upsampled, "mean", include_self=False)
    torch.testing.assert_close(cv2.cuda.segmentPool(features, labels, 4, cv2.imgstats.POOL_MEAN), expected)


@pytest.mark.parametrize("own_stream", [False, True])
def test_a_call_is_queued_on_torchs_stream(torch, own_stream):
    x = torch.zeros(9, 64, 64, device="cuda")
    stream = torch.cuda.Stream() if own_stream else torch.cuda.default_stream()
    with torch.cuda.stream(stream):
        cv2.cuda.nanMedian(x.fill_(1))
        torch.cuda._sleep(1 << 30)
        median = cv2.cuda.nanMedian(x.fill_(3))
        assert not stream.query()
        assert (median == 3).all()


def test_a_call_is_queued_on_cupys_stream(cupy):
    slow = cupy.RawKernel('extern "C" __global__ void slow() { while (clock64() >> 8 & 0x3FFFFF) {} }', "slow")
    x = cupy.zeros((9, 64, 64), "float32")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        for value in (1, 3):
            slow((1,), (1,), ())
            x.fill(value)
            median = cv2.cuda.nanMedian(x)
        assert not stream.done
        assert (median == 3).all()


def test_a_call_can_be_captured(torch):
    x = torch.zeros(4, 5, 300, device="cuda")
    cv2.cuda.nanMedianAxis(x, 2)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        median = cv2.cuda.nanMedianAxis(x, 2)
    x.fill_(7)
    graph.replay()
    assert (median == 7).all()


def test_nothing_is_copied_or_kept(torch):
    x = torch.zeros(8, 64, 64, 64, device="cuda")[:, 1:, 2:]
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    median = cv2.cuda.nanMedianAxis(x, 3)
    assert torch.cuda.max_memory_allocated() - before < 2 * median.nbytes
    whole = x.untyped_storage().nbytes()
    del x, median
    assert torch.cuda.memory_allocated() == before - whole


def test_mixtures_and_gradients_are_refused(torch):
    x = torch.ones(4, 4, device="cuda")
    with pytest.raises(TypeError, match="mask must be of PyTorch"):
        cv2.cuda.nanMinMax(x, mask=np.ones((4, 4), bool))
    with pytest.raises(ValueError, match="current stream"):
        cv2.cuda.sort(x, stream=cv2.cuda.Stream())
    with pytest.raises(ValueError, match="gradient"):
        cv2.cuda.sort(x.requires_grad_())
