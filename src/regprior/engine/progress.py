"""Progress with the time left: a bar on a terminal or in a notebook, a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import Progress

_SECONDS_BETWEEN_LINES = 120


@contextmanager
def tracked(label: str | None, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with each amount of finished work. With no label, nothing is shown."""
    console = Console(stderr=True)
    drawn = label is not None and (console.is_terminal or console.is_jupyter)
    with Progress(console=console, transient=True, disable=not drawn, speed_estimate_period=600) as bar:
        bar.add_task(label or "", total=total)
        (task,) = bar.tasks
        last_line = time.monotonic()

        def advance(amount: int) -> None:
            nonlocal last_line
            bar.advance(task.id, amount)
            if label and not drawn and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
                last_line = time.monotonic()
                left = timedelta(seconds=task.time_remaining or 0)
                console.print(f"{label}: {task.percentage:.0f}%, about {left} left", markup=False)

        yield advance
