"""What requests may hold, and the replies that are not a job's own records."""

from typing import Annotated, Any, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from oac.job.records import Label, RowId, Settings

MOST_AT_ONCE = 10_000
LONGEST_NAME = 200

Name: TypeAlias = Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]
Key: TypeAlias = Annotated[
    Name,
    Field(
        description="New for each request, such as a UUID. Send it again when you retry: "
        "you get the first reply, and nothing is spent twice."
    ),
]
Seconds: TypeAlias = Annotated[float, Field(gt=0, le=1e9)]

_OR_ONE = BeforeValidator(lambda given: given if isinstance(given, list) else [given])
_SOME = Field(min_length=1, max_length=MOST_AT_ONCE, description="A list, or one on its own.")
Rows: TypeAlias = Annotated[list[dict[str, Any] | str], _SOME, _OR_ONE]


class Body(BaseModel):
    # A misspelt field, or 1.5 for an id, is a mistake to report rather than to guess at.
    model_config = ConfigDict(extra="forbid", strict=True)


class Signed(Body):
    labeller: Name | None = Field(None, description="Who is asking or answering.")


class Ask(Signed):
    key: Key
    n: int = Field(1, ge=1, le=MOST_AT_ONCE)
    expire_after: Seconds | None = Field(None, description="Seconds until unanswered rows lapse.")


class Answer(Body):
    id: RowId
    label: Label


class Tell(Signed):
    answers: Annotated[list[Answer], _SOME, _OR_ONE]


class OneRow(Signed):
    id: RowId


class Release(Signed):
    ids: Annotated[list[RowId], _SOME, _OR_ONE]


class Undo(Signed):
    key: Key


class Offering(Signed):
    key: Key
    rows: Rows
    ask_rate: float = Field(
        0.1, ge=0, le=1, description="The share of rows to ask about; 0 leaves them all for `ask`."
    )


class Predict(Body):
    rows: Rows


class NewClass(Body):
    label: Label


class About(BaseModel):
    name: str
    settings: Settings
    classes: list[Label]


class Refusal(BaseModel):
    detail: str
