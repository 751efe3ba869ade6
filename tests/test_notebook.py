"""In a fresh kernel, each figure of the tour shows once, and each result as a table."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient


def test_the_tour():
    tour = nbformat.read(Path(__file__).parents[1] / "docs" / "tour.ipynb", as_version=4)
    untouched = "import sys; assert 'matplotlib.pyplot' not in sys.modules"
    tour.cells.append(nbformat.v4.new_code_cell(untouched))
    NotebookClient(tour, timeout=300).execute()
    for cell in tour.cells[:-1]:
        if cell.cell_type == "code":
            [output] = (x for x in cell.outputs if x.output_type != "stream")
            if "ph.plot_" in cell.source:
                assert "image/png" in output.data and "text/html" not in output.data
            else:
                assert "<table" in output.data["text/html"]
