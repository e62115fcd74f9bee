"""The `lib` fixture runs a test on each kind of array. The GPU kinds are skipped where they cannot run."""

import os
from dataclasses import dataclass

import cv2
import numpy as np
import pytest


def require_gpu():
    if hasattr(cv2.cuda, "nanMedian") and cv2.cuda.getCudaEnabledDeviceCount() > 0:
        return
    (pytest.fail if os.environ.get("IMGSTATS_REQUIRE_GPU") else pytest.skip)("there is no GPU")


@dataclass
class Library:
    ns: object
    put: object
    get: object

    def __getattr__(self, name):
        """The function of that name, from NumPy arrays to NumPy arrays."""
        return self.wrap(getattr(self.ns, name))

    def wrap(self, function):
        def there(value):
            if isinstance(value, list):
                return [there(each) for each in value]
            return self.put(value) if isinstance(value, np.ndarray) else value

        def back(value):
            if isinstance(value, list | tuple):
                return type(value)(back(each) for each in value)
            return self.get(value) if hasattr(value, "dtype") else value

        return lambda *values, **options: back(
            function(*there(list(values)), **{k: there(v) for k, v in options.items()})
        )


@pytest.fixture
def torch():
    require_gpu()
    return pytest.importorskip("torch")


@pytest.fixture
def cupy():
    require_gpu()
    return pytest.importorskip("cupy")


@pytest.fixture
def gpu():
    require_gpu()


@pytest.fixture(params=["cpu", "gpu", "torch", "cupy"])
def lib(request):
    if request.param == "cpu":
        return Library(cv2.imgstats, np.asarray, np.asarray)
    module = request.getfixturevalue(request.param)
    if request.param == "torch":
        return Library(
            cv2.cuda, lambda array: module.from_numpy(array.copy()).cuda(), lambda array: array.cpu().numpy()
        )
    if request.param == "cupy":
        return Library(cv2.cuda, module.asarray, module.asnumpy)
    return Library(cv2.cuda, np.asarray, np.asarray)


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def holed(rng):
    """Makes float32 arrays of which a fifth is NaN."""

    def make(*shape):
        values = rng.standard_normal(shape, np.float32)
        values[rng.random(shape) < 0.2] = np.nan
        return values

    return make
