"""Figures as Markdown."""

from collections.abc import Iterable, Sequence
from statistics import median, quantiles


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints each row as soon as it is there, so that a run that is cut short keeps what it has measured."""
    print(f"\n## {title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def median_and_spread(seconds: Sequence[float]) -> str:
    """The spread is half the distance between the quartiles."""
    if len(seconds) == 1:
        return duration(seconds[0])
    lower, _, upper = quantiles(seconds, n=4)
    return f"{duration(median(seconds))} ±{(upper - lower) / 2 / median(seconds):.0%}"


def mebibytes(size: float) -> str:
    return f"{size / 2**20:,.0f} MiB"


def outcome(is_met: bool) -> str:
    return "met" if is_met else "**missed**"
