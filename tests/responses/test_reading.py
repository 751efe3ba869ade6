import numpy as np
import pandas as pd
import pytest
import writers
from hypothesis import given
from hypothesis import strategies as st

import dynamics as dy

ROWS = [
    ["participant", "phase", "trial", "size", "shade", "category", "correct", "group"],
    ["S2", 1, 1, "big", "dark", "A", 0, "young"],
    ["S2", 1, 2, "small", "dark", "B", 1, "young"],
    ["S2", 1, 3, "big", "light", "A", 1, "young"],
    ["S2", 2, 1, "big", "dark", "B", 0, "young"],
    ["S2", 2, 2, "small", "light", "A", 1, "young"],
    ["S10", 1, 1, "small", "dark", "A", 1, "old"],
    ["S10", 1, 2, "big", "dark", "B", 0, "old"],
]


def read(source, **options):
    return dy.read_responses(source, features=["size", "shade"], **options)


def facts(study):
    return (
        [str(x).upper() for x in study.participant],
        study.correct.tolist(),
        study.updates.tolist(),
        study.ends.tolist(),
        [study.tasks[k].frequencies.tolist() for k in study.task_index],
    )


FACTS = (
    ["S2", "S2", "S10"],
    [0, 1, 1, 0, 1, 1, 0],
    [0, 1, 2, 0, 1, 0, 1],
    [3, 2, 2],
    [[1, 0, 1, 0, 0, 1, 0, 0], [0, 1, 0, 0, 0, 0, 1, 0], [0, 1, 0, 0, 1, 0, 0, 0]],
)


def changed(column, values, rows=ROWS):
    return [
        rows[0],
        *([*r[:column], x, *r[column + 1 :]] for r, x in zip(rows[1:], values, strict=True)),
    ]


def test_the_table_defines_the_tasks(save):
    study = read(save(ROWS))
    assert facts(study) == FACTS
    task = study.tasks[0]
    assert len(task.constraints) == 9 * 2
    row = task.scores[task.constraint_index("[shade:dark category:B]")]
    assert row.tolist() == [0, 1, 0, 0, 0, 1, 0, 0]
    assert {k: v.tolist() for k, v in study.groups("Group").items()} == {
        "old": [2],
        "young": [0, 1],
    }
    with pytest.raises(ValueError, match="varies within"):
        study.groups("size")


@given(st.permutations(ROWS[1:]), st.sampled_from("\t,;"), st.booleans())
def test_order_separator_case_and_title_change_nothing(tmp_path_factory, rows, separator, shout):
    lines = [separator.join(map(str, row)) for row in (ROWS[0], *rows)]
    lines[:3] = [line.upper() if shout else line for line in lines[:3]]
    if shout:  # one letter's case is kept in features, but not in categories
        lines[-1] = lines[-1].replace(f"{separator}A{separator}", f"{separator}a{separator}")
    path = tmp_path_factory.mktemp("responses") / "study.txt"
    path.write_text("\r\n".join(["Experiment 1, by trial", "", *lines, "", lines[0]]))
    assert facts(read(path)) == FACTS


@pytest.mark.parametrize(
    "no, yes", [("FALSE", "TRUE"), ("no", "Yes"), ("incorrect", "correct"), ("0.0", "1.0")]
)
def test_words_for_right_and_wrong(save, no, yes):
    assert facts(read(save(changed(6, [(no, yes)[x] for x in FACTS[1]])))) == FACTS


@pytest.mark.parametrize("trials", [[0, 1, 2, 0, 1, 0, 1], [1, 2, 3, 4, 5, 1, 2]])
def test_trials_from_zero_or_through_the_session(save, trials):
    study = read(save(changed(2, trials)))
    assert facts(study) == FACTS
    assert "trial" in study.remarks[1]


def test_named_phases_go_by_their_rows(save):
    rows = changed(1, ["train"] * 3 + ["reverse"] * 2 + ["reverse"] * 2)
    assert facts(read(save(rows))) == FACTS
    with pytest.raises(ValueError, match="phases are mixed"):
        read(save([rows[k] for k in (0, 1, 4, 2, 3, 5, 6, 7)]))


def test_a_missed_trial_still_trains(save):
    study = read(save(changed(6, [0, "", "timeout", 0, 1, 1, 0])))
    assert (study.updates.tolist(), study.ends.tolist()) == ([0, 0, 1, 0, 1], FACTS[3])
    assert facts(study)[4] == FACTS[4]
    assert "2 missed trials" in study.remarks


def test_frames_renamed_columns_and_our_own_files(tmp_path):
    frame = pd.DataFrame(changed(7, ["=old"] * 7)[1:], columns=ROWS[0]).rename(
        columns={"correct": "ok"}
    )
    study = read(frame, columns={"correct": "ok"})
    study.save(tmp_path / "again.csv")
    assert "'=old" in (tmp_path / "again.csv").read_text("utf-8")
    assert facts(study) == facts(again := read(tmp_path / "again.csv")) == FACTS
    assert [*again.groups("group")] == ["=old"]


@pytest.mark.parametrize(
    "rows, message",
    [
        (changed(2, [1, 2, 2, 1, 2, 1, 2]), "line 4, cell 3: .* already on line 3"),
        (
            changed(4, ["dark"] * 7, changed(5, "ABBBAAB")),
            "line 4, cell 6: .* another category on line 2",
        ),
        (changed(6, [0, 1, 2, 0, 1, 1, 0]), "line 4, cell 7: expected 1 or 0"),
        (changed(2, [1, 2.5, 3, 1, 2, 1, 2]), "line 3, cell 3: .* whole"),
        (changed(2, [1, "", 3, 1, 2, 1, 2]), "line 3, cell 3: expected a number"),
        (changed(0, ["S2", "", *["S3"] * 5]), "line 3, cell 1: 'participant' is empty"),
        ([row[1:] for row in ROWS], "no column is called 'participant'"),
        ([*ROWS, [*ROWS[-1][:2], 3, *ROWS[-1][3:], "x"]], "line 9, cell 9: .* no name"),
    ],
)
def test_faults_are_refused_with_their_line(save, rows, message):
    with pytest.raises(ValueError, match=message):
        read(save(rows))


def test_forced_choices_name_their_items(save):
    task, rows = (
        dy.examples.dutch_syllables(),
        [["subject", "trial", "updates", "input", "right", "wrong", "acc"]],
    )
    rows += [
        [1, 1, 50, "CVC", "CVC", "CV", 1],
        [1, 2, 50, "", "", "", 0],
        [1, 3, 90, "V", "V", "CV", 1],
    ]
    study = dy.read_responses(save(writers.delimited(rows)), task={1: task})
    assert [task.labels[j] for j in study.wrong[[0, 2]]] == ["CVC → CV", "V → CV"]
    np.testing.assert_array_equal([study.right, study.updates], [[10, -1, 30], [50, 50, 90]])
    with pytest.raises(ValueError, match="line 4: unknown candidate"):
        dy.read_responses(save(changed(5, ["CV", "", "CVV"], rows)), task=task)
    with pytest.raises(ValueError, match="line 4, cell 3: there are fewer updates"):
        dy.read_responses(save(changed(2, [50, 50, 10], rows)), task=task)
    with pytest.raises(ValueError, match="phase '1' has no task"):
        dy.read_responses(save(rows), task={"late": task})
