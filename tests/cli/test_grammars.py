import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dynamics as dy
from phase.cli import arguments
from phase.cli.overview import SUMMARIES

WORDS = "onsets.txt --features chart.txt --grammar grammar.txt"


@pytest.fixture(autouse=True)
def examples(cli, tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "docs" / "examples", tmp_path, dirs_exist_ok=True)


@pytest.mark.parametrize("name", SUMMARIES)
def test_each_example_in_the_help_parses(name, capsys):
    assert arguments.parse([name, *shlex.split(SUMMARIES[name][1])]).command == name
    for line in ["--help"], [name, "--help"]:
        with pytest.raises(SystemExit):
            arguments.parse(line)
        assert f"maxent-dynamics {name} " in capsys.readouterr().out


@pytest.mark.parametrize("source", [WORDS, "syllables.csv --max-order 1"])
@pytest.mark.parametrize(
    "command", ["run", "sweep --starts 20", "bounds", "fit", "simulate --updates 20"]
)
def test_stimuli_and_word_lists_are_tasks(cli, command, source):
    assert cli(f"{command} {source} --json")["task"]["constraints"] == (5 if source == WORDS else 7)


def test_a_file_of_the_wrong_kind_says_what_to_do(cli):
    assert "use the responses command" in cli("run simulated-responses.csv", 2)
    assert "--grammar" in cli("fit onsets.txt", 2)


def test_pretraining_sets_the_start_and_keeps_what_it_does_not_reach(cli, tmp_path):
    pd.read_csv("pretraining.csv").drop(columns="high").to_csv("earlier.csv", index=False)
    data = cli("run syllables.csv --pretrain earlier.csv --duration 5 --start [high:+]=2 --json")
    task = dy.read_stimuli("syllables.csv")
    expected = dy.transferred_start(task, dy.read_stimuli("earlier.csv"), until=5) + task.weights(
        {"[high:+]": 2}
    )
    np.testing.assert_allclose(data["start"], expected)
    assert data["pretraining"]["carried_over"] == 9
    assert "share no constraint" in cli("run syllables.csv --pretrain dutch", 2)


def test_fit_then_predict(cli, tmp_path):
    fit = cli("fit devoicing.txt --out w.csv --errors e.csv --plot fit.svg --json")
    (tmp_path / "w.json").write_text(json.dumps(fit))
    assert pd.read_csv("e.csv").withheld.fillna("").tolist() == [
        fit["withheld"].get(x, "") for x in fit["constraints"]
    ]
    for weights in "--weights w.json", "--train devoicing.txt":
        found = cli(f"predict devoicing.txt {weights} --json")
        np.testing.assert_allclose(found["probabilities"], fit["probabilities"], atol=1e-9)
        assert found["total_log_likelihood"] == pytest.approx(fit["total_log_likelihood"])
    assert all(found["determined"])
    assert "only --train can tell" in cli("predict devoicing.txt --weights w.csv")
    assert "--weights" in cli("predict wug.txt", 2)
    assert "no frequencies" in cli("predict wug.txt --weights w.csv --plot p.png", 2)


def test_compare_takes_files_names_or_spreads(cli):
    nested = cli("compare devoicing.txt --without *VTV --json")
    dropped = cli("compare devoicing.txt --out d.csv --json")
    assert nested["chi_square"][0] == pytest.approx(dropped["chi_square"][1])
    assert "not on the same data" in cli("compare devoicing.txt g.txt", 2)
    assert cli("compare devoicing.txt --cross-validate 0.01 3 --prior-mean 1 --json")["best"] == 3
