import pytest

from refclf.cli.choices import as_flag
from refclf.text import SPELLING


@pytest.fixture(autouse=True)
def advice_is_spelt_as_flags():
    """These tests name each remedy as the command line does."""
    token = SPELLING.set(as_flag)
    yield
    SPELLING.reset(token)
