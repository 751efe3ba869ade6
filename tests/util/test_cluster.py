"""A real Dask cluster of separate processes, on loopback."""

import json
import os
import threading
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
from distributed import Client, LocalCluster

import dynamics as dy
import phase as ph
from dynamics.util import parallel
from phase.cli import main


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        yield client


def test_every_kind_of_job_runs_there(client, capsys):
    task = dy.examples.shj(4)
    starts = dy.noisy_starts(task, 1, 600)
    for call in (
        lambda **how: dy.ensemble(task, starts, times=[2], compiled=False, **how).weights,
        lambda **how: dy.simulate(task, updates=50, **how).weights,
    ):
        np.testing.assert_allclose(call(executor=client), call(), atol=1e-12)
    outputs = []
    for extra in [], ["--scheduler", client.scheduler.address]:
        assert main(["sweep", "--noise", "2", "--starts", "200", "--json", *extra]) == 0
        outputs.append(json.loads(capsys.readouterr().out))
    assert outputs[0]["abrupt"] == outputs[1]["abrupt"]
    assert outputs[0]["medians"] == pytest.approx(outputs[1]["medians"])


def test_a_worker_dies_mid_sweep_and_nothing_is_lost(client, tmp_path):
    task, note = dy.examples.four_candidates(), tmp_path / "victim"
    starts, executor, numbers = dy.noisy_starts(task, 2, 60_000), client.get_executor(), count()

    def fatal_once(number, work, job):
        if number == 2 and not note.exists():
            note.write_text(str(os.getpid()))
            os._exit(1)
        return work(job)

    def submit(work, job):
        return executor.submit(fatal_once, next(numbers), work, job)

    before = client.run(os.getpid).values()
    found = ph.sweep(task, starts, executor=SimpleNamespace(submit=submit))
    assert int(note.read_text()) in set(before) - set(client.run(os.getpid).values())
    assert found.to_pandas().equals(ph.sweep(task, starts).to_pandas())


@pytest.mark.parametrize("vanishes", [False, True])
def test_a_cluster_that_cannot_work_is_an_error_not_a_hang(vanishes, monkeypatch, capsys):
    monkeypatch.setattr(parallel, "CLUSTER_TIMEOUT", 60.0 if vanishes else 1.0)
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        ending = threading.Timer(1 if vanishes else 600, cluster.close)
        ending.start()
        assert main(["sweep", "--scheduler", cluster.scheduler_address]) == 1
        ending.cancel()
        ending.join()
    assert ("lost the Dask cluster" if vanishes else "no workers") in capsys.readouterr().err
