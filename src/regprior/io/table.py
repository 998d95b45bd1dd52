"""Tables of numbers with names along their sides."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from regprior.data.arrays import Array
from regprior.data.grid import Grid
from regprior.data.names import SUMMARY
from regprior.errors import InputError, some
from regprior.io.cells import as_path, read_parquet
from regprior.io.frame import frame_grid
from regprior.io.layout import Layout, find_layout
from regprior.io.numbers import NumberParser
from regprior.io.text import COMMENT, file_kind, open_text, read_head, split

_CHUNK_CHARACTERS = 1 << 20
_NUMBER_STARTS = set("0123456789-+.N")


def read_numeric_table(source: Any) -> pd.DataFrame:
    """A float64 table with samples in rows and named columns; empty cells are NaN."""
    grid = read_grid(source, "the table", np.float64)
    if grid.columns.empty:
        raise InputError(f"{grid.source} has no header. Add a first line that names each column.")
    names = pd.Index(grid.columns.iloc[:, 0].to_numpy())
    if names.has_duplicates:
        repeated = names[names.duplicated()].unique()
        raise InputError(f"{grid.source} repeats the column {some(repeated)}. Give each column its own name.")
    if grid.rows.shape[1] > 1:
        raise InputError(
            f"{grid.source} has text in the columns {some(grid.rows.columns)}, and only one may name "
            "the rows. Remove the others or code them as numbers."
        )
    index = (
        None
        if grid.rows.empty
        else pd.Index(grid.rows.iloc[:, 0].to_numpy(), name=grid.rows.columns[0] or None)
    )
    table = pd.DataFrame(grid.values, index, names)
    if index is None:  # an unnamed row without values is no sample
        return table.dropna(how="all", ignore_index=True)
    return table[~index.str.fullmatch(SUMMARY)]


def read_grid(source: Any, role: str, dtype: Any = np.float32, annotations: tuple[str, ...] = ()) -> Grid:
    """A table from a path or a DataFrame. Columns of text, and those in `annotations`, become row labels.

    A float32 file that is mostly zero comes back sparse.
    """
    if isinstance(source, pd.DataFrame):
        return frame_grid(source, role, "DataFrame", dtype, annotations)
    path = as_path(source, role)
    if file_kind(path) == "parquet":
        return frame_grid(read_parquet(path), str(path), "Parquet", dtype, annotations)
    head = read_head(path)
    layout = find_layout(head, path, annotations)
    header = layout.header or [f"column {column + 1}" for column in range(layout.width)]
    labels: list[list[str]] = []
    blocks: list[Any] = []
    for block in _blocks(path, head.separator, layout, header, labels):
        with np.errstate(over="ignore"):
            block = block.astype(dtype)
        thin = sparse.issparse(blocks[0]) if blocks else dtype == np.float32 and np.mean(block == 0) > 0.75
        blocks.append(sparse.csr_array(block) if thin else block)
    values = sparse.vstack(blocks, "csr") if sparse.issparse(blocks[0]) else np.concatenate(blocks)
    rows = pd.DataFrame(labels, columns=[header[column] for column in layout.labels], dtype=object)
    columns = pd.DataFrame({"": [header[column] for column in layout.numeric]} if layout.header else {})
    return Grid(values, rows, columns, str(path), head.form)


def _blocks(
    path: Path, separator: str, layout: Layout, header: list[str], labels: list[list[str]]
) -> Iterator[Array]:
    """The values a few rows at a time; each row's labels are appended to `labels`."""
    leading, count = len(layout.labels), len(layout.numeric)
    plain = layout.numeric == list(range(leading, layout.width)) and separator != " "
    parser, number = NumberParser(separator), layout.start - 1
    numbers: list[int] = []

    def place(cell: int) -> str:
        return f"{path}, line {numbers[cell // count]}, column {header[layout.numeric[cell % count]]!r}"

    with open_text(path) as file:
        next(islice(file, number, number), None)
        while lines := file.readlines(_CHUNK_CHARACTERS):
            pieces = []
            numbers.clear()
            for line in lines:
                number += 1
                if COMMENT.match(line):
                    continue
                rest = line.split(separator, leading)[-1]
                # A usual row goes to the parser as it is, without a Python object for each value.
                if (
                    plain
                    and rest[:1] in _NUMBER_STARTS
                    and '"' not in rest
                    and line.count(separator) == layout.width - 1
                ):
                    names = split(line[: -len(rest) - 1], separator) if leading else []
                    if len(names) == leading and names != header[: leading or 1]:
                        pieces.append(rest.replace(separator, "\n") + "\n" * (rest[-1] != "\n"))
                        labels.append(names)
                        numbers.append(number)
                        continue
                cells = split(line, separator)
                if any(cells) and cells != layout.header:
                    names, values = _cut_row(cells, layout, f"{path}: line {number}")
                    pieces.append("\n".join(values) + "\n")
                    labels.append(names)
                    numbers.append(number)
            if pieces:
                yield parser.parse("".join(pieces), place).reshape(-1, count)


def _cut_row(cells: list[str], layout: Layout, place: str) -> tuple[list[str], list[str]]:
    """A row's labels and its values."""
    padded = cells + [""] * (layout.width - len(cells))
    names, values = ([padded[column] for column in part] for part in (layout.labels, layout.numeric))
    if len(cells) <= layout.numeric[-1] or sum(map(bool, cells)) > sum(map(bool, names + values)):
        raise InputError(
            f"{place} has {len(cells)} cells where the table has {len(names + values)} columns. "
            "Give every row one cell per column, empty where the value is missing."
        )
    return names, values
