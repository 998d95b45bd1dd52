"""Tables of numbers with names along their sides."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from regprior.data.arrays import Array
from regprior.data.grid import Grid
from regprior.data.names import name_index
from regprior.errors import InputError, some
from regprior.io.cells import as_numbers, as_path, read_parquet
from regprior.io.numbers import NumberParser, is_number, is_text
from regprior.io.text import COMMENT, Head, file_kind, heading, open_text, read_head, split

GENE_HEADING = re.compile(
    r"(entrez|ensembl|hgnc)?(gene|probe|probeset|feature|orf|entrez|symbol)s?(id|name|symbol)?s?|idref"
)
SAMPLE_HEADING = re.compile(r"(sample|cell|barcode|condition|patient|subject)s?(id|name|barcode)?s?")
_NAME_HEADING = re.compile(rf"{GENE_HEADING.pattern}|{SAMPLE_HEADING.pattern}|id|name|index|unnamed0|")
_CHUNK_CHARACTERS = 1 << 20


@dataclass(frozen=True)
class _Layout:
    start: int  # the number of the first line of values
    header: list[str] | None
    width: int
    labels: list[int]  # the columns that hold text
    numeric: list[int]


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
            f"{grid.source} has text in the columns {some(grid.rows.columns)}, and only one may name the rows. "
            "Remove the others or code them as numbers."
        )
    index = (
        None
        if grid.rows.empty
        else pd.Index(grid.rows.iloc[:, 0].to_numpy(), name=grid.rows.columns[0] or None)
    )
    return pd.DataFrame(grid.values, index, names)


def read_grid(source: Any, role: str, dtype: Any = np.float32, annotations: tuple[str, ...] = ()) -> Grid:
    """A table from a path or a DataFrame. Columns of text, and those in `annotations`, become row labels.

    A float32 file that is mostly zero comes back sparse.
    """
    if isinstance(source, pd.DataFrame):
        return _frame_grid(source, role, "DataFrame", dtype, annotations)
    path = as_path(source, role)
    if file_kind(path) == "parquet":
        return _frame_grid(read_parquet(path), str(path), "Parquet", dtype, annotations)
    head = read_head(path)
    layout = _layout(head, path, annotations)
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


def _frame_grid(
    frame: pd.DataFrame, source: str, form: str, dtype: Any, annotations: tuple[str, ...]
) -> Grid:
    if frame.empty:
        raise InputError(f"{source} is empty. Give a table that holds data.")
    names = name_index(frame.columns)
    labels = {}
    if not frame.index.equals(pd.RangeIndex(len(frame))):
        labels = {
            str(name or ""): frame.index.get_level_values(level)
            for level, name in enumerate(frame.index.names)
        }
    numeric, parsed = [], {}
    for position, (name, kind) in enumerate(zip(names, frame.dtypes, strict=True)):
        if heading(name) in annotations or (kind.kind not in "fb" and not labels and position == 0):
            column = frame.iloc[:, position]
            if heading(name) in annotations or _names_rows(name, list(name_index(column[:200]))):
                labels[name] = column
                continue
        if kind.kind not in "fiub":
            column = frame.iloc[:, position]
            if _mostly_text(list(name_index(column[:200]))):
                labels[name] = column
                continue
            parsed[len(numeric)] = as_numbers(column.rename(name), source)
        numeric.append(position)
    if not numeric:
        raise InputError(f"{source} has no column of numbers. Give a table of values.")
    body = frame if len(numeric) == frame.shape[1] and not parsed else frame.iloc[:, numeric].copy(deep=False)
    for position, numbers in parsed.items():
        body.isetitem(position, numbers)
    if dtype == np.float32 and all(
        kind == pd.SparseDtype(getattr(kind, "subtype", float), 0) for kind in body.dtypes
    ):
        values = body.sparse.to_coo()
    else:
        values = (
            body.to_numpy(dtype, na_value=np.nan)
            if any(not isinstance(kind, np.dtype) for kind in body.dtypes)
            else body.to_numpy(dtype)
        )
    rows = pd.DataFrame({name: name_index(column) for name, column in labels.items()})
    return Grid(values, rows, pd.DataFrame({"": names[numeric]}), source, form)


def _mostly_text(cells: list[str]) -> bool:
    return sum(map(is_text, cells)) > sum(map(is_number, cells))


def _names_rows(name: str, cells: list[str]) -> bool:
    """Whether a first column holds names, which may be numbers as Entrez ids are."""
    whole = all(cell.isdigit() or not is_number(cell) for cell in cells)
    return _mostly_text(cells) or not name or (whole and _NAME_HEADING.fullmatch(heading(name)) is not None)


def _is_header(first: list[str], second: list[str]) -> bool:
    """Whether the first row names the columns, perhaps by numbers such as times or Entrez ids."""
    above_numbers = [cell for cell, below in zip(first, second, strict=False) if not is_text(below)]
    if any(map(is_text, above_numbers)) or _NAME_HEADING.fullmatch(heading(first[0])):
        return True

    def distinct_integers(cells: list[str]) -> bool:
        return all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)

    return distinct_integers(first[1:]) and not distinct_integers(second[1:])


def _layout(head: Head, path: Path, annotations: tuple[str, ...]) -> _Layout:
    numbers, rows = list(head.rows), list(head.rows.values())
    filled = [sum(map(bool, row)) for row in rows]
    top = 0
    while top + 1 < len(rows) and (  # titles are narrower than the header under them
        filled[top] < min(head.width - 1, max(filled) / 2)
        or len(rows[top]) < head.width - 1
        or (
            filled[top] < filled[top + 1]
            and not any(map(is_number, rows[top + 1]))
            and is_text(rows[top + 1][-1] or "x")
        )
    ):
        top += 1
    first, body = rows[top], rows[top + 1 :]
    if not body:
        raise InputError(f"{path} has no rows of values under a header. Give the whole table.")
    width = head.width if len(body) > 1 else len(body[0])
    used = [column for column in range(width) if any(row[column] for row in body if column < len(row))]
    short = sum(map(bool, first)) == len(first) == used[-1] if used else False
    first = ["", *first] if short else first  # R leaves out the corner cell
    if any(first[width:]):
        raise InputError(
            f"{path}: line {numbers[top]} has {len(first)} cells but the rows below have {width}. "
            "Give each column one name."
        )
    first = (first + [""] * width)[:width]
    used = sorted({*used, *(column for column in range(width) if first[column])})
    padded = [row + [""] * (width - len(row)) for row in body]
    named = short or _is_header([first[column] for column in used], [padded[0][column] for column in used])
    labels = [
        column
        for column in used
        if (column == used[0] and _names_rows(first[column], [row[column] for row in padded]))
        or (annotations and first[column].casefold() in annotations)
        or (
            not (is_number(padded[0][column]) and is_number(padded[-1][column]))
            and _mostly_text([row[column] for row in padded])
        )
    ]
    numeric = sorted(set(used) - set(labels))
    if not numeric:
        raise InputError(f"{path} has no column of numbers. Give a table of values.")
    if named and (nameless := [column + 1 for column in numeric if not first[column]]):
        raise InputError(
            f"{path}: column {nameless[0]} has values but no name on line {numbers[top]}. Name it."
        )
    return _Layout(numbers[top + named], first if named else None, width, labels, numeric)


def _blocks(
    path: Path, separator: str, layout: _Layout, header: list[str], labels: list[list[str]]
) -> Iterator[Array]:
    """The values a few rows at a time; each row's labels are appended to `labels`."""
    leading, count = len(layout.labels), len(layout.numeric)
    plain = layout.numeric == list(range(leading, layout.width)) and separator != " "
    unused = sorted(set(range(layout.width)) - {*layout.labels, *layout.numeric})
    parser = NumberParser(separator)
    number = layout.start - 1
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
                if line.startswith(COMMENT) and not (line.startswith("#N") and separator in line):
                    continue
                *names, rest = line.split(separator, leading)
                if (
                    plain
                    and len(names) == leading
                    and '"' not in rest
                    and rest.count(separator) == count - 1
                    and rest[:1] not in separator + "\n "
                    and names != header[: leading or 1]
                ):
                    names = split(line[: -len(rest) - 1], separator) if leading else []
                    pieces.append(
                        rest.replace(separator, "\n")
                        if rest[-1:] == "\n"
                        else rest.replace(separator, "\n") + "\n"
                    )
                else:
                    cells = split(line, separator)
                    if not any(cells) or cells == layout.header:
                        continue
                    stray = any(cells[layout.width :]) or any(
                        cells[column] for column in unused if column < len(cells)
                    )
                    if stray or len(cells) <= max(layout.labels + layout.numeric[-1:]):
                        raise InputError(
                            f"{path}: line {number} has {len(cells)} cells where the table has {leading + count} columns. "
                            "Give every row one cell per column, empty where the value is missing."
                        )
                    names = [cells[column] for column in layout.labels]
                    pieces.append("\n".join([cells[column] for column in layout.numeric]) + "\n")
                labels.append(names)
                numbers.append(number)
            if pieces:
                yield parser.parse("".join(pieces), place).reshape(-1, count)
