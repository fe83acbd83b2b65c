"""The server as a real process: under load, killed, and interrupted."""

import signal

import pytest

from bench.serve import Client, Server, load_test

pytestmark = pytest.mark.full


def test_sixteen_clients_lose_nothing_when_the_server_is_killed(tmp_path):
    outcome = load_test(tmp_path / "load.oac", rows=2000, budget=400, clients=16)
    assert outcome.before_kill < outcome.acknowledged == 400
    assert outcome.retried > 0
    assert (outcome.lost, outcome.given_twice, outcome.spent_unseen) == (0, 0, 0)


def test_ctrl_c_ends_it_without_a_traceback(job, tmp_path):
    job.budget = 0
    with Server(tmp_path / "mail.oac") as server:
        Client("idle", server.port).label_until_dry()
        server.process.send_signal(signal.SIGINT)
        assert "Traceback" not in server.process.communicate(timeout=60)[1]
        assert server.process.returncode == 130
