"""Runs notebooks and saves them with their results: python notebooks/refresh.py NOTEBOOK..."""

import sys
import tempfile

import nbclient
import nbformat


def is_result(output: nbformat.NotebookNode) -> bool:
    """Progress bars are displays, and notices go to standard error."""
    return output.output_type == "execute_result" or output.get("name") == "stdout"


def refresh(path: str) -> None:
    book = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        nbclient.execute(book, cwd=folder, record_timing=False, coalesce_streams=True)
    for cell in book.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if is_result(output)]
    nbformat.write(book, path)


if __name__ == "__main__":
    for each in sys.argv[1:]:
        refresh(each)
