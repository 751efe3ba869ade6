"""`run` tells what a reader of the curve would tell."""

import json

import numpy as np
import pandas as pd
import pytest

from phase.cli import main

DUTCH = ["--example", "dutch", "--start", "100", "Faith=0"]


@pytest.fixture
def said(capsys):
    def call(*words):
        assert main([*map(str, words)]) == 0
        return capsys.readouterr().out

    return call


def test_the_dutch_staircase_is_told_on_one_screen(said):
    text = said("run", *DUTCH)
    assert "Production: rises in 3 spurts, from 0.11 to 1.00" in text
    assert "at first: CV for every input" in text
    assert text.index("spurts") < text.index("verdict")
    assert len(text.splitlines()) <= 40


def test_a_straight_line_is_only_just_abrupt(said):
    text = said(
        "run", "--example", "four", "--start", "1.41,-.47,-.47,-.47", "--measure", "log_odds"
    )
    assert "rises gradually" in text and "only just" in text


@pytest.mark.parametrize(
    "words", [["100", "Faith=0"], ["F*=0", "all=100"], ["*Co*=100", "Onset=100"]]
)
def test_a_value_for_all_with_exceptions(said, words):
    typed = said("run", "--example", "dutch", "--start", "100,100,100,100,0", "--json")
    assert said("run", "--example", "dutch", "--start", *words, "--json") == typed


def test_a_pattern_that_matches_nothing_is_refused(capsys):
    assert main(["run", *DUTCH, "Max*=0"]) == 2
    assert "no constraint matches 'Max*'" in capsys.readouterr().err


def test_the_table_covers_every_spurt_and_can_give_probabilities(said, tmp_path):
    said("run", *DUTCH, "--out", tmp_path / "run.csv", "--probabilities")
    table = pd.read_csv(tmp_path / "run.csv")
    assert table.time.max() > 333 and table.production.max() > 0.95
    np.testing.assert_allclose(table.filter(regex="^p:").sum(axis=1), 9)


def test_bounds_gives_the_scale_that_proves_abruptness(said):
    words = "bounds", "--example", "four", "--start", "40,-40,10,10"
    assert "2 straight stages" in said(*words)
    assert 0 < json.loads(said(*words, "--json"))["large_start_limit"]["proved_from"] < np.inf
