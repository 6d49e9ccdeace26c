"""What a command says on standard error while it works."""

import logging
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tqdm import tqdm


def log_to_stderr() -> None:
    """Show Lemmata's own log messages on standard error, as plain lines."""
    logger = logging.getLogger("lemmata")
    logger.handlers = [logging.StreamHandler()]
    logger.setLevel(logging.INFO)
    logger.propagate = False


def progress_bar(total: int | None, unit: str, initial: int = 0, leave: bool = True) -> "tqdm[Any]":
    """Return a progress bar on standard error. A log file gets a line every half minute."""
    from tqdm import tqdm

    interval = 0.2 if sys.stderr.isatty() else 30
    return tqdm(
        total=total,
        initial=initial,
        unit=unit,
        unit_scale=total is None or total > 10**6,
        leave=leave,
        mininterval=interval,
        maxinterval=30,
    )
