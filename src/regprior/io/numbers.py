"""Cells into numbers, with either decimal mark and the usual spellings of a missing value."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from pyarrow import csv

from regprior.data.arrays import Array
from regprior.errors import InputError

MISSING = ("", "na", "n/a", "#n/a", "#na", "<na>", "nan", "null", "none", "-", "--", "–", "—", ".", "?")
_NUMBER = re.compile(r"[-+−]?(?:(?:[.,]?\d(?:[\d.,'’]|\s\d{3})*)(?:e[-+−]?\d+)?|inf(?:inity)?)", re.I)
# A mark is decimal for certain unless one to three digits come before it and exactly three after.
_DECIMAL = {
    mark: re.compile(
        rf"[{mark}](?:(?!\d{{3}}(?![\deE]))\d|(?<=\d{{4}}.)|(?<![\d]0.)(?<=0.)(?<![.,]0.)|(?<=[{other}]\d{{3}}.))"
    )
    for mark, other in (".,", ",.")
}
_GROUPED = {mark: re.compile(rf"[{mark}]\d{{3}}[{mark}]") for mark in ".,"}
_GROUP_MARK = {mark: re.compile(rf"(?<=\d)[{mark}'’ \xa0\u202f](?=\d{{3}}(?!\d))") for mark in ".,"}


def is_number(cell: str) -> bool:
    """Whether a cell is a number in some locale's spelling."""
    return _NUMBER.fullmatch(cell) is not None


def is_text(cell: str) -> bool:
    """Whether a cell is neither a number nor a missing value."""
    return not is_number(cell) and cell.casefold() not in MISSING


@dataclass
class NumberParser:
    """Parses the cells of one table piece by piece, keeping to the decimal mark that it first meets."""

    separator: str = "\t"
    mark: str | None = None

    def parse(self, text: str, place: Callable[[int], str]) -> Array:
        """Numbers from cells that each end in a line feed. `place` says where a cell is, for messages."""
        if self.mark is None:
            self.mark = self._decimal_mark(text, place)
        if self.mark != "," or "." not in text:
            try:
                return _parse(text.replace(",", ".") if self.mark == "," else text)
            except pa.ArrowInvalid:
                pass
        plain = _GROUP_MARK["." if self.mark == "," else ","].sub("", text).replace("−", "-")
        cells = plain.replace(",", ".").split("\n")[:-1]
        values = np.full(len(cells), np.nan)
        for position, cell in enumerate(cells):
            try:
                values[position] = float(cell.replace("_", "x"))  # Python would take 1_2 for 12
            except ValueError:
                if cell.strip().casefold() not in MISSING:
                    raise InputError(
                        f"{place(position)}: {_cell(text, position)!r} is not a number. "
                        "Correct it, or leave the cell empty if the value is missing."
                    ) from None
        return values

    def _decimal_mark(self, text: str, place: Callable[[int], str]) -> str | None:
        present = [mark for mark in ",." if mark in text]
        if present == ["."] and self.separator != ";":
            return "."
        for mark in present:
            if _DECIMAL[mark].search(text):
                return mark
        for mark in present:
            if _GROUPED[mark].search(text):
                return "." if mark == "," else ","
        doubtful = re.search(r"\d([.,])\d{3}", text)
        if doubtful is None:
            return None
        # Thousands marks would leave the small values bare, and semicolons go with decimal commas.
        if doubtful[1] + self.separator == ",;" or not re.search(r"^ *-?[1-9]\d* *$", text, re.M):
            return doubtful[1]
        position = text.count("\n", 0, doubtful.start())
        raise InputError(
            f"{place(position)}: the mark in {_cell(text, position)!r} could be a decimal mark or a thousands "
            "separator. Save the table with tabs, decimal points and no thousands separators."
        )


def _cell(text: str, position: int) -> str:
    return text.split("\n", position + 1)[position].strip()[:40]


def _parse(text: str) -> Array:
    """Read as one long column, which costs the same for a wide table as for a tall one."""
    if not text:
        return np.empty(0)
    table = csv.read_csv(
        pa.py_buffer(text.encode()),
        csv.ReadOptions(column_names=["value"], use_threads=False),
        csv.ParseOptions(quote_char=False, ignore_empty_lines=False),
        csv.ConvertOptions(column_types={"value": pa.float64()}),
    )
    return table["value"].to_numpy()
