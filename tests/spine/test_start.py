import subprocess
import sys

PROBE = """
import sys
from tests.support.pages import open_page
from steadyline.workflow.samples import open_sample
project = open_sample("dryer")
for page in "start data rank models network optimise startup balance quality monitor library".split():
    open_page(page, project)
print(*sorted({"torch", "sklearn", "lightgbm", "statsmodels", "pgmpy", "optuna"} & sys.modules.keys()))
"""


def test_pages_draw_without_a_model_library(pytestconfig):
    probe = subprocess.run([sys.executable, "-c", PROBE], cwd=pytestconfig.rootpath, capture_output=True, check=True)
    assert probe.stdout.split() == []
