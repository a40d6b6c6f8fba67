import os
from pathlib import Path

import pytest
from hypothesis import settings

from steadyline.cli import main
from steadyline.languages import set_language

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has its own projects folder, and starts in English."""
    monkeypatch.setenv("STEADYLINE_HOME", str(tmp_path / "home"))
    set_language("en")
    return tmp_path / "home"


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which are not part of this repository."""
    folder = Path(os.environ.get("STEADYLINE_PUBLIC_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("set STEADYLINE_PUBLIC_DATA to the folder of public data sets")
    return folder


@pytest.fixture
def cli(capsys):
    """Run a command in this process, and return (exit code, stdout, stderr)."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        return (ending.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def influx_server():
    from tests.support.servers import running_influx

    with running_influx() as server:
        yield server


@pytest.fixture
def influx(influx_server):
    """A client of an empty database."""
    return influx_server.new_database()
