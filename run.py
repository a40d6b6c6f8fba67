"""Install Steadyline into `.venv` and start it. Needs only Python 3.11 or later.

python run.py              open the app
python run.py test         run the tests; further arguments go to pytest
python run.py COMMAND ...  any `steadyline` command, such as `compare`
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Install, unless the same requirements were installed before. A `wheels` folder makes it work offline."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + (ROOT / "constraints.txt").read_bytes())
    stamp = ENVIRONMENT / f"installed{extras}-{wanted.hexdigest()[:16]}"
    if stamp.exists():
        return
    print("Installing Steadyline. The first time takes a few minutes. / 正在安装，首次需要几分钟。", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    offline = ["--no-index", "--find-links", "wheels"] if (ROOT / "wheels").is_dir() else []
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", *offline, "-c", "constraints.txt", "-e", f".{extras}"]
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed. Check the network, or see docs/installing.md for a PC that has none.")
    subprocess.call([PYTHON, "-m", "compileall", "-q", "core"], cwd=ROOT)  # pip skips this for an editable install
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  (this file is the first thing that an older Python meets)
        sys.exit("Steadyline needs Python 3.11 or later: https://www.python.org/downloads/")
    if arguments[:1] == ["test"]:
        install("[dev]")
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", "--maxprocesses", "4", *arguments[1:]], cwd=ROOT)
    install("")
    return subprocess.call([PYTHON, "-m", "steadyline", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
