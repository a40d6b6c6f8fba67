import pytest

from steadyline.balance.stages import Line
from steadyline.dataset import Dataset
from steadyline.paths import ASSETS
from steadyline.workflow import execute
from steadyline.workflow.balance import Settings


@pytest.fixture(scope="session")
def stages_file():
    return ASSETS / "sample_data" / "balance-stages.toml"


@pytest.fixture(scope="session")
def line(stages_file):
    return Line.from_toml(stages_file.read_bytes())


@pytest.fixture(scope="session")
def balance(line):
    """Balance a frame; `only` picks stages of the simulated line."""

    def run(frame, only=slice(None), units=None, **settings):
        settings = {"stages": line.stages[only]} | settings
        return execute(Dataset.from_frame(frame, units, batch="Batch"), Settings(**settings))

    return run
