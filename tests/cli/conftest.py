from dataclasses import dataclass

import pytest

from oac.cli.main import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def oac_command(capsys, monkeypatch, tmp_path):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        status = main([str(each) for each in arguments])
        return Outcome(status, *capsys.readouterr())

    return call
