"""Interrupted runs resume to the same bits, and only from their own file."""

import itertools
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fastmle as fm
from fastmle.core.sampling import kernel
from fastmle.simulation.checkpoint import SAMPLERS
from fastmle.simulation.ledger import Ledger

ROOT = Path(__file__).parents[1]
DESIGN = {
    "family": "gamma",
    "truth": {"shape": 2, "scale": [1, 3]},
    "n": 400,
    "reps": 9000,
    "rng": 1,
}
SMALL = DESIGN | {"n": 5, "reps": 50}


def numbers(study):
    return [repr(row) for row in study.rows]


def done_in(path):
    with np.load(path) as file:
        return int(file["sums"][:, 0, 5].sum())


def mean_until(calls):
    """An estimator that the user interrupts at one of its calls."""
    counter = itertools.count()

    def mean(x):
        if next(counter) == calls:
            raise KeyboardInterrupt
        return {"scale": x.mean(axis=1) / 2}

    return mean


@pytest.mark.parametrize("rng", [1, None])
def test_ctrl_c_saves_and_the_run_resumes(tmp_path, monkeypatch, rng):
    # An unfinished wave is lost, so keep them short.
    monkeypatch.setattr("fastmle.simulation.schedule.WAVE_SECONDS", 0)
    path = tmp_path / "run.npz"
    design = DESIGN | {"keep": True, "workers": 1, "checkpoint": path, "rng": rng}
    with pytest.raises(KeyboardInterrupt):
        fm.simulate(**design, estimators=["mle", mean_until(100)])
    assert 0 < done_in(path) < 18_000
    # Starting again would take more calls than this.
    resumed = fm.simulate(**design, estimators=["mle", mean_until(100)])
    x = resumed.samples(truth={"scale": 1})
    np.testing.assert_array_equal(resumed.estimates("mean", truth={"scale": 1}), x.mean(axis=1) / 2)
    if rng:
        assert numbers(resumed) == numbers(
            fm.simulate(**DESIGN, estimators=["mle", mean_until(-1)])
        )


