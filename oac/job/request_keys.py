"""Request keys, with which a call that is retried takes effect only once."""

import hashlib
import json
from collections.abc import Callable
from typing import Any, TypeVar

from oac.errors import InputError
from oac.job.database import Database

Result = TypeVar("Result")


class Request:
    """A call with its key, if it has one. `arguments` tell it from another call."""

    def __init__(
        self, database: Database, key: str | None, labeller: str | None, *arguments: Any
    ) -> None:
        self._database = database
        self._key = key
        self._stored_key = json.dumps([labeller, key])
        self._digest = "" if key is None else hashlib.sha256(repr(arguments).encode()).hexdigest()

    def once(self, act: Callable[[], Result]) -> Result:
        """Act, or recall the plain values that acting gave. Inside a writing transaction."""
        if self._key is None:
            return act()
        sql = "SELECT digest, result FROM requests WHERE key = ?"
        for digest, recalled in self._database.run(sql, self._stored_key).fetchall():
            if digest != self._digest:
                raise InputError(f"the key {self._key!r:.80} was used for a different request")
            result: Result = json.loads(recalled)
            return result
        result = act()
        self._database.run(
            "INSERT INTO requests VALUES (?, ?, ?)",
            *(self._stored_key, self._digest, json.dumps(result)),
        )
        return result
