import shutil

import nbformat
from nbclient import NotebookClient

from evenhand.project.location import BUNDLED


def test_the_example_notebook_runs_and_shows_its_result(tmp_path):
    shutil.copytree(BUNDLED / "data" / "raw", tmp_path / "data" / "raw")
    (tmp_path / "examples").mkdir()
    notebook = nbformat.read(BUNDLED / "examples" / "compare.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path / "examples"}}).execute()
    nbformat.write(notebook, tmp_path / "executed.ipynb")
    first, *_, own, loaded = [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]
    assert any("application/vnd.jupyter.widget-view+json" in output.get("data", {}) for output in first)
    assert "stderr" not in [output.get("name") for output in first]
    shown = first[-1].data["text/html"]
    assert "<table" in shown and "image/svg+xml" in shown and "macro F1" in shown
    assert own[-1].data["text/plain"].count(" ok ") == 4
    assert loaded[-1].data["text/plain"].startswith("array(['")
