import pytest

from tests.connecting.hub import Hub


@pytest.fixture
def hub(tmp_path):
    with Hub(tmp_path / "hub") as server:
        yield server
