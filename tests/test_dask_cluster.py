"""Dask on a cluster of worker processes on this machine, one of which may die."""

import os
import signal

import dask
import dask.array as da
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from support.lazy import IN_PASSES, assert_computes_to, assert_same

import fastmle as fm
from fastmle.core.threads import usable_cpus

pytestmark = pytest.mark.once

X = np.random.default_rng(11).weibull(1.7, (4, 3000))
STUDY = {"truth": {"shape": 2.0, "scale": 1.0}, "n": [10, 30], "reps": 20_000, "rng": 5}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("cluster"))
    with (
        # So that only fastmle's own check can hold a task to one thread.
        dask.config.set({"distributed.nanny.pre-spawn-environ.OMP_NUM_THREADS": 8}),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=folder,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def killer(marker, when=1):
    """Return a function that kills the worker that runs it, once, on a process's `when`-th call."""
    parent = os.getpid()

    def maybe_die(value):
        if os.getpid() != parent and not marker.exists():
            calls = marker.with_suffix(f".{os.getpid()}")
            with calls.open("a") as file:
                file.write(".")
            if calls.stat().st_size >= when:
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)
        return value

    return maybe_die


def test_the_cluster_listens_on_loopback_only(client):
    processes = [psutil.Process(pid) for pid in (os.getpid(), *client.run(os.getpid).values())]
    sockets = [each for process in processes for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_blocks_merges_and_passes(client):
    x = da.from_array(X, (2, 1000)).persist()
    assert_computes_to(fm.weibull.fit(x), fm.weibull.fit(X))
    assert_computes_to(fm.stats.moments(x), fm.stats.moments(X))
    assert_same(client.compute(fm.gamma.fit(x)).result(), fm.gamma.fit(X))
    assert_computes_to(fm.gamma.fit(x[0][x[0] > 1]), fm.gamma.fit(X[0][X[0] > 1]))
    with dask.config.set(IN_PASSES):
        assert_computes_to(fm.weibull.fit(x), fm.weibull.fit(X), 1e-7)
        assert_computes_to(fm.stats.median(x), fm.stats.median(X), 0)


def test_errors_and_warnings_reach_the_client(client):
    x = X.copy()
    x[3, 2500], x[2] = -1, 1
    with pytest.raises(fm.DataError, match=r"x\[3, 2500\]"):
        fm.gamma.fit(da.from_array(x, (2, 1000))).compute()
    with pytest.warns(fm.FitWarning, match="1 BOUNDARY"):
        fm.normal.fit(da.from_array(x, (2, 1000))).compute()


def test_a_task_takes_one_thread(client):
    assert client.submit(usable_cpus).result() == 1


def test_killing_a_worker_changes_no_fit(client, tmp_path):
    def fits(x):
        with dask.config.set(IN_PASSES):
            return dask.compute(fm.gamma.fit(x), fm.weibull.fit(x))

    x, marker = da.from_array(X, (-1, 1000)), tmp_path / "died"
    # By its fifth chunk, a worker is past the summaries and in the passes.
    found = fits(x.map_blocks(killer(marker, when=5), meta=X[:0]))
    assert marker.exists()
    assert_same(found, fits(x), 0)


def test_a_simulation_has_the_same_bits(client):
    study = fm.simulate(fm.gamma, **STUDY, executor=client)
    assert repr(study.rows) == repr(fm.simulate(fm.gamma, **STUDY).rows)


def test_killing_a_worker_changes_no_simulation(client, tmp_path):
    marker = tmp_path / "died"
    maybe_die = killer(marker)
    targets = {"mean": lambda params: maybe_die(params.shape * params.scale)}
    study = fm.simulate(fm.gamma, **STUDY, targets=targets, executor=client)
    assert marker.exists()
    assert repr(study.rows) == repr(fm.simulate(fm.gamma, **STUDY, targets=targets).rows)
