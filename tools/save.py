"""Run pages for readers and keep their outputs in them: `python -m tools.save tutorials/senate`."""

import sys
from base64 import b64decode

import nbformat

from tools import notebooks, pages

if __name__ == "__main__":
    for name in sys.argv[1:] or filter(notebooks.keeps_outputs, notebooks.names()):
        notebook = pages.without_passing_output(notebooks.run(name))
        for count, cell in enumerate(notebooks.code_cells(notebook), 1):
            cell.execution_count = count
        nbformat.write(notebook, notebooks.SOURCE / f"{name}.ipynb")
        if name == "index":  # its one figure is also the README's
            (figure,) = notebooks.code_cells(notebook)[0].outputs
            (notebooks.SOURCE / "network.png").write_bytes(b64decode(figure.data["image/png"]))
