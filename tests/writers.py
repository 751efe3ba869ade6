"""Writes a task in each layout, for the readers to read back and for Praat to learn from."""

import csv
import io

import numpy as np
import openpyxl


def delimited(rows, separator="\t", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    book.save(path)
    return path


def by_input(task):
    for x, name in enumerate(task.input_names):
        yield name, np.flatnonzero(task.input_index == x)


def violations(task, j):
    return [f"{0.0 - score:.17g}" for score in task.scores[:, j]]


def body(task, repeat_inputs):
    for name, members in by_input(task):
        for k, j in enumerate(members):
            shown = name if repeat_inputs or not k else ""
            yield [shown, task.candidates[j], f"{task.frequencies[j]:.17g}", *violations(task, j)]


def otsoft(task):
    short = [f"c{i}" for i in range(len(task.constraints))]
    return [["", "", "", *task.constraints], ["", "", "", *short], *body(task, False)]


def maxentot(task):
    return [["Input", "Output", "Frequency", *task.constraints], *body(task, True)]


def forms(task, members):
    overt = task.overt or task.candidates
    for form in dict.fromkeys(overt[j] for j in members):
        parses = [j for j in members if overt[j] == form]
        yield form, parses, task.frequencies[parses].sum()


def hgr(task):
    rows = [["input", "output", "hidden", "probability", "tab.prob", *task.constraints]]
    for name, members in by_input(task):
        total = task.frequencies[members].sum()
        for form, parses, count in forms(task, members):
            rows += [
                [name, form, task.candidates[j], count, total, *violations(task, j)] for j in parses
            ]
    return rows


def prickett(task):
    rows = [["UR", "SR", "p", "HR", *task.constraints]]
    for name, members in by_input(task):
        rows.append([name])
        for form, parses, count in forms(task, members):
            rows.append(["", form, count])
            rows += [["", "", "", task.candidates[j], *violations(task, j)] for j in parses]
    return rows


def praat(task, rankings=None, strategy="OptimalityTheory", rho=None):
    """The texts of an OTGrammar and its PairDistribution."""
    rho = rho or [1] * len(task.constraints)

    def quoted(name):
        return '"' + str(name).replace('"', '""') + '"'

    grammar = [
        'File type = "ooTextFile"',
        'Object class = "OTGrammar 2"',
        f"<{strategy}>",
        "0 ! leak",
    ]
    grammar.append(f"{len(task.constraints)} constraints")
    for i, (name, value) in enumerate(zip(task.constraints, task.weights(rankings), strict=True)):
        grammar.append(f"constraint [{i + 1}]: {quoted(name)} {value} {value} {rho[i]} ! 3 remarks")
    grammar += ["0 fixed rankings", f"{len(task.input_names)} tableaus"]
    pairs = []
    for name, members in by_input(task):
        grammar.append(f"input [1]: {quoted(name)} {len(members)}")
        for form, parses, count in forms(task, members):
            grammar += [
                f"  candidate [1]: {quoted(form)} {' '.join(violations(task, j))}" for j in parses
            ]
            pairs.append(f"{quoted(name)} {quoted(form)} {count}")
    distribution = ['"ooTextFile"', '"PairDistribution"', f"{len(pairs)} pairs", *pairs]
    return "\n".join(grammar) + "\n", "\n".join(distribution) + "\n"


TABLEAU = [
    ["", "", "", "Max(C,V)", "*Coda=2"],
    ["", "", "", "M", "NC"],
    ["pat", "pat", 30, 0, 1],
    ["", "pa", 10, 1, 0],
    ["ap", "ap", 1, 0, 1],
    ["", "apa", 3, 0, 0],
]
