"""Delimited text and workbooks as lines, and where in those lines the table begins."""

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO
from zipfile import BadZipFile

from regprior.errors import InputError

SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", " ": "space"}
# GEO marks its notes with "!". A spreadsheet's errors (#DIV/0!) and names such as #1 are data.
COMMENT = re.compile(r'"?(?:#(?![A-Z/0]+[!?]|N/A|\d)|!|```)')
_SIGNATURES = {
    b"\x1f\x8b": "gzip",
    b"PK\x03\x04": "workbook",
    b"\x89HDF": "hdf5",
    b"PAR1": "parquet",
}
_HEAD_LINES = 200
_HEAD_CHARACTERS = 1 << 17
_ESCAPED = re.compile(r"'+[=+\-@]")


def file_kind(path: Path) -> str:
    """What a file's first bytes say that it is; "text" when they say nothing."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if not path.is_file():
        raise InputError(f"{path} is a folder or a pipe. Give the path of a file.")
    with path.open("rb") as file:
        start = file.read(16)
    return next((kind for signature, kind in _SIGNATURES.items() if start.startswith(signature)), "text")


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """Plain or gzipped text with any line ends, or a workbook's largest sheet as tab-separated text."""
    kind = file_kind(path)
    try:
        if kind == "workbook":
            yield io.StringIO(_sheet_text(path.read_bytes(), path))
        else:
            with (gzip.open if kind == "gzip" else open)(path, "rt", encoding="utf-8-sig") as file:
                yield file
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8 or as .xlsx.") from error
    except (EOFError, zlib.error, gzip.BadGzipFile, BadZipFile, csv.Error) as error:
        raise InputError(f"{path} is damaged or cut short ({error}). Save or download it again.") from error


@lru_cache(maxsize=1)  # a table is opened twice, and workbooks are slow to parse
def _sheet_text(content: bytes, path: Path) -> str:
    import openpyxl

    sheets = []
    try:
        for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs record a wrong size, which would cut the table short
            sheets.append(list(sheet.values))
    except (KeyError, OSError, SyntaxError) as error:
        raise InputError(
            f"{path} is an archive but no .xlsx workbook. Unpack it, or save as .xlsx."
        ) from error
    rows = max(sheets, key=lambda rows: sum(cell is not None for row in rows for cell in row))
    width = max(map(len, rows), default=0)
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows([*row, *[None] * (width - len(row))] for row in rows)
    return text.getvalue()


def tidy(cell: str) -> str:
    """A cell without stray spaces, or the apostrophe that keeps it from being taken for a formula."""
    cell = cell.strip()
    return cell[1:] if _ESCAPED.match(cell) else cell


def split(line: str, separator: str) -> list[str]:
    """One line's tidy cells."""
    if '"' not in line:
        cells = line.split(None if separator == " " else separator)
    else:
        line = line.strip() if separator == " " else line
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [tidy(cell) for cell in cells] if "'" in line else [cell.strip() for cell in cells]


def heading(cell: object) -> str:
    """A column name reduced to what is compared: `2)regulator Name` gives `regulatorname`."""
    return re.sub(r"^\d+\)|[\W_]", "", str(cell).casefold())


@dataclass(frozen=True)
class Head:
    """The first rows of a table, without blank lines and comments, by line number."""

    rows: dict[int, list[str]]
    separator: str
    form: str

    @property
    def width(self) -> int:
        """The usual number of cells in a row."""
        return _commonest([len(row) for row in self.rows.values()])[0]


def _commonest(widths: list[int]) -> tuple[int, int]:
    return Counter(reversed(widths)).most_common(1)[0]  # a tie goes to the later rows, below any title


def read_head(path: Path, separators: str = "".join(SEPARATORS)) -> Head:
    """Find the separator, and split the first lines by it."""
    lines: dict[int, str] = {}
    comment, size, declared = None, 0, ""
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            if number == 1 and re.fullmatch(r'"?sep=.?"?\n', line):  # Excel's own hint
                declared = line.strip('"\n')[4:]
            elif COMMENT.match(line):
                comment = comment if lines else (number, line)
            elif line.strip(' \t\n,;|"'):
                lines[number] = line
                size += len(line)
                if len(lines) == _HEAD_LINES or (size > _HEAD_CHARACTERS and len(lines) >= 12):
                    break
    if not lines:
        raise InputError(f"{path} is empty. Give a file that holds data.")
    if any("\0" in line for line in lines.values()):
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8 or as .xlsx.")
    separator = declared if declared in SEPARATORS else _separator(list(lines.values()), separators)
    rows = {number: split(line, separator) for number, line in lines.items()}
    if comment and re.match(r'"?#(?!#)' if separator == "\t" else r'"?#(?![# ])', comment[1]):
        cells = split(comment[1].replace("#", "", 1), separator)
        if len(cells) == len(next(iter(rows.values()))) > 1 and all(cells[1:]):  # a header, as BioGRID's is
            rows = {comment[0]: cells} | rows
    form = (
        "largest sheet of a workbook"
        if file_kind(path) == "workbook"
        else f"{SEPARATORS[separator]}-separated text"
    )
    return Head(rows, separator, form)


def _separator(lines: list[str], candidates: str) -> str:
    """The candidate that cuts most lines into the same number of cells; spaces are the last resort."""
    bare = [re.sub(r'"[^"]*"', "x", line).strip(" \n") for line in lines]
    best, most = "\t", 0
    for candidate in candidates:
        widths = [width for line in bare if (width := line.count(candidate))]
        if 2 * len(widths) < len(bare) + (len(bare) != 2):
            continue
        if candidate == "\t" or (candidate == " " and not most):
            return candidate
        if candidate != " " and (agreeing := _commonest(widths)[1]) > most:
            best, most = candidate, agreeing
    return best
