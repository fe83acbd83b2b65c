"""The constants of Algorithm 1 (Huang et al. 2015), and the bounds that they give an epoch."""

import math
from dataclasses import dataclass, fields
from types import MappingProxyType

from oac.errors import InputError, positive_number, whole_number

LARGEST_CONSTANT = 1e12
_DERIVED_IF_NONE = ("beta_squared", "xi", "tolerance")


@dataclass(frozen=True, slots=True)
class Bounds:
    """The numbers that govern one epoch."""

    deviation: float  # ε
    radius: float  # Δ
    regret_limit: float  # γΔ
    least_probability: float  # P_min
    disagreement_price: float  # 2α²
    regret_price: float  # κ
    slack: float  # σ
    tolerance: float  # the violation at which the solver stops
    max_iterations: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Constants:
    """The paper's constants, by its names; the defaults are the practical preset.

    `beta_squared` and `xi` may be None, for the largest values that the theory allows.
    `tolerance` is the violation that the solver accepts, as a share of σ; None means `xi`.
    """

    c0: float = 1.0
    c1: float = 1.0
    c2: float = 0.3
    c3: float = 1.0
    gamma: float = 1.0
    alpha: float = 1.0
    beta_squared: float | None = 0.01
    xi: float | None = 0.01
    delta: float = 0.05
    tolerance: float | None = None
    max_iterations: int = 20_000

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self)):
            value = getattr(self, name)
            if name == "max_iterations":
                value = whole_number(name, value, least=0)
            elif value is not None or name not in _DERIVED_IF_NONE:
                value = positive_number(name, value, most=LARGEST_CONSTANT)
                if value < 1 / LARGEST_CONSTANT:
                    raise InputError(f"{name} must be at least {1 / LARGEST_CONSTANT}, got {value}")
            object.__setattr__(self, name, value)
        if self.alpha < 1:
            raise InputError(f"alpha must be at least 1, got {self.alpha}")
        if self.delta >= 1:
            raise InputError(f"delta must be below 1, got {self.delta}")

    # With τ rows seen of a stream of n, and `error` the best classifier's on them:
    #   ε = c0·log(|H|τ/δ)/τ          Δ = c1·√(ε·error) + c2·ε·log τ
    #   P_min = min(1/2, c3 / (√(τ·error / (n·ε_M)) + log τ)),   n·ε_M = c0·log(|H|n/δ)
    #   κ = 2β²γτΔ          σ = ξτΔ²
    def bounds(self, *, rows: int, error: float, class_size: int, stream_length: int) -> Bounds:
        """The bounds for the epoch that starts after this many rows."""
        log_rows, log_length = math.log(rows), math.log(stream_length)
        log_class = math.log(class_size) - math.log(self.delta)
        deviation = self.c0 * (log_class + log_rows) / rows
        complexity = self.c0 * (log_class + log_length)
        radius = self.c1 * math.sqrt(deviation * error) + self.c2 * deviation * log_rows
        beta_squared = self.beta_squared or 1 / (self.gamma * complexity * log_length)
        xi = self.xi or 1 / (8 * complexity * log_length)
        slack = xi * rows * radius**2
        return Bounds(
            deviation=deviation,
            radius=radius,
            regret_limit=self.gamma * radius,
            least_probability=min(0.5, self.c3 / (math.sqrt(rows * error / complexity) + log_rows)),
            disagreement_price=2 * self.alpha**2,
            regret_price=2 * beta_squared * self.gamma * rows * radius,
            slack=slack,
            tolerance=(self.tolerance or xi) * slack,
            max_iterations=self.max_iterations,
        )


# The theory's are the least that Theorems 1 and 2 allow: c1 = 2α√6 and c2 = 216·c1².
PRESETS = MappingProxyType(
    {
        "practical": Constants(),
        "theory": Constants(
            c0=32, c1=2 * math.sqrt(6), c2=5184, gamma=216, beta_squared=None, xi=None
        ),
    }
)
