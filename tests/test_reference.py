"""The reference cases, at default settings and to their stated tolerances."""

import numpy as np
import pytest
from cases import learner_of, reference, task_of

import dynamics as dy
import phase as ph
from dynamics.batch import scheduler


def each(name):
    return pytest.mark.parametrize("case", reference(name), ids=lambda case: case["name"])


def assert_close(found, wanted, tolerance=1e-6):
    np.testing.assert_allclose(found, wanted, rtol=tolerance, atol=tolerance)


def wanted_peaks(case):
    yield "log_odds", case["peak"], case["rate_scale"]
    if case.get("accuracy_peak"):
        yield "accuracy", case["accuracy_peak"], case["accuracy_peak"]["rate_scale"]


def assert_peak(peak, wanted, scale):
    assert peak.abrupt == wanted["abrupt"]
    assert peak.certified
    assert abs(peak.rate - wanted["rate"]) <= 1e-6 * scale
    assert abs(peak.initial_rate - wanted["initial_rate"]) <= 1e-6 * scale
    assert_close(peak.time, np.inf if wanted["time"] is None else wanted["time"], 1e-4)


def assert_curve(run, case, row=()):
    for name in ("log_odds", "accuracy", "log_likelihood"):
        assert_close(getattr(run, name)[row], case["curve"][name])
    assert np.abs(run.rate[row] - case["curve"]["rate"]).max() <= 1e-6 * case["rate_scale"]
    assert_close(run.weights[row][-1], case["curve"]["final_weights"])


@each("flows")
@pytest.mark.parametrize("coordinates", ["weights", "replicator"])
def test_curves(case, coordinates):
    times = case["curve"]["times"]
    run = dy.integrate(task_of(case), case["start"], times=times, coordinates=coordinates)
    assert_curve(run, case)


@each("flows")
def test_ensemble(case):
    assert_curve(
        dy.ensemble(task_of(case), [case["start"]], times=case["curve"]["times"], compiled=False),
        case,
        0,
    )


@each("flows")
def test_peaks(case):
    for measure, wanted, scale in wanted_peaks(case):
        assert_peak(ph.find_peak(task_of(case), case["start"], measure=measure), wanted, scale)


@each("flows")
@pytest.mark.parametrize("steps", [1, 60, 10_000])
def test_sweep(case, steps, monkeypatch):
    """Wherever a lane is handed over to the single-start search, the answer is the same."""
    monkeypatch.setattr(scheduler, "BRIEF_RUN", steps)
    task = task_of(case)
    for measure, wanted, scale in wanted_peaks(case):
        [found] = ph.sweep(task, [case["start"]], measure=measure, compiled=False)
        assert_peak(found, wanted, scale)
        if found.abrupt:
            assert_close(found.fall, ph.find_peak(task, case["start"], measure=measure).fall)


@each("flows")
def test_compiled_sweep(case):
    found = ph.sweep(task_of(case), [case["start"]], compiled=True)
    assert_peak(found[0], case["peak"], case["rate_scale"])


@each("flows")
def test_inflections(case):
    found = ph.inflections(task_of(case), case["start"], until=case["until"])
    assert [point.kind for point in found] == [point["kind"] for point in case["inflections"]]
    for point, wanted in zip(found, case["inflections"], strict=True):
        assert_close(point.time, wanted["time"], 1e-4)
        assert abs(point.rate - wanted["rate"]) <= 1e-6 * case["rate_scale"]


@each("learners")
def test_priors_and_floors(case):
    task, options = task_of(case), {"times": case["times"], "learner": learner_of(case)}
    tolerance = 2e-5 if case["nonnegative"] else 1e-7  # the reference's own accuracy
    one = dy.integrate(task, case["start"], **options).weights
    for weights in one, dy.ensemble(task, [case["start"]], **options).weights[0]:
        assert_close(weights, case["weights"], tolerance)
        assert_close(weights, one, 1e-7)
        assert ((weights == 0) == (np.array(case["weights"]) == 0)).all()


@each("hidden")
def test_hidden_structure(case):
    task = task_of(case)
    for coordinates in "weights", "replicator":
        run = dy.integrate(task, times=case["times"], coordinates=coordinates)
        assert_close(run.weights, case["weights"])
        assert_close(run.log_odds, case["log_odds"])
    assert_close(
        dy.ensemble(task, [case["start"]], times=case["times"]).weights[0], case["weights"]
    )
    for peak in ph.find_peak(task, until=60), ph.sweep(task, [case["start"]], until=60)[0]:
        assert (peak.abrupt, peak.certified, peak.until) == (True, False, 60)
        assert peak.initial_rate == pytest.approx(case["initial_rate"])
        assert peak.time == pytest.approx(case["peak_time_to_0.01"], abs=0.01)
        assert peak.rate == pytest.approx(case["peak_rate_to_1e-4"], abs=1e-4)
