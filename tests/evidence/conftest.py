import pytest

from tests.evidence import support


@pytest.fixture
def story(database):
    """Not written yet, so that a test can forge it first."""
    return support.story()


@pytest.fixture
def sealed(story):
    story.write()
    return story
