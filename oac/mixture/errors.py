"""The refusal that the theory and the fits share."""

from oac.errors import InputError


class NoSolutionError(InputError):
    """The training problem, or the system that describes it, has no usable solution."""

    def __init__(self, cause: str, remedy: str = "add a ridge or take more random labels") -> None:
        super().__init__(cause, remedy)

    def __str__(self) -> str:
        return "; ".join(self.args)
