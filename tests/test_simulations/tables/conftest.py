import pytest

import simulations as sim


@pytest.fixture
def read(tmp_path):
    def run(text, **options):
        (tmp_path / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return sim.read_table(tmp_path / "t.csv", **options)

    return run
