import json
import os
import signal
import subprocess
import sys
import time
from importlib import import_module
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
import writers
from cases import needs_jax, posix_only

import dynamics as dy
import phase as ph
from phase.cli import arguments
from phase.studies import NAMED_LEARNERS
from phase.sweeps import streaming


def test_run_with_no_file_shows_an_abrupt_example(cli, tmp_path):
    text = cli("run --learning-rate 0.01 --plot curve.png --out curve.csv")
    for phrase in (
        "Log-odds: abrupt",
        "Proportion correct: abrupt",
        "trial 1,156",
        "Certified",
        "4 pairs",
        "premise does not",
    ):
        assert phrase in text
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert pd.read_csv("curve.csv").rate.max() == pytest.approx(0.2044, abs=1e-4)
    assert "premise holds (α = 0.5)" in cli("run --example four-candidates")


@pytest.mark.parametrize(
    "words",
    [
        "g.txt --start -1,5",
        "g.txt --start -1e0 5",
        "--start -1 5 g.txt",
        "g.txt --start Max(C,V)=-1 --start *Coda=2=5",
        "g.txt --start M=-1,NC=5",
    ],
)
def test_ways_to_give_a_start(cli, words):
    found, task = cli(f"run --json {words}"), dy.read_tableau("g.txt")
    assert found["rate"] == ph.find_peak(task, [-1, 5]).rate
    assert found["accuracy"]["time"] == ph.find_peak(task, [-1, 5], measure="accuracy").time
    assert (found["task"]["layout"], found["task"]["inputs"]) == ("otsoft", 2)


def test_infinite_and_undefined_are_null(cli):
    found = cli("run g.txt --start 9,5 --json")
    assert (found["time"], found["ratio"], found["abrupt"]) == (None, None, False)
    assert "never rises" in cli("run g.txt --start 9,5")


def test_fit_is_non_negative_unless_signed_and_its_output_is_a_start(cli, tmp_path):
    signed = cli("fit g.txt --json --out best.csv")
    np.testing.assert_allclose(signed["weights"], [2 * np.log(3), np.log(3)])
    assert signed["observed"] == pytest.approx(signed["predicted"])
    (tmp_path / "best.json").write_text(json.dumps(signed))
    for path in "best.csv", "best.json":
        assert cli(f"run g.txt --json --start-file {path}")["start"] == signed["weights"]
    (tmp_path / "h.txt").write_text("\t\t\tA\ni\ta\t3\t1\n\tb\t1\t0\n")
    assert cli("fit h.txt --json")["weights"] == [0]
    assert cli("fit h.txt --json --signed")["weights"] == pytest.approx([-np.log(3)])
    assert "non-negative" in cli("fit h.txt")
    assert "infinite" in cli("fit --example four")
    (tmp_path / "h.txt").write_text("\t\t\tA\tB\ni\ta\t3\t1\n\tb\t1\t0\t1\n")
    assert "not unique" in cli("fit h.txt")
    (tmp_path / "prior.csv").write_text("A,0,4\nB,0,4\n")
    from_file = cli("fit h.txt --json --prior-file prior.csv --prior-spread variance")
    assert from_file["weights"] == cli("fit h.txt --json --prior-sd 2")["weights"]


def test_what_was_read_is_said_and_can_be_overridden(cli, tmp_path):
    (tmp_path / "h.csv").write_text("word,form,A,B,gloss,seen\nx,a,-1,0,cat,3\nx,b,0,-1,cat,1\n")
    line = "fit h.csv --column frequency=seen --drop B"
    said = "frequencies from 'seen'; cells taken as scores, not violations; left out 'B'"
    assert said in " ".join(cli(line).split())
    found = cli(f"{line} --signs violations --json")
    assert (found["task"]["signs"], found["weights"]) == ("violations", pytest.approx([np.log(3)]))


def test_a_start_from_another_sheet(cli, tmp_path):
    writers.workbook(tmp_path / "b.xlsx", model=writers.TABLEAU, start=[["NC", 4]])
    assert cli("run b.xlsx --sheet model --start-sheet start --json")["start"] == [0, 4]


def test_sweep_streams_the_same_results_as_python(cli, monkeypatch):
    monkeypatch.setattr(streaming, "WEIGHTS_AT_ONCE", 400)
    found = cli("sweep --noise 3 --starts 250 --seed 4 --out peaks.csv --json")
    task = dy.examples.four_candidates()
    wanted = ph.sweep(task, dy.noisy_starts(task, 3, 250, seed=4))
    table = pd.read_csv("peaks.csv")
    np.testing.assert_allclose(table.rate, wanted.rate, atol=1e-8)
    assert found["abrupt"]["count"] == wanted.abrupt.sum()
    assert found["abrupt"]["interval"] == list(wanted.share().interval)
    assert found["accuracy"]["recovery"]["count"] == table["accuracy:recovery"].sum()


