import sys
from typing import Any

from tqdm import tqdm


def progress_bar(total: int, unit: str, initial: int = 0) -> "tqdm[Any]":
    """On standard error. A log file gets a line every half minute."""
    interval = 0.2 if sys.stderr.isatty() else 30
    return tqdm(
        total=total,
        initial=initial,
        unit=unit,
        unit_scale=total > 10**6,
        mininterval=interval,
        maxinterval=30,
    )
