"""One figure from each round. Arithmetic pairs the figures of the same round."""
import math
import statistics
from typing import Iterable


class Series:
    def __init__(self, values: Iterable[float]) -> None:
        self.values = list(values)
        self.median = statistics.median(self.values)

    def _pairs(self, other: "Series | float") -> Iterable[tuple[float, float]]:
        others = other.values if isinstance(other, Series) else [other] * len(self.values)
        return zip(self.values, others, strict=True)

    def __sub__(self, other: "Series | float") -> "Series":
        return Series(ours - theirs for ours, theirs in self._pairs(other))

    def __truediv__(self, other: "Series | float") -> "Series":
        return Series(ours / theirs for ours, theirs in self._pairs(other))

    def __format__(self, digits: str) -> str:
        least, greatest = min(self.values), max(self.values)
        spread = f" ({least:{digits}} to {greatest:{digits}})" if len(self.values) > 1 else ""
        return f"{self.median:{digits}}{spread}"

    def straddles(self, limit: float) -> bool:
        return min(self.values) <= limit < max(self.values)


def geometric_mean(all_series: Iterable[Series]) -> Series:
    """The median is the mean of the medians, and the spread is that of the rounds' means."""

    def mean(values: list[float]) -> float:
        # Noise can make a small difference of times negative.
        return math.prod(values) ** (1 / len(values)) if min(values) > 0 else 0

    all_series = list(all_series)
    means = Series(mean(list(values)) for values in zip(*(each.values for each in all_series)))
    means.median = mean([each.median for each in all_series]) or math.nan
    return means


def worst(by_name: dict[str, Series]) -> tuple[str, Series]:
    return max(by_name.items(), key=lambda item: item[1].median)
