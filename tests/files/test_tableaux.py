import csv
import json
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import writers
from cases import seeds
from hypothesis import given, settings
from hypothesis import strategies as st

import dynamics as dy
import phase as ph
from dynamics.files import workbook

ROWS = [
    ["Input", "Output", "Frequency", "*Coda", "Max(C, V)", "Dep-é"],
    ["/pat/", "pat", "12.5", "1", "0", "0"],
    ["/pat/", "pa", "3", "0", "1", "0"],
    ["/pat/", "pa.té", "0", "0", "0", "2"],
    ["[L L]", "#ta?", "4000", "0", "0.5", "0"],
    ["[L L]", "'tat", "0", "3", "0", "0"],
]
OTSOFT = [["", "", "", *ROWS[0][3:]], ["", "", "", "NC", "M", "D"], *ROWS[1:]]
CLEAN = writers.delimited(ROWS)


def assert_is_the_sample(task):
    assert task.constraints == tuple(ROWS[0][3:])
    assert task.inputs == tuple(row[0] for row in ROWS[1:])
    assert task.candidates == tuple(row[1] for row in ROWS[1:])
    assert task.frequencies.tolist() == [12.5, 3, 0, 4000, 0]
    assert (-task.scores.T).tolist() == [[float(cell) for cell in row[3:]] for row in ROWS[1:]]


def each_number(change, rows=ROWS):
    return [rows[0], *([*row[:2], *map(change, row[2:])] for row in rows[1:])]


