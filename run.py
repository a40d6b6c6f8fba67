"""Install Steadyline into `.venv` and start it. Needs only Python 3.11 or later.

python run.py              open the app
python run.py test         run the tests; further arguments go to pytest
python run.py COMMAND ...  any `steadyline` command, such as `compare`
"""

from __future__ import annotations  # so that an older Python gets as far as the message about its age

import hashlib
import os
import signal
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
    if not any(PYTHON.parent.glob("pip*")):  # also where the first attempt was cut short
        venv.create(ENVIRONMENT, with_pip=True)
    offline = ["--no-index", "--find-links", "wheels"] if (ROOT / "wheels").is_dir() else []
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", *offline, "-c", "constraints.txt", "-e", f".{extras}"]
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed. Check the network, or see docs/installing.md for a PC that has none.")
    link_relatively(ENVIRONMENT, ROOT / "core")
    subprocess.call([PYTHON, "-m", "compileall", "-q", "core"], cwd=ROOT)  # pip skips this for an editable install
    stamp.touch()


def link_relatively(environment: Path, source: Path) -> None:
    """pip records the path of `source` in UTF-8, but Python 3.11 reads it in the Windows code page.

    So the install would fail in a folder with a Chinese name. A relative path has no such letters.
    """
    for pattern in ("Lib/site-packages", "lib/*/site-packages"):
        for link in environment.glob(f"{pattern}/*steadyline*.pth"):
            link.write_text(os.path.relpath(source.resolve(), link.parent.resolve()), encoding="ascii")


def run(*arguments: str, cwd: Path | None = None) -> int:
    """Ctrl+C reaches the command too. It is left to finish: a monitor still has its results to write."""
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call([PYTHON, "-m", *arguments], cwd=cwd)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  (this file is the first thing that an older Python meets)
        sys.exit("Steadyline needs Python 3.11 or later: https://www.python.org/downloads/")
    if sys.maxsize < 2**32:
        sys.exit("Steadyline needs a 64-bit Python: https://www.python.org/downloads/")
    if arguments[:1] == ["test"]:
        install("[dev]")
        return run("pytest", "-n", "auto", "--maxprocesses", "4", *arguments[1:], cwd=ROOT)
    install("")
    return run("steadyline", *arguments)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
