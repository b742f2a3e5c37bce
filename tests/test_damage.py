"""Stored statistics and checkpoints that are damaged in odd ways, or come from elsewhere."""

import io
import json
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support.calls import GAMMA, VALUES
from support.checks import allow_fit_warnings

import fastmle as fm

pytestmark = [pytest.mark.once, allow_fit_warnings]

X = VALUES[:12].reshape(6, 2)
BY = np.array(["a", "b", "c"] * 2)
SUMMARIES = {
    "plain": lambda: fm.gamma.suffstats(X),
    "trials": lambda: fm.binomial.suffstats([1, 2], trials=4),
    "groups": lambda: fm.normal.suffstats(X, by=BY, axis=0),
    "table": lambda: fm.normal.suffstats(pd.DataFrame(X, columns=["p", "q"]), by=BY),
    "coordinates": lambda: fm.normal.suffstats(
        xr.DataArray(X, {"site": ["p", "q"]}, ["time", "site"]), dim="time"
    ),
}


def nested(depth):
    label = 1
    for _ in range(depth):
        label = {"tuple": [label]}
    return label


ODD = [None, True, -1, 10**12, 10**400, 0.5, np.nan, np.inf, "", "os", [], {}, [[1]], nested(5000)]
ODD += [["a", 10**12], [10**12, 10**12], "<U500000000", "V2000000000", "i4,(,)", "(9999,9999)f8"]


def variants(value):
    """Copies of a JSON value, each with one part replaced."""
    yield from ODD
    if isinstance(value, dict):
        for key in value.keys() - {"attrs"}:  # which may hold anything
            yield from (value | {key: part} for part in variants(value[key]))
    elif isinstance(value, list) and value:
        yield from ([part, *value[1:]] for part in variants(value[0]))


@pytest.mark.parametrize("name", SUMMARIES)
def test_a_dict_is_refused_or_usable(name):
    for stored in variants(SUMMARIES[name]().to_dict()):
        try:
            summary = fm.Suffstats.from_dict(stored)
        except ValueError as error:
            assert any(words in str(error) for words in ("format", "damaged", "not statistics"))
        else:
            assert np.shape((summary + summary).fit(errors="mark").n) == np.shape(summary.n)


class Announces:
    """Unpickling it leaves a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def run(path):
    return fm.simulate("gamma", GAMMA, n=5, reps=50, rng=1, checkpoint=path)


def with_member(path, name, content):
    with zipfile.ZipFile(path) as archive:
        members = {each: archive.read(each) for each in archive.namelist()} | {name: content}
    with zipfile.ZipFile(path, "w") as archive:
        for each, data in members.items():
            archive.writestr(each, data)


def saved(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize("member", [None, "header.npy", "sums.npy", "more.npy"])
def test_a_checkpoint_is_never_unpickled(tmp_path, member):
    path, sign = tmp_path / "run.npz", tmp_path / "sign"
    run(path)
    if member:
        with_member(path, member, saved(np.array([Announces(sign)])))
    else:
        path.write_bytes(pickle.dumps(Announces(sign)))
    with pytest.raises(ValueError, match="not a checkpoint"):
        run(path)
    assert not sign.exists()


def test_a_checkpoint_that_claims_a_huge_array(tmp_path):
    path, claim = tmp_path / "run.npz", io.BytesIO()
    run(path)
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**14,)}
    np.lib.format.write_array_header_1_0(claim, header)
    with_member(path, "sums.npy", claim.getvalue())
    with pytest.raises(ValueError, match="damaged"):
        run(path)


def test_a_checkpoint_with_an_odd_header_is_refused_or_harmless(tmp_path):
    path = tmp_path / "run.npz"
    want, good = repr(run(path).rows), path.read_bytes()
    with np.load(path) as file:
        header = json.loads(file["header"].tobytes())
    for key in header:
        for odd in (None, -1, np.inf, "os", [], {}, [[1]]):
            path.write_bytes(good)
            with_member(path, "header.npy", saved(np.bytes_(json.dumps(header | {key: odd}))))
            try:
                assert repr(run(path).rows) == want
            except ValueError as error:
                assert "checkpoint" in str(error)
