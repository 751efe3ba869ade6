"""Prints every timing in docs/speed.md, as Markdown. It needs Linux and the benchmark extra.

python tests/benchmarks/run.py [--tableaux FOLDER] [SECTION ...]
"""

import argparse
import os
import sys
from pathlib import Path


def main():
    # Equal cores: one for everybody, set before any library starts its threads.
    os.sched_setaffinity(0, {0})
    sys.path.append(str(Path(__file__).parents[1]))
    import races
    import timings

    sections = [
        races.sweep,
        races.files,
        races.ensemble,
        races.find_peak,
        races.equilibrium,
        races.simulate,
    ]
    sections += [timings.cores, timings.growth, timings.large, timings.commands, timings.features]
    by_name = {section.__name__: section for section in sections}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(by_name)}; all by default")
    parser.add_argument("--tableaux", help="a folder of real files, in place of random grammars")
    options = parser.parse_args()
    for name in options.sections or by_name:
        print(f"\n### {name}\n\n{by_name[name].__doc__}\n", flush=True)
        by_name[name](options.tableaux)


if __name__ == "__main__":
    main()
