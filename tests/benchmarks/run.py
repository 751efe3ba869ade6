"""Prints every timing in docs/speed.md, as Markdown. It needs Linux and the benchmark extra.

python tests/benchmarks/run.py [--data FOLDER] [SECTION ...]

FOLDER holds the folders tableaux, humans and phonotactics.
"""

import argparse
import os
import sys
from pathlib import Path


def main():
    # Equal cores: one for everybody, set before any library starts its threads.
    os.sched_setaffinity(0, {0})
    sys.path.append(str(Path(__file__).parents[1]))
    import against_release
    import calibration
    import races
    import study_races
    import timings

    sections = [races.sweep, races.files, races.ensemble, races.find_peak, races.equilibrium]
    sections += [races.simulate, study_races.people, study_races.grammars, against_release.release]
    sections += [timings.cores, timings.growth, timings.large, timings.commands, timings.features]
    sections += [timings.analyses, calibration.recovery, calibration.verdicts]
    by_name = {section.__name__: section for section in sections}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(by_name)}; all by default")
    parser.add_argument(
        "--data", type=lambda x: Path(x).resolve(), help="real files, in place of made-up ones"
    )
    options = parser.parse_args()
    for name in options.sections or by_name:
        print(f"\n### {name}\n\n{by_name[name].__doc__}\n", flush=True)
        by_name[name](options.data)


if __name__ == "__main__":
    main()
