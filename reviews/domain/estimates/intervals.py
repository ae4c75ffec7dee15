"""Confidence intervals for a share."""

from math import expm1, inf, sqrt
from statistics import NormalDist

Z_95 = 1.959964


def z_for(error: float) -> float:
    """The normal quantile of an interval that misses this often, such as 0.05."""
    return NormalDist().inv_cdf(1 - error / 2)


def wilson(count: float, total: float, z: float = Z_95) -> tuple[float, float]:
    if not total:
        return 0, 1
    centre = count + z * z / 2
    spread = z * sqrt(max(0.0, count * (total - count)) / total + z * z / 4)
    scale = total + z * z
    return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


def student(freedom: float, z: float = Z_95) -> float:
    """Student's t for the same confidence as `z`, by Wallace's approximation, which errs high."""
    if freedom < 0.5:
        return inf
    return sqrt(freedom * expm1((z * (8 * freedom + 3) / (8 * freedom + 1)) ** 2 / freedom))
