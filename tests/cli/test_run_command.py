import json
import shlex
import subprocess
import sys

import pytest

import oac
from tests.cli.tickets import tickets, write

RUN = ("run", "data.csv", "--budget", 30, "--model", "m")
LABELLED = (*RUN, "--label", "topic")
# It logs each row that it is paid for, and fails once the log has as many lines as it is told.
LABELLER = r"""
read -r row
[ "$(cat log 2>/dev/null | wc -l)" -ge {most} ] && {failure}
echo "$row" >> log
case "$row" in *invoice*|*refund*|*charge*|*payment*) echo Billing;; *) echo login;; esac
"""


def labeller(most=1000, failure="exit 3"):
    return ("--labeller", LABELLER.format(most=most, failure=failure))


def accuracy(path, topics=("billing", "login")):
    rows = tickets(100, topics=topics, seed=9)
    return (oac.load(path).predict_many(rows) == [row["topic"] for row in rows]).mean()


@pytest.fixture
def data(tmp_path):
    return write(tmp_path / "data.csv", tickets(400))


@pytest.mark.parametrize("algorithm", oac.ALGORITHMS)
def test_every_algorithm_learns_within_its_budget(oac_command, data, algorithm):
    outcome = oac_command(*LABELLED, "--algorithm", algorithm, "--json")
    report = json.loads(outcome.out)
    assert 0 < report["labels"] <= 30
    assert (report["rows"], report["classes"]) == (400, ["billing", "login"])
    assert not report["sorted_by_class"]
    assert accuracy("m") > 0.8


def test_it_shows_the_columns_and_takes_other_kinds(oac_command, data):
    outcome = oac_command(*LABELLED, "--kind", "amount=category")
    assert [line.split() for line in outcome.err.splitlines()[1:5]] == [
        ["ignore", "ref"],
        ["text", "body"],
        ["category", "amount"],
        ["label", "topic"],
    ]
    assert oac.load("m").schema.kinds["amount"] == "category"


def test_the_default_is_told_how_many_rows_have_labels(oac_command, tmp_path):
    rows = tickets(200)
    write(tmp_path / "data.csv", [*rows[:120], *(row | {"topic": ""} for row in rows[120:])])
    assert oac_command(*LABELLED).status == 0
    assert oac.load("m").options["expected_rows"] == 120


def test_the_model_holds_no_rows(oac_command, data):
    oac_command(*LABELLED)
    with pytest.raises(oac.InputError, match="export"):
        oac.load("m").ask_one(tickets(1)[0])


def test_sorted_input_is_pointed_out(oac_command, tmp_path):
    write(tmp_path / "data.csv", sorted(tickets(400), key=lambda row: row["topic"]))
    assert "is sorted by class" in oac_command(*LABELLED, "--algorithm", "oac").err


def test_a_third_class_is_for_the_default(oac_command, tmp_path):
    topics = ("billing", "login", "shipping")
    write(tmp_path / "data.csv", tickets(400, topics=topics))
    assert "use --algorithm auto" in oac_command(*LABELLED, "--algorithm", "iwal0").err
    assert oac_command(*LABELLED).status == 0
    assert accuracy("m", topics) > 0.8


def test_nothing_is_overwritten_unasked(oac_command, data, tmp_path):
    (tmp_path / "m").write_text("mine")
    assert "--force" in oac_command(*LABELLED).err
    assert (tmp_path / "m").read_text() == "mine"
    assert oac_command(*LABELLED, "--force").status == 0
    oac_command("init", "job", data, "--budget", 5)
    for precious in (data, tmp_path / "job"):
        before = precious.read_bytes()
        assert oac_command(*LABELLED, "--model", precious, "--force").status == 1
        assert precious.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "--label, or a program"),
        (("--label", "topic", *labeller()), "not both"),
        (
            ("--label", "topic", "--ignore", "body", "--ignore", "amount", "--id", "ref"),
            "to learn from",
        ),
        (("--algorithm", "oac", *labeller()), "--class"),
    ],
)
def test_refusals_leave_no_model(oac_command, data, tmp_path, arguments, message):
    assert message in oac_command(*RUN, *arguments).err.splitlines()[-1]
    assert not (tmp_path / "m").exists()


def test_feature_files_bring_their_own_labels(oac_command, tmp_path):
    (tmp_path / "a.vw").write_text("1 |w good\n-1 |w bad\n" * 20)
    oac_command("run", "a.vw", "--budget", 10, "--model", "m", "--algorithm", "passive")
    assert oac.load("m").predict_many(oac.read("a.vw"))[:2].tolist() == [1, -1]


@pytest.mark.parametrize("algorithm", ["auto", "passive"])
def test_a_failed_labeller_keeps_its_labels_and_goes_on(oac_command, data, tmp_path, algorithm):
    options = (
        "--algorithm",
        algorithm,
        "--ignore",
        "topic",
        "--class",
        "billing",
        "--class",
        "login",
    )
    failed = oac_command(*RUN, *options, *labeller(most=12))
    assert failed.status == 1
    assert "12 labels are kept in m.checkpoint" in failed.err
    assert "--resume" in oac_command(*RUN, *options, *labeller()).err
    assert oac_command(*RUN, *options, *labeller(), "--resume").status == 0
    paid = [json.loads(line)["ref"] for line in (tmp_path / "log").read_text().splitlines()]
    assert len(paid) == len(set(paid)) == oac.load("m").spent == 30
    assert accuracy("m") > 0.8


def test_a_bad_row_is_found_before_any_label_is_paid(oac_command, data, tmp_path):
    data.write_text(data.read_text() + "1,2\n")
    assert "line 402" in oac_command(*RUN, *labeller()).err
    assert not (tmp_path / "log").exists()


@pytest.mark.full
def test_a_killed_run_goes_on(oac_command, data, tmp_path):
    arguments = [*map(str, RUN), "--ignore", "topic"]
    slow_and_fatal = "sleep 0.2; " + labeller(most=5, failure="kill -9 $PPID && exit")[1]
    command = [sys.executable, "-m", "oac", *arguments, "--labeller", slow_and_fatal]
    assert subprocess.run(command, capture_output=True).returncode == -9
    assert oac.load("m.checkpoint").spent == 5
    assert oac_command(*arguments, *labeller(), "--resume").status == 0
    assert len((tmp_path / "log").read_text().splitlines()) == 30


@pytest.mark.full
def test_pipes_from_end_to_end(data, tmp_path):
    oac_program = f"{shlex.quote(sys.executable)} -m oac"
    script = (
        f"gzip -c data.csv | {oac_program} run - --label topic --budget 30 --rows 400 --model m && "
        f"(cat data.csv; for i in $(seq 300); do tail -n +2 data.csv; done) | "
        f"{oac_program} predict m - | head -n 2"
    )
    done = subprocess.run(script, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.startswith(f"id,prediction,probability\n1,{tickets(1)[0]['topic']},")
    assert "Traceback" not in done.stderr
    assert "Exception" not in done.stderr
