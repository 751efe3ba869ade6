import pandas as pd
import pytest
import writers
from learning_curves import people_with, steps

import dynamics as dy
import phase as ph


def test_responses_reports_what_python_finds(cli, tmp_path):
    tasks = [dy.examples.shj(1), dy.examples.shj(2)]
    table = dy.simulate_responses(tasks, people=6, trials=40, classify=True).to_pandas()
    table.rename(columns={"F1": "size", "participant": "who"}).to_csv("s.csv", sep=";", index=False)
    line = "responses s.csv --features size,F2 F3 --column participant=who"
    line += " --lapse 0 --out v.csv --json"
    data, fit = cli(line), dy.fit_responses(dy.read_responses(table), lapse=False)
    assert data["carry_over"] == pytest.approx(fit.carry_over, abs=1e-4)
    assert data["groups"]["curves"] == [6, 6]
    assert pd.read_csv("v.csv").p_value.tolist() == pytest.approx(
        ph.judge_responses(fit.study).p_value
    )
    assert "no column is called 'participant'" in cli("responses s.csv", 2)
    assert "is being read" in cli("responses s.csv --out s.csv", 2)


def test_responses_to_a_task_for_each_phase(cli, tmp_path):
    table = (
        people_with(steps([110, 120]), 2, trials=160)
        .to_pandas()
        .assign(phase=["a"] * 160 + ["$b$"] * 160)
    )
    table.to_csv("s.csv", index=False)
    (tmp_path / "t.txt").write_text(
        writers.delimited(writers.maxentot(dy.examples.dutch_syllables()))
    )
    text = cli("responses s.csv --task a=four --task $b$=t.txt --plot groups.svg")
    assert "Abrupt beyond chance: 2 of 2 curves" in text
    assert "take trials as independent" in text
    assert "phase $b$" in (tmp_path / "groups.svg").read_text()
    assert "PHASE=FILE" in cli("responses s.csv --task four --task t.txt", 2)