SWEEP = [sys.executable, "-m", "phase", "sweep", "--measure", "log_odds", "--out", "peaks.csv"]


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP"])
def test_a_signal_stops_a_long_sweep_and_leaves_no_file(tmp_path, name):
    if name == "SIGHUP" and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        pytest.skip("hang-ups are ignored here, as under nohup")
    options = {"cwd": tmp_path, "stderr": subprocess.PIPE}
    with subprocess.Popen([*SWEEP, "--starts", "100000000"], **options) as child:
        try:
            assert b"%" in child.stderr.read(10)  # the progress bar, so the work has begun
            deadline = time.monotonic() + 60
            while not list(tmp_path.iterdir()):
                assert time.monotonic() < deadline
                time.sleep(0.05)
            child.send_signal(getattr(signal, name))
            assert b"Traceback" not in child.communicate(timeout=60)[1]
        finally:
            child.kill()
    assert child.returncode == 130
    assert not list(tmp_path.iterdir())


@posix_only
def test_a_reader_that_leaves_early_costs_no_file(tmp_path):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([*SWEEP, "--starts", "3000"], cwd=tmp_path, **pipes) as child:
        child.stdout.close()
        assert child.wait(timeout=60) == 0
    assert len(pd.read_csv(tmp_path / "peaks.csv")) == 3000


@posix_only
@pytest.mark.parametrize(
    "command", ["run --out", "fit --out", "sweep --out", "simulate --out", "bounds --plot"]
)
def test_what_cannot_be_replaced_is_refused_before_the_work(cli, tmp_path, command):
    kind = "csv" if "out" in command else "png"
    os.mkfifo(tmp_path / f"pipe.{kind}")
    (tmp_path / f"folder.{kind}").mkdir()
    (kept := tmp_path / f"kept.{kind}").write_text("precious")
    kept.chmod(0o444)
    causes = {
        "pipe": "regular file",
        "folder": "regular file",
        "kept": "read-only",
        "x" * 300: "too long",
    }
    for name, cause in causes.items():
        assert cause in cli(f"{command} {name}.{kind} missing.txt", status=2)
    assert (kept.read_text(), len(list(tmp_path.iterdir()))) == ("precious", 4)


def test_bounds_and_search(cli):
    found = cli("bounds --start 1,1,1,1.5 --json --plot band.svg")
    assert found["log_odds_gap"] == pytest.approx(0.5 * 0.75**0.5)
    assert "No bound on the rate gap: a floor" in cli("bounds --nonnegative")
    found = cli("search --radius 2 --json")
    assert (
        found["safe_radius"]
        < found["nearest_abrupt"]["distance"]
        < found["most_abrupt"]["distance"]
    )


@pytest.mark.parametrize("kind", ["pair", "weights", "simplex"])
def test_portraits(cli, tmp_path, kind):
    cli(f"portrait g.txt --kind {kind} --start 1,3 --plot figure.pdf")
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")


def test_every_learner_can_be_simulated(cli):
    assert set(arguments.LEARNERS) == set(NAMED_LEARNERS)
    for name in arguments.LEARNERS:
        found = cli(f"simulate --learner {name} --start 6,-6,0,0 --runs 20 --json")
        assert found["accuracy"][-1] > 0.7 > found["accuracy"][0]
    assert "above 4." in cli("simulate --learner batch --plot band.png --out runs.json")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run nothing.txt", "nothing.txt: cannot read"),
        ("run g.txt --start Max(C,W)=1", "did you mean 'Max(C,V)'"),
        ("run g.txt --start 1,2,3", "needs 2 weights"),
        ("run g.txt --start 1,nan", "NaN"),
        ("run g.txt --start one,two", "found 'one'"),
        ("run g.txt --example four", "not both"),
        ("run --example shj", "unknown example"),
        ("run g.txt --test atested", "did you mean 'attested'"),
        ("run --plot curve.bmp", "must end in .png"),
        ("run --out nowhere/curve.csv", "no folder"),
        ("run --learning-rate -1", "positive"),
        ("sweep --starts 0", "at least 1"),
        ("sweep --noise -1", "zero or more"),
        ("fit --prior-mean 1", "needs --prior-sd"),
        ("simulate --learner noisy-hg --prior-sd 1", "prior is for MaxEnt"),
    ],
)
def test_bad_input_gets_one_line(cli, line, message):
    error = cli(line, status=2)
    assert message in error
    assert error.count("\n") == 1


def test_a_result_never_replaces_its_own_input(cli, tmp_path):
    (tmp_path / "g.csv").write_text(
        text := writers.delimited(writers.TABLEAU, ",", lineterminator="\n")
    )
    assert "being read" in cli("fit g.csv --out g.csv", status=2)
    assert (tmp_path / "g.csv").read_text() == text


@pytest.mark.parametrize(
    ("line", "compiles"),
    [
        ("sweep g.txt --starts 1000", False),
        ("sweep g.txt --starts 40000 --measure log_odds", True),
        ("portrait g.txt --kind map --plot map.png", True),
        ("search --example four", False),
    ],
)
@needs_jax
def test_a_command_compiles_only_where_that_pays(cli, line, compiles):
    jax_loop = import_module("dynamics.batch.jax_loop")
    with patch.object(jax_loop, "advance_on_jax", wraps=jax_loop.advance_on_jax) as advance:
        cli(line)
    assert advance.called == compiles
