"""A proportion with its confidence interval."""

from __future__ import annotations

from dataclasses import dataclass
from math import nan, sqrt

from dynamics.util import Z_95


def wilson_interval(k: float, n: float) -> tuple[float, float]:
    z = Z_95
    middle, half = k + z * z / 2, z * sqrt(k * (n - k) / max(n, 1) + z * z / 4)
    low, high = ((middle + x) / (n + z * z) for x in (-half, half))
    return low * (k > 0), high if k < n else 1.0


@dataclass(frozen=True)
class Share:
    """A proportion, with its `value` and Wilson's 95% `interval`.

    Attributes
    ----------
    count, total
        How many, out of how many.

    Examples
    --------
    >>> import phase as ph
    >>> print(ph.Share(7, 20))
    35.0% (95% interval 18.1% to 56.7%)
    """

    count: int
    total: int

    @property
    def value(self) -> float:
        return self.count / self.total if self.total else nan

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays sensible at 0% and 100%."""
        return wilson_interval(self.count, self.total)

    def __add__(self, other: Share) -> Share:
        return Share(self.count + other.count, self.total + other.total)

    def __float__(self) -> float:
        return self.value

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.value:.1%} (95% interval {low:.1%} to {high:.1%})"
