"""Ctrl-C stops a long call, and leaves a learner that can go on."""

import signal

import numpy as np
import pytest

import oac


@pytest.mark.parametrize("call", ["replay", "ask_many"])
def test_an_interrupted_learner_goes_on(make, rows, labels, call):
    learner = make(max_pending=None)
    learner.replay(rows, labels)
    copies = 10_000
    long = oac.Block.concatenate([learner.encode(rows[:200])] * copies)
    arguments = [np.tile(labels[:200].astype(np.int8), copies)] if call == "replay" else []

    def interrupt_once_started(number, frame):
        if learner.rows_seen > len(rows):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGVTALRM, interrupt_once_started)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.001, 0.001)
    try:
        with pytest.raises(KeyboardInterrupt):
            getattr(learner, call)(long, *arguments)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)

    assert learner.rows_seen < len(long) / 2
    learner = oac.loads(learner.to_bytes())
    for query in learner.pending:
        learner.skip(query)
    seen = learner.rows_seen
    learner.replay(rows, labels)
    assert (learner.rows_seen, learner.pending) == (seen + len(rows), ())
    assert np.isfinite(learner.predict_proba_many(rows)).all()
