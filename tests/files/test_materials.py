from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from phonotactics_peer import plain_tableau
from scipy.integrate import solve_ivp
from scipy.special import expit, softmax

import dynamics as dy
import phase as ph

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
WORDS, CHART, GRAMMAR = (EXAMPLES / f"{name}.txt" for name in ("onsets", "chart", "grammar"))
STIMULI = [
    ["name", "voiced", "high", "legal"],
    ["pa", "-", "-", 1],
    ["ba", "+", "-", 0],
    ["pi", "-", "+", 1],
    ["bi", "+", "+", 0],
]


def with_column(name, values, rows=STIMULI, keep=4):
    return [[*row[:keep], x] for row, x in zip(rows, [name, *values], strict=True)]


@pytest.mark.parametrize(
    "name, marks",
    [
        ("legal", [1, 0, 1, 0]),
        ("Grammatical", ["yes", "No", "TRUE", "false"]),
        ("legal", ["", "*", "", "*"]),
        ("legal", ["x", "", "x", ""]),
        ("count", [1, 0, 1, 0]),
    ],
)
def test_stimuli_however_they_are_marked(save, name, marks):
    task = dy.read_stimuli(save([["Experiment 2"], *with_column(name, marks, keep=3)]))
    assert (task.candidates, task.frequencies.tolist()) == (("pa", "ba", "pi", "bi"), [1, 0, 1, 0])
    assert len(task.constraints) == 9
    assert task.scores[task.constraint_index("[voiced:- high:+]")].tolist() == [0, 0, 1, 0]


def test_counts_repeats_notes_and_labels(save):
    rows = with_column("file", "abcd", with_column("shown", [5, 0, 2, 1], keep=3))
    task = dy.read_stimuli(
        save([*rows[:-1], ["pa", "-", "-", 3, "e"], rows[-1]]), legal="shown", max_order=1
    )
    assert task.frequencies.tolist() == [8, 0, 2, 1]
    assert "'file' (a label); 1 repeated row merged; features voiced, high" in str(task.source)
    with pytest.raises(ValueError, match="line 6: this stimulus is marked otherwise on line 2"):
        dy.read_stimuli(save([*STIMULI, ["pa", "-", "-", 0]]))
    with pytest.raises(ValueError, match="line 3, cell 4"):
        dy.read_stimuli(save(with_column("legal", ["yes", "maybe", "yes", "no"], keep=3)))


def test_held_out_stimuli_are_the_test_and_do_not_train(save):
    task = dy.read_stimuli(save(with_column("Held out", ["", "", "x", "x"])), max_order=1)
    assert task.candidates == ("pa", "ba")
    # Two constraints tell pa from ba, and pi from bi, so the log-odds x obey ẋ = 2 / (1 + eˣ).
    x = dy.integrate(task, times=[3]).log_odds[0]
    assert x + np.exp(x) == pytest.approx(1 + 2 * 3)


@pytest.mark.parametrize("name", ["legal", "count"])
def test_stimuli_are_never_taken_for_a_tableau(save, name):
    with pytest.raises(ValueError, match="use read_stimuli"):
        dy.read_tableau(save(with_column(name, [1, 0, 1, 0], keep=3)))


def test_many_conjunctions_stay_sparse():
    rows = np.random.default_rng(0).integers(2, size=(2000, 14))
    frame = pd.DataFrame(rows).add_prefix("f").assign(legal=rows[:, 0])
    task = dy.read_stimuli(frame, max_order=3)
    assert task.scores.nnz == len(task.candidates) * (1 + 14 + 91 + 364)
    with pytest.raises(ValueError, match="lower max_order"):
        dy.read_stimuli(frame)


FEATURES = st.sampled_from(
    [s + f for s in "+-" for f in ("sonorant", "nasal", "labial", "word_boundary")]
)
CLASSES = st.builds(
    "[{}{}]".format,
    st.sampled_from(["", "^"]),
    st.lists(FEATURES, min_size=1, max_size=2).map(",".join),
)


@given(
    st.lists(
        st.lists(CLASSES, min_size=1, max_size=4).map("".join), min_size=1, max_size=4, unique=True
    )
)
def test_violations_are_those_of_plain_loops(tmp_path_factory, rules):
    words, grammar = (tmp_path_factory.mktemp("ucla") / name for name in "wg")
    words.write_text("p l,3\ns p l,2\np l,1")
    grammar.write_text("\n".join(f"*{rule}\t(tier=default)" for rule in rules))
    task, (strings, counts, violations) = (
        dy.read_phonotactics(words, CHART, grammar),
        plain_tableau(words, CHART, grammar),
    )
    assert [*task.candidates] == [*map(" ".join, strings)]
    np.testing.assert_array_equal(
        np.vstack([-task.scores, task.frequencies]), np.vstack([violations.T, counts])
    )
    weights = np.arange(1, len(rules) + 1)
    found = dy.score_forms(task.candidates[::7], CHART, grammar, weights)
    np.testing.assert_array_equal(found.scores, violations[::7] @ weights)


