"""A folder of parts gives the same results in one process, on all cores and on a cluster."""

import os
import signal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import oac
from oac.parts import best_rows, list_parts, map_parts
from tests.cli.tickets import parsed, tickets, write

PARTS = [tickets(50, seed=number + 1, first=1000 + 50 * number) for number in range(12)]
ROWS = [row for part in PARTS for row in part]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("parts")
    for number, rows in enumerate(PARTS):
        if number % 2:
            pq.write_table(pa.Table.from_pylist(rows), root / f"part-{number}.parquet")
        else:
            write(root / f"part-{number}.csv", rows, columns=["amount", "topic", "body", "ref"])
    (root / "_SUCCESS").touch()
    (root / ".part-0.csv").write_text("unfinished")
    (root / "README.md").write_text("about")
    return root


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    root = tmp_path_factory.mktemp("job")
    known = write(root / "known.csv", tickets(30))
    with oac.Job.create(root / "job", known, budget=5, id="ref", known_labels="topic") as made:
        made.export(root / "model")
    return root / "job"


@pytest.fixture(scope="module")
def learner(job):
    with oac.Job.open(job) as opened:
        return opened.learner()


def best_ids(learner, folder, count=20, **options):
    [batch] = best_rows(learner, folder, count, id="ref", **options).batches()
    return batch.ids()


def test_parts_come_in_the_order_of_their_numbers(folder, tmp_path):
    assert [part.stem for part in list_parts(folder)] == [f"part-{n}" for n in range(12)]
    with pytest.raises(oac.InputError, match="holds no parts"):
        list_parts(tmp_path)


def test_a_folder_predicts_as_one_file_does(oac_command, job, folder, tmp_path):
    whole = oac_command("predict", job, write(tmp_path / "all.csv", ROWS)).out
    assert len(parsed(whole)) == len(ROWS)
    assert oac_command("predict", job, folder, "--workers", 1).out == whole


def test_without_ids_a_row_is_named_by_its_part(oac_command, job, folder):
    lines = parsed(oac_command("predict", job.with_name("model"), folder, "--workers", 1).out)
    assert [lines[at]["id"] for at in (0, 51)] == ["part-0.csv:1", "part-1.parquet:2"]


def test_workers_can_write_the_files(oac_command, job, folder, tmp_path):
    arguments = ("predict", job, folder, "--workers", 1)
    assert oac_command(*arguments, "--out", "out").out == ""
    written = [line for part in list_parts(tmp_path / "out") for line in parsed(part.read_text())]
    assert written == parsed(oac_command(*arguments).out)
    assert "is not empty" in oac_command(*arguments, "--out", "out").err
    assert "is inside" in oac_command(*arguments, "--out", folder / "out").err


def test_the_best_rows_are_those_of_highest_priority(learner, folder):
    order = [ROWS[at]["ref"] for at in np.argsort(-learner.priority(ROWS))]
    best = best_ids(learner, folder, workers=1)
    assert best == sorted(order[:20])
    assert best_ids(learner, folder, workers=1, leave_out=best) == sorted(order[20:40])
    assert len(best_ids(learner, folder, 10_000, workers=1)) == len(ROWS)


def test_before_any_label_the_best_rows_are_drawn_from_all_parts(learner, folder):
    ids = best_ids(oac.ActiveLearner(schema=learner.schema), folder, 100, workers=1)
    assert {(int(id) - 1000) // 50 for id in ids} == set(range(12))


def test_a_job_takes_the_best_rows_and_then_the_next_best(
    oac_command, job, learner, folder, tmp_path
):
    (tmp_path / "copy").write_bytes(job.read_bytes())
    for _ in range(2):
        assert oac_command("add", "copy", folder, "--best", 20, "--workers", 1).status == 0
    with oac.Job.open("copy") as grown:
        assert grown.status().rows == 30 + 40
        id = best_ids(learner, folder, workers=1)[0]
        assert grown.question(id).cells["body"] == ROWS[int(id) - 1000]["body"]


def test_a_bad_part_is_named(oac_command, job, tmp_path):
    write(tmp_path / "a.csv", PARTS[0])
    write(tmp_path / "b.csv", [*PARTS[1], PARTS[1][0] | {"amount": "lots"}])
    assert "b.csv, line 52" in oac_command("predict", job, tmp_path, "--workers", 1).err


@pytest.mark.full
def test_processes_give_the_same_results(oac_command, job, learner, folder):
    alone = oac_command("predict", job, folder, "--workers", 1)
    assert oac_command("predict", job, folder, "--workers", 2) == alone
    assert best_ids(learner, folder, workers=2) == best_ids(learner, folder, workers=1)
    with pytest.raises(oac.OacError, match="a worker was killed"):
        list(map_parts(os._exit, [1, 1], workers=2))


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": "CRITICAL"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as started:
        yield started


@pytest.mark.full
def test_a_cluster_gives_the_same_results(oac_command, job, learner, folder, cluster):
    address = cluster.scheduler_address
    alone = oac_command("predict", job, folder, "--workers", 1)
    assert oac_command("predict", job, folder, "--scheduler", address).out == alone.out
    assert best_ids(learner, folder, scheduler=address) == best_ids(learner, folder, workers=1)


@pytest.mark.full
@pytest.mark.parametrize("task", ["predict", "best"])
def test_a_cluster_outlives_a_worker(oac_command, job, learner, folder, cluster, tmp_path, task):
    from distributed import WorkerPlugin

    grave = tmp_path / "killed"

    class DiesAtItsSecondTask(WorkerPlugin):
        started = 0

        def transition(self, key, start, finish, **details):
            self.started += finish == "executing"
            if self.started == 2 and not grave.exists():
                grave.write_text(str(os.getpid()))
                os.kill(os.getpid(), signal.SIGKILL)

    def result(**options):
        if task == "best":
            return best_ids(learner, folder, **options)
        [(name, value)] = options.items()
        return oac_command("predict", job, folder, f"--{name}", value).out

    with cluster.get_client() as client:
        client.wait_for_workers(2, timeout=60)
        client.register_plugin(DiesAtItsSecondTask(), name="killer")
    assert result(scheduler=cluster.scheduler_address) == result(workers=1)
    assert grave.exists()


@pytest.mark.full
def test_a_cluster_without_workers_is_refused(oac_command, job, folder, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("oac.parts.workers.CONNECT_SECONDS", 2)
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as idle:
        outcome = oac_command("predict", job, folder, "--scheduler", idle.scheduler_address)
    assert "has no workers" in outcome.err
    assert "cannot reach" in oac_command("predict", job, folder, "--scheduler", "no://where").err
