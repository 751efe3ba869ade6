"""What each command is for, grouped by what a user wants to do, with an example."""

from __future__ import annotations

COMMANDS = {
    "Follow one learner": {
        "run": (
            "what does the learning curve do, and is it abrupt?",
            "--example dutch --start 100 Faith=0 --plot curves.png",
        ),
        "portrait": ("draw the flow", "--example four --plot portrait.pdf"),
        "explore": ("drop learners on a live portrait", "--example four"),
        "simulate": ("run a learner that samples", "tableau.txt --learner noisy-hg"),
    },
    "Find which starts are abrupt": {
        "sweep": ("what share of noisy starts is abrupt?", "tableau.txt --noise 2 --starts 1000"),
        "search": ("the safe radius, and abrupt starts", "--example four --radius 3"),
        "bounds": ("how much can a start matter?", "tableau.txt --distance 0.5"),
    },
    "Fit a grammar, and report on it": {
        "fit": (
            "the best weights, their errors, and how well they fit",
            "tableau.txt --prior-sd 10 --out weights.csv",
        ),
        "predict": ("probabilities or scores for new forms", "wug.txt --weights weights.csv"),
        "compare": ("which constraints, and which prior, the data call for", "small.txt full.txt"),
    },
    "Analyse an experiment": {
        "responses": (
            "fit people's answers, and find the abrupt curves",
            "trials.csv --features size shade --plot people.png",
        ),
    },
}
SUMMARIES = {name: each for group in COMMANDS.values() for name, each in group.items()}


def overview() -> str:
    lines = []
    for title, group in COMMANDS.items():
        lines += ["", f"{title}:"]
        for name, (summary, example) in group.items():
            lines += [f"  {name:<11}{summary}", f"{'':<15}maxent-dynamics {name} {example}"]
    return "\n".join([*lines, "", "COMMAND --help lists its options."])
