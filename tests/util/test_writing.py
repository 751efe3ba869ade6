import csv
import json

import numpy as np
import pandas as pd
import pytest

import dynamics as dy
import phase as ph
from dynamics.util import writing

AWKWARD = ["=SUM(A1)", "a, b", 'say "ʃ"', "'+x", "time", "-ed"]


@pytest.mark.parametrize("kind", ["csv", "json"])
def test_names_survive_export_and_stay_text(tmp_path, kind):
    task = dy.Task.from_scores(np.eye(6), training=np.arange(1, 7), constraints=AWKWARD)
    path, best = tmp_path / f"table.{kind}", dy.equilibrium(task)
    for result in (
        dy.integrate(task, times=[0, 1]),
        ph.sweep(task, [np.arange(6) * 9, np.zeros(6)]),
        best,
    ):
        result.save(path)
        if kind == "csv":
            cells = [cell for row in csv.reader(path.open(encoding="utf-8-sig")) for cell in row]
            assert not any(cell.startswith(("=", "+", "-e")) for cell in cells)
        if result is not best:
            wanted = result.to_pandas()
            assert [name.split(":")[1] for name in wanted if ":" in name][-6:] == AWKWARD
            found = (
                pd.read_csv(path) if kind == "csv" else pd.DataFrame(json.loads(path.read_bytes()))
            )
            wanted = wanted if kind == "csv" else wanted.replace(np.inf, np.nan)
            pd.testing.assert_frame_equal(found, wanted)
    assert dy.read_weights(path) == dict(zip(AWKWARD, best.weights, strict=True))


def test_an_interrupted_write_leaves_the_older_file_alone(save, tmp_path):
    def parts():
        yield {"x": np.arange(50_000)}
        raise KeyboardInterrupt

    older = save("precious", "table.csv")
    for path in older, tmp_path / "new.json":
        with pytest.raises(KeyboardInterrupt):
            writing.write_table(path, parts())
    assert list(tmp_path.iterdir()) == [older]
    assert older.read_text("utf-8") == "precious"