QUIRKS = {
    "commas": writers.delimited(ROWS, ","),
    "all quoted": writers.delimited(ROWS, ",", quoting=csv.QUOTE_ALL),
    "CR": CLEAN.replace("\r\n", "\r"),
    "unquoted comma in a header": "\n".join(map("\t".join, ROWS)),
    "Latin-1": CLEAN.encode("latin-1"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "decimal commas": writers.delimited(each_number(lambda x: x.replace(".", ",")), ";"),
    "thousands": each_number(lambda x: x.replace("4000", "4,000")),
    "exponents": each_number(lambda x: f"{float(x):E}"),
    "blanks and short rows": "\n".join(
        "\t".join(r).rstrip() for r in each_number(lambda x: x * (x != "0"))
    ),
    "NA": each_number(lambda x: "NA" if x == "0" else x),
    "marks": each_number(lambda x: {"1": "*", "2": "*!*"}.get(x, x)),
    "scores": [ROWS[0], *([*r[:3], *("-" + x for x in r[3:])] for r in ROWS[1:])],
    "title and empty rows": [["Table 1"], [], ROWS[0], ["", ""], *ROWS[1:3], [], *ROWS[3:]],
    "title with commas": "Codas, by me, draft, second\n" + writers.delimited(ROWS, ","),
    "surplus tabs and spaces": [[f" {cell} " for cell in row] + [""] * 3 for row in ROWS],
    "letter case": [["INPUT", "output", "FREQ", *ROWS[0][3:]], *ROWS[1:]],
    "free names": [["In", "Out", "N", *ROWS[0][3:]], *ROWS[1:]],
    "another order": [[r[1], r[0], *r[2:]] for r in ROWS],
    "margin": [["", *row] for row in ROWS],
    "row numbers": [[str(k or ""), *row] for k, row in enumerate(ROWS)],
    "continued inputs": [ROWS[0], ROWS[1], [" ", *ROWS[2][1:]], ["", *ROWS[3][1:]], *ROWS[4:]],
    "a whole input twice": [
        *ROWS[:4],
        *([*r[:2], str(float(r[2]) / 2), *r[3:]] for r in ROWS[4:] * 2),
    ],
    "counts last": [[*r[:2], *r[3:], "obs" if r is ROWS[0] else r[2]] for r in ROWS],
    "n last": [[*r[:2], *r[3:], "n" if r is ROWS[0] else r[2]] for r in ROWS],
    "constraints first": [[*r[3:], *r[:3]] for r in ROWS],
    "other names": [["UR", "SR", "Obs. Prob", *ROWS[0][3:]], *ROWS[1:]],
    "a gloss": [[*r[:2], f"word {k}" if k else "meaning", *r[2:]] for k, r in enumerate(ROWS)],
    "a remark in the margin": [ROWS[0], [*ROWS[1], "", "check this"], *ROWS[2:]],
    "notes on the left": [[("", "nouns")[k == 1], *r] for k, r in enumerate(ROWS)],
    "notes left of OTSoft": [[("", "verbs")[k == 5], *r] for k, r in enumerate(OTSOFT)],
    "subjects": [[str(1 + k // 4) if k else "Subject", *r] for k, r in enumerate(ROWS)],
    "prior rows": [["", "", "mu", 0, 0, 0], ["", "", "sigma", 9, 9, 9], *ROWS],
    "prior rows below": [ROWS[0], ["mu", "", "", 0, 0, 0], ["", "sigma", "", 9, 9, 9], *ROWS[1:]],
    "a row of classes": [["", "", "", "Markedness", "Faithfulness"], *ROWS],
    "free labels on both rows": [
        ["", "", "data", *ROWS[0][3:]],
        ["a", "b", "", "NC", "M", "D"],
        *ROWS[1:],
    ],
    "dittos": "\n".join(
        map("\t".join, [*ROWS[:2], ['"', *ROWS[2][1:]], ['"', *ROWS[3][1:]], *ROWS[4:]])
    ),
    "fatal counts": each_number(lambda x: {"2": "2!", "1": "*!"}.get(x, x)),
    "OTSoft": OTSOFT,
    "OTSoft without short names": [OTSOFT[0], *OTSOFT[2:]],
    "OT-Help": [*OTSOFT, ["[end of tableaux]"], ["[minimal weight]", "1"]],
    "weights above": [["", "", "", "1", "2", "3"], *ROWS],
    "weights below": [ROWS[0], ["weights", "", "", "1", "2", "3"], *ROWS[1:]],
    "weights at the foot": [*ROWS, ["Weights", "", "", "1", "2", "3"]],
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_files_as_people_save_them(save, quirk):
    path = save(QUIRKS[quirk])
    assert_is_the_sample(dy.read_tableau(path))
    if quirk.startswith("weights"):
        assert list(dy.read_weights(path).values()) == [1, 2, 3]


def test_data_frames(save):
    assert_is_the_sample(dy.read_tableau(pd.read_csv(save(CLEAN), sep="\t")))
    for header in 0, None:
        assert_is_the_sample(dy.read_tableau(pd.read_csv(save(OTSOFT), sep="\t", header=header)))


def test_one_constraint_rewards_and_sampa_stress(save):
    task = dy.read_tableau(save('\t\t\tA\npata\t"pata\t1\t2\n\tpa"ta\t0\t-1\n\t"pa"ta\n'))
    assert task.candidates == ('"pata', 'pa"ta', '"pa"ta')
    assert task.scores.tolist() == [[-2, 1, 0]]


def test_both_spellings_of_an_accent_are_one_input(save):
    task = dy.read_tableau(save("\t\t\tA\ne\u0301\ta\t1\t1.500\n\u00e9\tb\t0\t0\n"))
    assert (task.input_names, task.scores[0, 0]) == (("e\u0301",), -1.5)


def test_an_input_called_input_is_not_a_row_of_weights(save):
    task = dy.read_tableau(save([["", "", "", "A"], ["Input", "a", "", 1], ["Input", "b", 1, 0]]))
    assert task.candidates == ("a", "b")


def test_short_names_serve_as_keys(save):
    assert dy.read_tableau(save(OTSOFT)).weights({"M": 2, "*Coda": 1}).tolist() == [1, 2, 0]


def test_hgr_normalises_each_input_and_counts_a_form_once(save):
    header = ["input", "output", "hidden", "probability", "A"]
    rows = [
        ["a", "x", "x1", 6, 1],
        ["a", "x", "x2", 6, 0],
        ["a", "y", "y1", 2, 2],
        ["b", "z", "z1", 50, 0],
    ]
    task = dy.read_tableau(save([header, *rows]))
    assert (task.layout, task.hidden) == ("hgr", True)
    assert np.bincount(task.forms, task.frequencies).tolist() == [0.75, 0.25, 1]


def changed(row, column, text):
    rows = [list(each) for each in ROWS]
    rows[row][column : column + 1] = [text]
    return rows


def widened(name, value="0.5"):
    return [[*row, value if k else name] for k, row in enumerate(ROWS)]


PRAAT = writers.praat(dy.examples.four_candidates())[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (b"\xd0\xcf\x11\xe0\x00\x00", "not a text file"),
        (b"PK\x03\x04 not really", "workbook"),
        ("a poem\nof two lines\n", "no row of constraint names"),
        (ROWS[:1], "no candidates"),
        (ROWS[1:], "line 1: data come before"),
        (changed(3, 4, "two"), "line 4, cell 5: expected a number; found 'two'"),
        (changed(1, 2, "lots"), "line 2, cell 3: expected a number"),
        (changed(2, 3, "NaN"), "line 3, cell 4"),
        (changed(2, 3, "1e999"), "line 3, cell 4"),
        (changed(2, 2, "-3"), "line 3, cell 3: a frequency must not be negative"),
        (changed(2, 6, "7"), "line 3, cell 7: '7' is in a column with no constraint name"),
        (changed(0, 4, ""), "line 2, cell 5"),
        (changed(3, 1, ""), "line 4, cell 2: this row has numbers but no candidate"),
        (changed(1, 0, ""), "no input"),
        ("\t\t\tA\na\tb\t1,500\t1\n", "could be 1500 or a decimal"),
        ("\t\t\tA\na\tb\t1.500\t1\n", "could be 1500 or a decimal"),
        ("\t\tA\tB\na\t5\t1\t1\n", "after three empty cells"),
        ('Input,Output,Frequency,A\na,"b,1,1\n', "line 2: a quotation mark"),
        (each_number(lambda x: "0"), "no frequencies"),
        (changed(2, 4, "#DIV/0!"), "line 3, cell 5: expected a number; found '#DIV/0!'"),
        (widened("Extra", "#N/A"), "line 2, cell 7: expected a number"),
        (widened("Extra", "x"), "line 2, cell 7: expected a number"),
        (widened("Probability"), "'Frequency' or 'Probability' could give.*--column frequency="),
        (widened("Z", "2"), "'Z' could be a constraint or a result.*--drop"),
        (widened("Candidate", "word"), "'Output' or 'Candidate' could be the candidate"),
        ([[*r[:2], *r[3:]] for r in ROWS], "no column of frequencies"),
        (PRAAT, "no frequencies.*PairDistribution"),
        (PRAAT.replace("1 tableaus", "1000000000 tableaus"), "line 11: .* declares 1,000,000,000"),
        (PRAAT.replace('"x2" 0', '"x2"'), "does not hold that many|expected"),
        (PRAAT + '"extra"', "after the last"),
    ],
)
def test_bad_files_are_refused_with_the_cause(save, content, message):
    with pytest.raises(ValueError, match=message):
        dy.read_tableau(save(content))


def test_a_missing_file(tmp_path):
    with pytest.raises(ValueError, match=r"nothing\.txt: cannot read"):
        dy.read_tableau(tmp_path / "nothing.txt")


def test_old_praat_files_and_their_decorations(save):
    grammar = save(
        'File type = "ooTextFile"\nObject class = "OTGrammar"\n\n2 constraints\n'
        'constraint [1]: "two\nlines" 90 91 ! 7 "remarks"\nconstraint [2]: "say ""!""" 1e2 99\n'
        "1 fixed rankings\n1 2\n1 tableaus\n"
        'input [1]: "i" 2\r candidate [1]: "a" 0 1\r "b" 2 0'.encode("utf-16")
    )
    pairs = save('"ooTextFile"\nPairDistribution\n2 pairs\n"i" "a" 3 1 1a\n"i" "a" 1', "pairs.txt")
    task = dy.read_tableau(grammar, distribution=pairs)
    assert dy.read_weights(grammar) == {"two\nlines": 90, 'say "!"': 100}
    assert (task.frequencies.tolist(), task.scores.tolist()) == ([4, 0], [[0, -2], [-1, 0]])
    with pytest.raises(ValueError, match=r"pairs\.txt: line 4: the grammar has no candidate 'c'"):
        dy.read_tableau(
            grammar,
            distribution=save(pairs.read_text("utf-8").replace('"a" 3', '"c" 3'), "pairs.txt"),
        )


def test_a_solver_sheet(tmp_path):
    rows = [[None] * 3 + ROWS[0][3:], [None, None, "N", 0.5, 0, 2, "H", "p", "note"]]
    rows += [
        [*r[:2], *map(float, r[2:]), f"=SUMPRODUCT(D{k}:F{k},D2:F2)", f"=EXP(G{k})", 1]
        for k, r in enumerate(ROWS[1:], 3)
    ]
    path = writers.workbook(tmp_path / "solver.xlsx", notes=[["read me"]], model=rows)
    assert_is_the_sample(dy.read_tableau(path))
    assert list(dy.read_weights(path).values()) == [0.5, 0, 2]
    rows[3][3] = "=1+1"
    with pytest.raises(ValueError, match="line 4, cell 4: the formula"):
        dy.read_tableau(writers.workbook(path, model=rows))


def test_several_sheets_need_a_choice(tmp_path):
    path = writers.workbook(tmp_path / "two.xlsx", first=ROWS[:3], second=ROWS)
    assert_is_the_sample(dy.read_tableau(path, sheet="second"))
    with pytest.raises(ValueError, match=r"which sheet.*'first', 'second'"):
        dy.read_tableau(path)
    with pytest.raises(ValueError, match="did you mean 'second'"):
        dy.read_tableau(path, sheet="secnd")


def test_oversized_workbooks_are_refused(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    for line in range(1, 700):
        book.active.cell(line, 16_000, 1)
    book.save(path := tmp_path / "wide.xlsx")
    with pytest.raises(ValueError, match="limit of 10,000,000 cells"):
        dy.read_tableau(path)
    monkeypatch.setattr(workbook, "MAX_XML", 10**6)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/filler.xml", b" " * 2 * 10**6)
    with pytest.raises(ValueError, match="unpacks to 2 MB"):
        dy.read_tableau(path)


def test_priors_never_guess_between_sd_and_variance(save):
    bare = save("NC\t1\t4\nMax(C, V)\t0\t9\n", "prior.txt")
    with pytest.raises(ValueError, match="say which"):
        dy.read_prior(bare)
    assert dy.read_prior(bare, spread="variance").sd == {"NC": 2, "Max(C, V)": 3}
    headed = save("Constraint;Mu;Sigma\nNC;1,5;4\n", "prior.csv")
    assert dy.read_prior(headed) == dy.GaussianPrior({"NC": 1.5}, {"NC": 4})
    with pytest.raises(ValueError, match="header says sd"):
        dy.read_prior(headed, spread="variance")
    mean, stiffness = dy.read_prior(headed).pull(task := dy.read_tableau(save(OTSOFT)))
    assert (mean.tolist(), stiffness.tolist()) == ([1.5, 0, 0], [1 / 16 / task.tokens, 0, 0])


def test_starts_and_pairs_from_files(save):
    assert dy.read_weights(save("My start\n\nName\tWeight\nA, b\t1,5\nC\t-2\n")) == {
        "A, b": 1.5,
        "C": -2,
    }
    for content, message in (
        ("A\tlots\nB\t1\n", "line 1, cell 2"),
        ("A,1\nA,2\n", "twice"),
        (CLEAN, "no row of weights"),
    ):
        with pytest.raises(ValueError, match=message):
            dy.read_weights(save(content))
    pairs = dy.read_pairs(save("Input,Right,Wrong\n/pat/,pat,pa,3\n/pat/,pat,pa.té\n", "pairs.csv"))
    assert dy.read_tableau(save(CLEAN)).with_test(pairs).test.negative.tolist() == [
        0,
        0.75,
        0.25,
        0,
        0,
    ]


names = st.text("ab ,;\"'*#$=\\ʃ!", min_size=1, max_size=5).map(lambda text: f"q{text}z")


@given(seeds, st.lists(names, min_size=12, max_size=12, unique=True), st.sampled_from("\t,;"))
def test_a_random_task_reads_back_from_every_layout(seed, words, separator):
    rng = np.random.default_rng(seed)
    m, inputs = rng.integers(1, 5), np.sort(rng.integers(0, 3, 8))
    violations = rng.integers(0, 4, (8, m)) / 2
    violations[:, 0] = np.arange(8)  # so that no two parses are alike
    options = {
        "training": rng.integers(1, 9, 8),
        "inputs": [words[x] for x in inputs],
        "constraints": words[:m],
    }
    plain = dy.Task.from_violations(violations, candidates=words[4:], **options)
    hidden = dy.Task.from_violations(
        violations, candidates=words[4:], overt=[words[j // 2] for j in range(8)], **options
    )

    def assert_same(found, task):
        assert (found.constraints, found.inputs, found.hidden) == (
            task.constraints,
            task.inputs,
            task.hidden,
        )
        np.testing.assert_array_equal(found.scores, task.scores)
        np.testing.assert_allclose(*(np.bincount(t.forms, t.frequencies) for t in (found, task)))

    with tempfile.TemporaryDirectory() as folder:
        path, pairs = Path(folder, "task"), Path(folder, "pairs")
        for layout, task in (
            ("otsoft", plain),
            ("maxentot", plain),
            ("hgr", hidden),
            ("prickett", hidden),
        ):
            path.write_bytes(writers.delimited(getattr(writers, layout)(task), separator).encode())
            assert_same(found := dy.read_tableau(path), task)
            assert (found.layout, found.candidates) == (layout, task.candidates)
        for file, text in zip((path, pairs), writers.praat(hidden), strict=True):
            file.write_bytes(text.encode())
        assert_same(dy.read_tableau(path, distribution=pairs), hidden)
        assert_same(
            dy.read_tableau(writers.workbook(Path(folder, "task.xlsx"), one=writers.otsoft(plain))),
            plain,
        )


FOUR = dy.examples.four_candidates()
VALID = [
    PRAAT,
    writers.praat(FOUR)[1],
    CLEAN,
    "A,0,1\nB,2,3\n",
    '{"constraints":["A"],"weights":[1]}',
]
VALID += [
    writers.delimited(layout(FOUR), ",")
    for layout in (writers.otsoft, writers.hgr, writers.prickett)
]
scraps = st.binary(max_size=4) | st.sampled_from(
    [b'"', b"\n", b"\t", b",", b"!", b"-1", b"1e9", b"0", b"input", b"<"]
)
edits = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 25), scraps), max_size=4)


@settings(max_examples=600)
@given(st.sampled_from([text.encode() for text in VALID]) | st.binary(max_size=60), edits)
def test_any_bytes_give_a_result_or_a_clear_error(data, changes):
    for where, length, scrap in changes:
        cut = int(where * len(data))
        data = data[:cut] + scrap + data[cut + length :]
    with tempfile.TemporaryDirectory() as folder:
        path, grammar = Path(folder, "fuzzed"), Path(folder, "grammar")
        path.write_bytes(data)
        grammar.write_text(PRAAT)
        for read in (
            dy.read_tableau,
            dy.read_weights,
            dy.read_pairs,
            lambda path: dy.read_prior(path, spread="sd"),
            lambda path: dy.read_tableau(grammar, distribution=path),
        ):
            try:
                read(path)
            except ValueError as error:
                assert str(error).startswith(folder)
                assert not any(
                    word in str(error) for word in ("unpack", "zip()", "reshape", "sequence")
                )


MISREAD, STORED = Path(__file__).with_name("misread"), Path(__file__).with_name("stored")
CAUSES = {
    "failed-lookup.xlsx": "line 2, cell 3: .*#N/A",
    "shifted-header.tsv": "line 2, cell 3: .* no constraint name",
    "no-frequency-column.csv": "no column of frequencies",
    "praat-no-preamble.txt": "first two lines are missing",
    "tool-report.txt": "report, not a tableau",
    "libreoffice.ods": "save it as .xlsx",
}


@pytest.mark.parametrize(
    "case",
    json.loads((MISREAD / "expected.json").read_text("utf-8")),
    ids=lambda case: case["file"],
)
def test_files_that_are_easy_to_misread(case):
    path, pairs = MISREAD / case["file"], case.get("distribution")
    if "refused" in case:
        with pytest.raises(ValueError, match=CAUSES[case["file"]]):
            dy.read_tableau(path)
        return
    task = dy.read_tableau(path, distribution=pairs and MISREAD / pairs)
    sizes = len(task.input_names), len(task.candidates), len(task.constraints), task.tokens
    assert sizes == pytest.approx(
        [case[k] for k in ("inputs", "candidates", "constraints", "tokens")]
    )
    probe = dy.integrate(task, (np.arange(sizes[2]) % 5 + 1) / 10, times=[0])
    assert probe.log_likelihood[0] == pytest.approx(case["probe_log_likelihood"], abs=1e-9)


@pytest.mark.parametrize("name", ["fit.csv", "fit.json", "fit-printed.json"])
def test_weights_stored_by_the_first_release(name):
    found = dy.read_weights(STORED / name)
    assert list(found) == ["*VoicedCoda", "*VTV", "Ident(voice)", "Ident-Onset"]
    assert found["*VTV"] == 5.696125828680953


def test_a_spreadsheets_results_are_left_out_and_named(save):
    task = dy.read_tableau(save(CLEAN))
    harmony = -np.array([0.7, 1.1, 0.4]) @ task.scores
    odds = np.exp(-harmony)
    total = np.bincount(task.input_index, odds)[task.input_index]
    results = {
        "H": harmony,
        "eH": odds,
        "Z": total,
        "p": odds / total,
        "t=1 Predicted Probability": odds / total,
    }
    for names in *([name] for name in results), results:
        columns = [[name, *results[name].round(3)] for name in names]
        found = dy.read_tableau(
            save([[*r, *more] for r, *more in zip(ROWS, *columns, strict=True)])
        )
        assert_is_the_sample(found)
        assert found.source.left_out == {f"'{name}'": "a result" for name in names}


@pytest.mark.parametrize("name", ["H", "P", "Z", "N", "Harmony", "Parse", "SR", "ID", "*Obs"])
def test_fair_names_for_a_constraint(save, name):
    for header in [*ROWS[0], name], ["", "", "", *ROWS[0][3:], name]:
        rows = [header, *([*r, x] for r, x in zip(ROWS[1:], "01102", strict=True))]
        assert dy.read_tableau(save(rows)).constraints[-1] == name


def test_the_user_can_settle_every_doubt(save):
    rows = [
        ["a", "b", "c", "d", "Z", "e"],
        [0, "ta", "/ta/", -1, 2, 3],
        [-2, "da", "/ta/", 0, 2, 1],
    ]
    columns = {"input": "c", "output": "B", "frequency": 6, "constraint": ["Z"]}
    task = dy.read_tableau(save(rows), columns=columns, drop=["d"], signs="scores")
    assert (task.inputs, task.candidates) == (("/ta/",) * 2, ("ta", "da"))
    assert (task.frequencies.tolist(), task.scores.tolist()) == ([3, 1], [[0, -2], [2, 2]])
    assert "'e'; cells taken as scores, not violations; left out 'd' (dropped)" in str(task.source)
    with pytest.raises(ValueError, match="unknown column 'Dep'; did you mean 'Dep-é'"):
        dy.read_tableau(save(CLEAN), drop="Dep")


def test_repeats_are_merged_only_where_that_changes_no_weight(save):
    header, a, b = ["Input", "Output", "Frequency", "A"], ["x", "a", 3, 0], ["x", "b", 1, 1]
    twice, lopsided = (dy.read_tableau(save([header, *rows])) for rows in ([a, b, b, a], [a, b, b]))
    assert (twice.frequencies.tolist(), twice.source.merged) == ([6, 2], 2)
    assert dy.equilibrium(twice).weights == pytest.approx([np.log(3)])
    assert (lopsided.candidates, lopsided.source.merged) == (("a", "b", "b"), 0)
    apart = dy.read_tableau(save([header, *[a, ["", *b[1:]]] * 2]))
    assert apart.input_names == ("x", "x (2)")
    named_na = dy.read_tableau(save([header, a, b, ["NA", *a[1:]], ["NA", *b[1:]]]))
    assert named_na.input_names == ("x", "NA")


def test_excels_quoting_beside_a_stress_mark(save):
    task = dy.read_tableau(save('\t\t\t"A, B"\nx\t"pa.ta\t1\t1\n\t"pa.""ta"\t0\t0\n'))
    assert (task.constraints, task.candidates) == (("A, B",), ('"pa.ta', 'pa."ta'))


def test_praat_settings_are_honoured_or_refused(save):
    def read(name):
        return dy.read_tableau(
            MISREAD / f"{name}.OTGrammar", distribution=MISREAD / "fractions.PairDistribution"
        )

    assert read("plasticity").source.plasticity
    for name in "leak", "exponential":
        with pytest.raises(ValueError, match=f"(?i){name}"):
            ph.find_peak(read(name))
    with pytest.raises(ValueError, match="leak"):
        dy.equilibrium(read("leak"))
    assert dy.equilibrium(read("exponential")).probabilities == pytest.approx([2 / 3, 1 / 3])
    assert dy.read_weights(MISREAD / "exponential.OTGrammar") == pytest.approx(
        {"A": np.e, "B": np.e**2}
    )


def test_praat_distributions_of_overt_forms_or_of_parses(save):
    grammar = MISREAD / "arrow.OTGrammar"
    overt = 'File type = "ooTextFile"\nObject class = "Distributions"\n\nnumberOfColumns = 1\n'
    overt += 'columnLabels []:\n"L1"\nnumberOfRows = 2\nrow [1]: "[ZUmi]" 3\nrow [2]: "[zuMI]" 1\n'
    task = dy.read_tableau(grammar, distribution=save(overt))
    assert (task.hidden, np.bincount(task.forms, task.frequencies).tolist()) == (True, [3, 1])
    parses = '"ooTextFile"\n"PairDistribution"\n1 pairs\n"|zumi|" "[ZUmi] \\-> /(ZU)mi/" 5'
    task = dy.read_tableau(grammar, distribution=save(parses))
    assert (task.hidden, task.frequencies.tolist()) == (False, [0, 5, 0])


def test_the_grammar_tools_report_and_its_prior(save):
    assert dy.read_weights(MISREAD / "tool-report.txt") == {"NoHiatus": 0, "Keep": 0.73, "Fill": 0}
    task, path = dy.Task.from_violations(np.eye(2), training=[1, 9]), save("C0\t0\t1\nC1\t0\t1\n")
    for spread, weight in ("grammar-tool", 0.922), ("variance", 1.242):
        learner = dy.MaxEnt(dy.read_prior(path, spread=spread), nonnegative=True)
        assert dy.equilibrium(task, learner=learner).weights == pytest.approx([weight, 0], abs=1e-3)
