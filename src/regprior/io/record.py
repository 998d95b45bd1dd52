"""The JSON record that describes an output folder."""

import json
from pathlib import Path
from typing import Any


def write_record(
    record: dict[str, Any], path: Path, version: int, extra_files: dict[str, str] | None
) -> None:
    """Write the record under its format version, and any `extra_files` beside it."""
    text = json.dumps({"format_version": version} | record, indent=1, ensure_ascii=False, default=_plain)
    for name, content in {**(extra_files or {}), path.name: text + "\n"}.items():
        (path.parent / name).write_text(content, encoding="utf-8")


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
