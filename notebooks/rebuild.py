"""Run every notebook and keep its outputs, then draw the README's plot: python notebooks/rebuild.py"""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

import sim

FOLDER = Path(__file__).resolve().parent
WIDGET = "application/vnd.jupyter.widget-view+json"
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def executed(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """With fresh outputs, and nothing that differs between machines or runs."""
    NotebookClient(
        notebook, record_timing=False, coalesce_streams=True, resources={"metadata": {"path": FOLDER}}
    ).execute()
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            data = output.get("data", {})
            data.pop(WIDGET, None)  # it needs a live kernel; its picture stays
            if len(data) > 1:
                data.pop("text/plain", None)
    return notebook


def main() -> None:
    for path in sorted(FOLDER.glob("*.ipynb")):
        nbformat.write(executed(nbformat.read(path, as_version=4)), path)
        print(f"Wrote {path.name}")
    picture = FOLDER.parent / "docs" / "img" / "lethality.png"
    sim.run("lethality").plot("down", title="How often does one hit drop a hero?").savefig(picture)
    print(f"Wrote {picture.name}")


if __name__ == "__main__":
    main()
