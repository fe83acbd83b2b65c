"""A range check on real-valued options, whose errors name the option."""

import math
from numbers import Real

from oac.errors import InputError


def check_number(
    name: str,
    value: object,
    *,
    above: float = -math.inf,
    at_least: float = -math.inf,
    below: float = math.inf,
) -> float:
    """Return `value` as a float, if it is a finite number within the bounds."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, got {value!r}")
    number = float(value)
    if number <= above:
        raise InputError(f"{name} must be above {above:g}, got {number:g}")
    if number < at_least:
        raise InputError(f"{name} must be at least {at_least:g}, got {number:g}")
    if number >= below:
        raise InputError(f"{name} must be below {below:g}, got {number:g}")
    return number
