import pytest
from graph_servers import Front, OxigraphServer, oxigraph_program


@pytest.fixture
def oxigraph():
    """Makes servers, which a `with` block starts and stops."""
    if not oxigraph_program():
        pytest.skip("needs the oxigraph server")
    return OxigraphServer


@pytest.fixture
def service(oxigraph):
    with oxigraph() as server:
        yield server


@pytest.fixture
def front(service):
    with Front(service) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def place(request, tmp_path):
    """A new store that several handles can open."""
    return request.getfixturevalue("postgres").url() if request.param == "postgres" else tmp_path / "store"
