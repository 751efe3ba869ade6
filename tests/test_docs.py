"""Every example in the manual runs, and prints what the manual shows."""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from PIL import Image
from printed import Checker, run_examples

import dynamics as dy
import phase as ph
from phase.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def pages_with(language):
    chosen = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def in_a_copy_of_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs" / "examples", tmp_path / "docs" / "examples")
    monkeypatch.chdir(tmp_path)


@pages_with("pycon")
def test_python_examples(page):
    if "import jax" in page.read_text("utf-8"):
        pytest.importorskip("jax")
    assert not run_examples("\n".join(blocks(page, "pycon")), page.name).failed


def test_only_a_last_digit_is_forgiven():
    check = Checker().check_output
    assert check("from 0.570 to ... in 3", "from 0.569 to 9 in 3")
    assert not any(check("from 0.570 in 3", x) for x in ("from 0.568 in 3", "from 0.570 in 4"))


@pages_with("console")
def test_commands(page, capsys):
    for example in re.split(r"^\$ maxent-dynamics ", "".join(blocks(page, "console")), flags=re.M)[
        1:
    ]:
        line, _, shown = example.partition("\n")
        assert main(shlex.split(line)) == 0
        printed = capsys.readouterr().out
        assert not shown or Checker().check_output(shown, printed), printed


@pytest.mark.parametrize("script", ["gallery", "transfer", "scripting"])
def test_the_scripts_draw_their_pages_figures(script, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", [script, "."])
    runpy.run_path(f"docs/examples/{script}.py", run_name="__main__")
    shown = re.findall(r"figures/(\w+\.png)", (ROOT / "docs" / f"{script}.md").read_text("utf-8"))
    assert {path.name for path in tmp_path.glob("*.png")} == set(shown)


def test_the_script_for_the_human_studies_runs_on_simulated_ones(tmp_path, monkeypatch, capsys):
    tasks = [dy.examples.shj(1), dy.examples.shj(6)]
    table = dy.simulate_responses(
        tasks, people=5, trials=48, learning_rate=0.3, classify=True
    ).to_pandas()
    table = table.assign(type=5 * table.phase - 4)
    table.loc[:47, "correct"] = ((table.trial > 30) | (table.trial % 4 == 0)) * 1
    for name in "nosofsky1994", "lewandowsky2011":
        table.to_csv(f"{name}.csv", index=False)
    Path("nosofsky1994-blocks.csv").write_text("type,block,error\n1,1,0.3\n6,2,0.4\n")
    monkeypatch.setattr(sys, "argv", ["humans", "."])
    runpy.run_path("docs/examples/humans.py")
    assert "Block means: rate 0." in capsys.readouterr().out
    shown = re.findall(r"figures/(\w+\.png)", (ROOT / "docs" / "humans.md").read_text("utf-8"))
    assert {path.name for path in tmp_path.glob("*.png")} == set(shown)


def test_the_animation_moves(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["animation", "."])
    runpy.run_path("docs/examples/animation.py")
    with Image.open("explore.gif") as animation:
        assert animation.n_frames > 20


def test_links_lead_somewhere_and_every_public_name_is_in_the_reference():
    for page in PAGES:
        for link in re.findall(r"\]\(([\w/-]+\.\w+)[)#]", page.read_text("utf-8")):
            assert (page.parent / link).exists(), link
    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    assert [
        name for name in (*dy.__all__, *ph.__all__) if not re.search(rf"\b{name}\b", reference)
    ] == []
