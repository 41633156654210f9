"""Clear the outputs of the notebooks that do not keep them."""

import nbformat

from tools import notebooks

if __name__ == "__main__":
    for name in notebooks.names():
        notebook = notebooks.read(name)
        cells = notebooks.code_cells(notebook)
        if not notebooks.keeps_outputs(name) and any(c.outputs or c.execution_count for c in cells):
            for cell in cells:
                cell.outputs, cell.execution_count = [], None
            nbformat.write(notebook, notebooks.SOURCE / f"{name}.ipynb")
