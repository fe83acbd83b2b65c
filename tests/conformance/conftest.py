import pytest

from tests.conformance.learners import LEARNERS
from tests.streams import linear_stream


@pytest.fixture(params=LEARNERS)
def enrolled(request):
    return LEARNERS[request.param]


@pytest.fixture
def make(enrolled):
    return enrolled.make


@pytest.fixture
def rows():
    return linear_stream(400)[0]


@pytest.fixture
def labels():
    return linear_stream(400)[1]


@pytest.fixture
def trained(make, rows, labels):
    """A learner half way through the stream, with queries answered and one pending."""
    learner = make()
    learner.replay(rows[:150], labels[:150])
    assert any(learner.ask_one(row) for row in rows[150:])
    return learner
