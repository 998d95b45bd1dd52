"""Where a table of numbers has its header, its labels and its values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from regprior.errors import InputError
from regprior.io.numbers import is_number, is_text
from regprior.io.text import Head, heading

GENE_HEADING = re.compile(
    r"(entrez|ensembl|hgnc)?(gene|probe|probeset|feature|orf|entrez|symbol)s?(id|name|symbol)?s?|idref"
)
SAMPLE_HEADING = re.compile(r"(sample|cell|barcode|condition|patient|subject)s?(id|name|barcode)?s?")
_NAME_HEADING = re.compile(rf"{GENE_HEADING.pattern}|{SAMPLE_HEADING.pattern}|id|name|index|unnamed0|")


@dataclass(frozen=True)
class Layout:
    """Columns by position."""

    start: int  # the number of the first line of values
    header: list[str] | None
    width: int
    labels: list[int]  # the columns that hold text
    numeric: list[int]

    def name(self, column: int) -> str:
        """What the header, or else a message, calls a column."""
        return self.header[column] if self.header else f"column {column + 1}"


def annotations_among(header: Sequence[str], annotations: tuple[str, ...]) -> set[str]:
    """The column names that are in `annotations`. Without a chromosome, `start` and `end` may be samples."""
    placed = any(name.casefold() in ("chr", "chrom", "chromosome", "strand") for name in header)
    wanted = set(annotations) - (set() if placed else {"start", "end"})
    return {name for name in header if name.casefold() in wanted}


def mostly_text(cells: Sequence[str]) -> bool:
    """Whether a column is one of text, not one of numbers with a few faults."""
    return sum(map(is_text, cells)) > sum(map(is_number, cells))


def names_rows(name: str, cells: Sequence[str]) -> bool:
    """Whether a first column holds names, which may be numbers as Entrez ids are."""
    whole = all(cell.isdigit() or not is_number(cell) for cell in cells)
    return mostly_text(cells) or not name or (whole and _NAME_HEADING.fullmatch(heading(name)) is not None)


def _is_header(first: list[str], second: list[str]) -> bool:
    """Whether the first row names the columns, perhaps by numbers such as times or Entrez ids."""
    above_numbers = [cell for cell, below in zip(first, second, strict=False) if not is_text(below)]
    if any(map(is_text, above_numbers)) or _NAME_HEADING.fullmatch(heading(first[0])):
        return True
    cells = first[1:]
    if not all(map(str.isdigit, cells)) or len(set(cells)) < len(cells):
        return False
    # Distinct whole numbers could also be a row of counts, but hardly in order or above fractions.
    in_order = len(cells) > 5 and cells == sorted(cells, key=int)
    return in_order or sum(cell.lstrip("-").isdigit() for cell in second[1:]) * 4 < len(cells)


def _is_title(row: list[str], below: list[str], width: int, fullest: int) -> bool:
    """Titles are much narrower than the table, or narrower than a header right under them."""
    filled = sum(map(bool, row))
    if filled < min(width - 1, fullest / 2) or len(row) < width - 1:
        return True
    return filled < sum(map(bool, below)) and not any(map(is_number, below)) and any(map(is_text, below[1:]))


def find_layout(head: Head, path: Path, annotations: tuple[str, ...]) -> Layout:
    """Columns of text and those named in `annotations` are labels; wholly empty ones are nothing."""
    numbers, rows, width = list(head.rows), list(head.rows.values()), head.width
    fullest = max(sum(map(bool, row)) for row in rows)
    top = next(
        (row for row in range(len(rows) - 1) if not _is_title(rows[row], rows[row + 1], width, fullest)), None
    )
    if top is None:
        raise InputError(f"{path} has no rows of values under a header. Give the whole table.")
    columns = list(zip(*((row + [""] * width)[:width] for row in rows[top + 1 :]), strict=True))
    last = max((column for column in range(width) if any(columns[column])), default=0)
    first = rows[top]
    short = all(first[:last]) and not any(first[last:]) and len(first) < width
    first = ["", *first] if short else first  # R leaves out the corner cell
    if any(first[width:]):
        raise InputError(
            f"{path}: line {numbers[top]} has {len(first)} cells but the rows below have {width}. "
            "Give each column one name."
        )
    first = (first + [""] * width)[:width]
    used = [column for column in range(width) if first[column] or any(columns[column])]
    named = short or _is_header([first[column] for column in used], [columns[column][0] for column in used])
    described = annotations_among(first, annotations)
    labels = [
        column
        for column in used
        if (column == used[0] and names_rows(first[column], columns[column]))
        or first[column] in described
        or (not is_number(columns[column][0]) and mostly_text(columns[column]))
    ]
    numeric = sorted(set(used) - set(labels))
    if not numeric:
        raise InputError(f"{path} has no column of numbers. Give a table of values.")
    if named and (nameless := [column + 1 for column in numeric if not first[column]]):
        raise InputError(
            f"{path}: column {nameless[0]} has values but no name on line {numbers[top]}. Name it."
        )
    return Layout(numbers[top + named], first if named else None, width, labels, numeric)
