import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from unittest.mock import patch

import numpy as np
import pytest
from cases import posix_only
from threadpoolctl import threadpool_info, threadpool_limits

import dynamics as dy
import phase as ph
from dynamics.util import parallel

FOUR = dy.examples.four_candidates()


def test_results_do_not_depend_on_the_executor():
    starts = dy.noisy_starts(FOUR, 3, 2500)

    def results(executor):
        how = {"executor": executor, "compiled": False}
        return [
            ph.sweep(FOUR, starts, **how).time,
            dy.ensemble(FOUR, starts, times=[1], **how).weights,
            dy.simulate(FOUR, updates=30, runs=120, **how).weights,
        ]

    wanted = results(None)
    for executor in ThreadPoolExecutor(3), ProcessPoolExecutor(2, get_context("spawn")):
        with executor:
            for found, expected in zip(results(executor), wanted, strict=True):
                np.testing.assert_array_equal(found, expected)


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_worker_forked_from_jax_does_not_hang():
    starts = dy.noisy_starts(FOUR, 2, 300)
    wanted = ph.sweep(FOUR, starts)
    with ProcessPoolExecutor(1, get_context("fork")) as executor:
        np.testing.assert_allclose(ph.sweep(FOUR, starts, executor=executor).rate, wanted.rate)


def test_overlapping_sweeps_leave_blas_as_they_found_it():
    first_began, second_began, first_ended = (threading.Event() for _ in range(3))

    def first(_):
        first_began.set()
        assert second_began.wait(30)

    def second(_):
        second_began.set()
        assert first_ended.wait(30)

    with (
        threadpool_limits(2, "blas"),
        patch.object(parallel, "cores", lambda: 2),
        ThreadPoolExecutor(2) as pool,
    ):
        before = [each["num_threads"] for each in threadpool_info()]
        one = pool.submit(list, parallel.run_jobs(first, [0], None))
        assert first_began.wait(30)
        other = pool.submit(list, parallel.run_jobs(second, [0], None))
        one.result(), first_ended.set(), other.result()
        assert [each["num_threads"] for each in threadpool_info()] == before
