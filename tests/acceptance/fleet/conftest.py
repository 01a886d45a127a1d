import pytest

from support.fleet import ENGINES, HeadOffice


@pytest.fixture(scope="module", params=ENGINES)
def engine(request):
    """None for DuckDB, or the Trino server."""
    return request.getfixturevalue("trino_server") if request.param == "trino" else None


@pytest.fixture
def office(engine, tmp_path):
    return HeadOffice(tmp_path / "office", engine)


@pytest.fixture
def lake(tmp_path):
    return tmp_path / "the lake's földer"
