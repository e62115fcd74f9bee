import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = [code for page in PAGES for code in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)]


@pytest.mark.parametrize("code", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_docs_code_runs(request, monkeypatch, code):
    if "import torch" in code:
        request.getfixturevalue("torch")
    monkeypatch.chdir(ROOT)
    exec(code, {})


def composite(*arguments):
    pytest.importorskip("dask.distributed")
    command = [sys.executable, ROOT / "samples/composite_with_dask.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.filterwarnings("ignore:All-NaN")
def test_dask_composites_in_tiles(tmp_path, holed):
    frames = holed(7, 100, 70, 3)
    paths = [tmp_path / f"scene {i}.npy" for i in range(len(frames))]
    for path, frame in zip(paths, frames, strict=True):
        np.save(path, frame)
    finished = composite(*paths, "-o", tmp_path / "median.npy", "--tile", "32", "--workers", "2")
    assert finished.returncode == 0, finished.stderr
    assert_array_equal(np.load(tmp_path / "median.npy"), np.nanmedian(frames, 0), strict=True)


def test_dask_names_a_frame_that_differs_and_keeps_its_inputs(tmp_path):
    np.save(tmp_path / "a.npy", np.ones((4, 4), np.float32))
    np.save(tmp_path / "b.npy", np.ones((4, 5), np.float32))
    assert "b.npy" in composite(tmp_path / "a.npy", tmp_path / "b.npy", "-o", tmp_path / "c.npy").stderr
    assert composite(tmp_path / "a.npy", "-o", tmp_path / "a.npy").returncode != 0
    assert (np.load(tmp_path / "a.npy") == 1).all()
