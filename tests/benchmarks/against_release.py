"""Side by side with a checkout of an earlier release, which RELEASE names."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from timings import written
from workloads import brief, header, random_grammar, ratio, row, seconds, tableaux

HERE = Path(__file__).parent
SWEEPS = """
import sys; sys.path.append(sys.argv[1])
import phase as ph
from workloads import seconds, three_workloads
for _, task, starts in three_workloads():
    few = starts[: len(starts) // 4]
    print(seconds(lambda: ph.sweep(task, few, measure=sys.argv[2]), 5)[0] / len(few))
"""


def _python(folder, *arguments):
    line = [sys.executable, *map(str, arguments)]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True, check=True).stdout


def release(data):
    """Warm sweeps per start, on one core; then whole commands on all, each run once before."""
    if not (old := os.environ.get("RELEASE")):
        return print("Set RELEASE to a checkout of the release.")
    new, before = (
        HERE.parents[1],
        [*map(float, _python(old, "-c", SWEEPS, HERE, "accuracy").split())],
    )
    header("measure", "four candidates", "SHJ 4", "five features")
    for measure in "accuracy", "production":  # both against the release's proportion correct
        now = map(float, _python(new, "-c", SWEEPS, HERE, measure).split())
        row(measure, *(f"{brief(t)}, {ratio(was, t)}" for t, was in zip(now, before, strict=True)))
    print()
    header("command", "now", "release", "ratio")
    mine = os.sched_getaffinity(0)
    os.sched_setaffinity(0, range(os.cpu_count()))
    with tempfile.TemporaryDirectory() as scratch:
        hidden = written(random_grammar(2, constraints=3, hidden=True), scratch, "hidden.txt")
        *small, medium, large = (
            written(t, scratch, re.sub(r"\W", "_", name)) for name, t in tableaux(data)
        )
        if data is not None:
            hidden, small = (
                data / "tableaux" / "staubs-manual-hidden.txt",
                [x for x in small if "russian" in x.name],
            )
        figure = f"portrait --kind map --plot {scratch}/map.png"
        lines = [
            "sweep --starts 100000",
            f"sweep {medium}",
            f"sweep {large}",
            figure,
            f"{figure} {hidden}",
        ]
        for line in *lines, f"search {large}", f"search {small[-1]}":
            ours, theirs = (
                seconds(lambda x=x, line=line: _python(x, "-m", "phase", *line.split()))[0]
                for x in (new, old)
            )
            row(
                " ".join(Path(word).name[:24] for word in line.split()),
                brief(ours),
                brief(theirs),
                ratio(theirs, ours),
            )
    os.sched_setaffinity(0, mine)