def test_merging_like_strings_changes_no_curve(save):
    words = save(WORDS.read_text() + "s p l\t12\ns t w\t3\n")
    task, start = dy.read_phonotactics(words, CHART, GRAMMAR), dy.read_weights(GRAMMAR)
    strings, counts, violations = plain_tableau(words, CHART, GRAMMAR)
    lengths = [np.flatnonzero([len(s) == n for s in strings]) for n in (1, 2, 3)]

    def field(t, w):
        return (
            sum(
                (counts[x].sum() * softmax(-violations[x] @ w) - counts[x]) @ violations[x]
                for x in lengths
            )
            / counts.sum()
        )

    w = solve_ivp(field, (0, 30), [*start.values()], rtol=1e-10, atol=1e-10).y[:, -1]
    sides = [(-violations[x] @ w, counts[x] > 0) for x in lengths[1:]]
    pairs = [expit(h[right, None] - h[~right]) for h, right in sides]
    run = dy.integrate(task, start, times=[0, 30])
    assert run.model.compact.scores.shape[1] < len(strings) / 2
    np.testing.assert_allclose(run.weights[1], w, atol=1e-7)
    assert run.accuracy[1] == pytest.approx(np.mean([x.mean() for x in pairs]))
    assert run.production[1] == pytest.approx(
        np.mean([softmax(h)[right].sum() for h, right in sides])
    )
    total = sum(counts[x] @ np.log(softmax(-violations[x] @ w)) for x in lengths)
    assert run.log_likelihood[1] == pytest.approx(total / counts.sum())
    learned = ph.acquisition(run)
    assert len(learned.inputs) == 17
    assert learned.overlaps[-1, learned.inputs.index("s p l")] == pytest.approx(pairs[1][0].mean())
    sampled = dy.simulate(task, start, learning_rate=0.1, updates=300, runs=50)
    np.testing.assert_allclose(sampled.weights[:, -1].mean(axis=0), w, atol=0.08)


@pytest.mark.parametrize(
    "which, text, message",
    [
        (0, "p\t3\np r\t2", "line 2: the segment 'r' is not in the feature chart"),
        (0, "p\tNaN\nt\t2", "line 1, cell 2: expected a number"),
        (0, "r\np", "line 1: the segment 'r'"),
        (0, "p\t3\np\tmany", "line 2, cell 2: expected a number"),
        (0, "p\n" + "p " * 9, "line 2: 7 segments give more than the limit"),
        (1, "\tvoice\np\t-\nb\tyes", "line 3, cell 2: expected"),
        (2, "*[+nasal]\n\n*[+nasel]", "line 3: unknown feature 'nasel'; did you mean 'nasal'"),
        (2, "*[+nasal]\t(tier=vowel)\t2", "line 1: only the default tier"),
        (2, "*[+nasal]\n*[+nasal][]*[+labial]", "line 2: expected"),
        (2, "*[nasal]", "line 1: expected features with their signs"),
    ],
)
def test_phonotactic_faults_are_refused_with_their_line(save, which, text, message):
    files = [save(text) if k == which else x for k, x in enumerate([WORDS, CHART, GRAMMAR])]
    with pytest.raises(ValueError, match=message):
        dy.read_phonotactics(*files)


def test_headers_lengths_and_ratings(save):
    words = save("My onsets\nword,count\np l,4\np\n")
    assert dy.read_phonotactics(words, CHART, GRAMMAR, 3).scores.shape == (5, 7 + 49 + 343)
    with pytest.raises(ValueError, match="more than the limit"):
        dy.read_phonotactics(words, CHART, GRAMMAR, 10**6)
    frame = pd.DataFrame(
        {"said": ["p l a k", "l p a k", "p n i", "p w o", "s o"], "mean": [5, 1, 3, 2, None]}
    )
    found = dy.score_forms(frame, CHART, GRAMMAR, column="said", ratings="mean", onsets=True)
    assert (found.forms[:2], found.scores.tolist()) == (["p l", "l p"], [0, 5, 2, 2, 0])
    expected = [
        pd.concat([-pd.Series(found.scores), frame["mean"]], axis=1).corr(x).iloc[0, 1]
        for x in ("pearson", "spearman")
    ]
    assert [found.pearson, found.spearman] == pytest.approx(expected)
    with pytest.raises(ValueError, match="line 2, cell 1: the segment 'a'"):
        dy.score_forms(frame, CHART, GRAMMAR, column="said")