def test_a_run_killed_while_it_saves_resumes_to_the_same_bits(tmp_path):
    path = tmp_path / "run.npz"
    script = f"""
import itertools, os, signal, numpy as np, fastmle as fm
from fastmle.simulation import ledger
ledger.SECONDS_BETWEEN_SAVES, ledger.SAVING_SHARE = 0, np.inf
saves, savez = itertools.count(), np.savez
def dying(file, **arrays):
    if next(saves) == 4:
        os.kill(os.getpid(), signal.SIGKILL)
    savez(file, **arrays)
np.savez = dying
fm.simulate(**{DESIGN!r}, checkpoint={str(path)!r})
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == -signal.SIGKILL
    assert 0 < done_in(path) < 18_000
    assert numbers(fm.simulate(**DESIGN, checkpoint=path)) == numbers(fm.simulate(**DESIGN))
    assert list(tmp_path.iterdir()) == [path]


def test_a_signal_stops_a_fused_run(tmp_path):
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            fm.simulate(**DESIGN | {"reps": 1e15})
    finally:
        signal.signal(signal.SIGALRM, previous)


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        ({"rng": 2}, "rng"),
        ({"reps": 51}, "reps"),
        ({"n": 6}, "grid"),
        ({"truth": {"shape": 2, "scale": [3, 1]}}, "grid"),
        ({"estimators": {"a": "moments"}}, "estimators"),
        ({"keep": True}, "keep"),
        ({"targets": {"h": lambda p: p.scale**3}}, "what its functions return"),
    ],
)
def test_another_design_is_refused_and_the_file_is_left_alone(tmp_path, change, difference):
    path = tmp_path / "run.npz"
    design = SMALL | {"estimators": {"a": "mle"}, "targets": {"h": lambda p: p.scale**2}}
    fm.simulate(**design, checkpoint=path)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=f"another design: it differs in {difference}"):
        fm.simulate(**design | change, checkpoint=path)
    assert path.read_bytes() == before


def test_a_damaged_file_is_refused_or_harmless(tmp_path):
    path = tmp_path / "run.npz"
    expected = numbers(fm.simulate(**SMALL, checkpoint=path))
    good = path.read_bytes()
    for place in range(0, len(good), 13):
        path.write_bytes(good[:place])
        with pytest.raises(ValueError, match="damaged"):
            fm.simulate(**SMALL, checkpoint=path)
        path.write_bytes(good[:place] + bytes([good[place] ^ 0x10]) + good[place + 1 :])
        try:
            # A flipped bit may fall in a date or in padding.
            assert numbers(fm.simulate(**SMALL, checkpoint=path)) == expected
        except ValueError as error:
            assert "damaged" in str(error)


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (np.arange(3.0), "not a checkpoint"),
        (np.array([{}]), "allow_pickle"),
        (np.bytes_(json.dumps({"format": "other", "version": 1})), "not a checkpoint"),
        (np.bytes_(json.dumps({"format": "fastmle.simulate", "version": 2})), "version 2"),
    ],
)
def test_foreign_files_are_refused(tmp_path, header, message):
    np.savez(tmp_path / "run.npz", header=header)
    with pytest.raises(ValueError, match=message):
        fm.simulate(**SMALL, checkpoint=tmp_path / "run.npz")


def test_a_path_that_cannot_be_written_is_refused_at_once(tmp_path):
    with pytest.raises(FileNotFoundError):
        fm.simulate(**DESIGN | {"reps": 1e15}, checkpoint=tmp_path / "absent" / "run.npz")


def test_a_release_with_other_samplers_resumes_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr("fastmle.simulation.schedule.WAVE_SECONDS", 0)
    path = tmp_path / "run.npz"
    design = DESIGN | {"truth": {"shape": 2, "scale": 3}, "keep": True, "workers": 1}
    before = fm.simulate(**design, estimators=mean_until(-1), targets="scale").estimates("mean")
    design |= {"checkpoint": path, "targets": "scale"}
    with pytest.raises(KeyboardInterrupt):
        fm.simulate(**design, estimators=mean_until(20))
    done, sampler = done_in(path), kernel.Sampler
    assert 0 < done < 9000

    monkeypatch.setattr("fastmle.simulation.ledger.SAMPLERS", SAMPLERS + 1)
    monkeypatch.setattr(
        kernel, "Sampler", lambda name, params, key: sampler(name, params, key[::-1])
    )
    # The second time, the file is the later release's own.
    for _ in range(2):
        with pytest.warns(fm.FitWarning, match=f"{done:,} replications from a fastmle with other"):
            study = fm.simulate(**design, estimators=mean_until(-1))
        after, (row,) = study.estimates("mean"), study.rows
        assert (after == before).tolist() == [True] * done + [False] * (9000 - done)
        assert (row.mean, row.variance) == pytest.approx((after.mean(), after.var()), rel=2e-4)
        assert study.samples(done).mean() / 2 == pytest.approx(after[done])
        with pytest.raises(ValueError, match="cannot be drawn again"):
            study.samples(done - 1)


def test_the_samplers_are_those_of_their_edition():
    """If this fails, raise SAMPLERS and record the new means."""
    frozen = json.loads((ROOT / "tests/data/samplers.json").read_text())
    assert frozen["edition"] == SAMPLERS
    for name, (params, mean) in frozen["means"].items():
        draws = fm.families[name].sample((200, 20), rng=1, **params)
        assert (draws @ np.arange(1, 21)).mean() == pytest.approx(mean, rel=1e-9), name


def test_a_run_goes_on_from_blocks_of_another_size(tmp_path, monkeypatch):
    path, design = tmp_path / "run.npz", DESIGN | {"family": "weibull", "reps": 2000, "keep": True}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("fastmle.simulation.tiling.SLOW_BLOCKS", 5)
        patch.setattr("fastmle.simulation.tiling.MOST_ITERATIVE_VALUES", 400 * 72)
        patch.setattr(Ledger, "save_if_due", lambda _: signal.default_int_handler(0, None))
        fm.simulate(**design, checkpoint=path)
    assert done_in(path) == 72
    monkeypatch.setattr("fastmle.simulation.tiling.SLOW_BLOCKS", 16)
    resumed, fresh = (fm.simulate(**design, checkpoint=each) for each in (path, None))
    cell = {"estimator": "mle", "target": "shape", "truth": {"scale": 1}}
    np.testing.assert_array_equal(resumed.estimates(**cell), fresh.estimates(**cell))
    assert resumed.rows[0].mse == pytest.approx(fresh.rows[0].mse, rel=1e-12)


def test_a_file_of_version_1_still_resumes(tmp_path):
    """The file is frozen: a release that cannot resume it needs a new version number."""
    path = Path(shutil.copy(ROOT / "tests/data/checkpoint_v1.npz", tmp_path))
    assert done_in(path) == 2 * 2616
    design = DESIGN | {"estimators": ["mle", "moments"]}
    resumed = fm.simulate(**design | {"rng": None}, checkpoint=path)
    for row, fresh in zip(resumed.rows, fm.simulate(**design).rows, strict=True):
        assert (row.bias, row.mse_se) == pytest.approx((fresh.bias, fresh.mse_se), rel=1e-8)
