"""Made-up support tickets, whose topic shows in their words."""

import csv
import io
import random

WORDS = {
    "billing": ["invoice", "refund", "charge", "payment"],
    "login": ["password", "locked", "account", "reset"],
    "shipping": ["parcel", "courier", "late", "address"],
}
FILLER = ["please", "help", "my", "the", "today", "again", "is", "why"]


def tickets(count, *, topics=("billing", "login"), seed=0, first=0):
    chance, rows = random.Random(seed), []
    for number in range(first, first + count):
        topic = chance.choice(topics)
        words = [*chance.choices(WORDS[topic], k=2), *chance.choices(FILLER, k=5)]
        chance.shuffle(words)
        amount = round(chance.uniform(0, 90), 2)
        rows.append(
            {"ref": f"{number:05}", "body": " ".join(words), "amount": amount, "topic": topic}
        )
    return rows


def write(path, rows, *, columns=None, **dialect):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns or list(rows[0]), extrasaction="ignore", **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def parsed(text):
    return list(csv.DictReader(io.StringIO(text)))
