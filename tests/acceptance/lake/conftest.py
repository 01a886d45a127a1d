import pytest

from support.lake import Published


@pytest.fixture
def lake(site, tmp_path):
    return Published(site, tmp_path / "the lake")
