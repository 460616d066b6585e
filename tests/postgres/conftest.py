import pytest

from prov_memory import ALL_SCOPES, Memory


@pytest.fixture
def url(postgres):
    return postgres.url()


@pytest.fixture
def team(url):
    """A new store in PostgreSQL, with a handle that writes to `a` and reads everything."""
    with Memory(url, scope="a", reads=ALL_SCOPES) as opened:
        yield opened
