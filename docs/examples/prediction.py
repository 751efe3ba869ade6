"""How often the large-start limit predicts the verdict: the table in docs/stages.md."""

import numpy as np

import dynamics as dy
import phase as ph

examples = dy.examples
tasks = [examples.four_candidates(), examples.dutch_syllables(), *map(examples.shj, range(1, 7))]
rng = np.random.default_rng(0)
directions = [(task, rng.normal(size=len(task.constraints))) for task in tasks for _ in range(50)]

print("| size | agree | abrupt, but not predicted | predicted, but not abrupt |\n|---|---|---|---|")
for size in 3, 10, 30, 100:
    predicted, found = np.transpose(
        [
            (dy.large_start_limit(task, size * x).abrupt, ph.find_peak(task, size * x).abrupt)
            for task, x in directions
        ]
    )
    shares = predicted == found, found & ~predicted, predicted & ~found
    print(f"| {size} |", " | ".join(f"{share.mean():.1%}" for share in shares), "|")
