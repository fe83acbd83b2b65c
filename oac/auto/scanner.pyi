from typing_extensions import disjoint_base

from oac.auto.arrays import Floats
from oac.auto.model import Model
from oac.auto.sample import Reservoir
from oac.core.block import Block
from oac.learner.engine import Engine

RANDOM_SHARE: float

@disjoint_base
class Scanner(Engine):
    reservoir: Reservoir
    ready: Model | None
    wanted: int
    has_labels: bool
    scored: int
    @property
    def window(self) -> Floats: ...
    def __init__(
        self, seed: int, ask_rate: float, expected_rows: int | None, at_random: bool
    ) -> None: ...
    def prepare(self) -> None: ...
    def repeats(self, block: Block, exactly: bool) -> bool: ...
    def latest_model(self) -> Model: ...
    def refill(self, priorities: Floats) -> None: ...
