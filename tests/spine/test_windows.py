"""What differs on Windows, as far as it can be shown on any system."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import run
import steadyline
from steadyline.errors import explain
from steadyline.storage import write_bytes


def test_a_file_that_is_held_for_a_moment_is_replaced_afterwards(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(13, "Access is denied")] * 3, Path.replace

    def held(draft, path):
        if refusals:
            raise refusals.pop()
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", held)
    write_bytes(tmp_path / "report.html", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


def test_a_missing_runtime_library_is_named():
    told = explain(ImportError("DLL load failed while importing onnxruntime_pybind11_state: 找不到指定的模块。"))
    assert "Visual C++" in str(told.remedy)


def test_wildcards_that_the_shell_left_are_filled_in(tmp_path):
    (folder := tmp_path / "烘丝 [2024]").mkdir()
    for day in (17, 16):
        (folder / f"{day}.csv").write_text(f"time,a\n2024-04-{day} 08:00,{day}\n", encoding="utf-8")
    (folder / "~$16.csv").write_bytes(bytes(165))
    assert steadyline.read(folder / "*.csv")["a"].to_list() == [16, 17]
    with pytest.raises(FileNotFoundError):
        steadyline.read(folder / "*.xlsx")


def test_the_link_to_a_checkout_with_a_chinese_name_is_plain_ascii(tmp_path):
    root = tmp_path / "桌面"
    (packages := root / ".venv" / "Lib" / "site-packages").mkdir(parents=True)
    (link := packages / "_steadyline.pth").write_text(str(root / "core"), encoding="utf-8")
    run.link_relatively(root / ".venv", root / "core")
    assert (packages / link.read_text(encoding="ascii")).resolve() == (root / "core").resolve()


@pytest.mark.skipif(os.name == "nt", reason="sends Ctrl+C to a process group")
def test_run_py_lets_a_command_finish_after_ctrl_c(tmp_path, pytestconfig):
    slow = "import time\ntry:\n print(flush=True); time.sleep(60)\nexcept KeyboardInterrupt:\n time.sleep(0.6)\n"
    (tmp_path / "slow.py").write_text(slow, encoding="utf-8")
    script = "import run, sys; run.PYTHON = sys.executable; sys.exit(run.run('slow', cwd=sys.argv[1]))"
    command = [sys.executable, "-c", script, tmp_path]
    with subprocess.Popen(command, cwd=pytestconfig.rootpath, stdout=subprocess.PIPE, start_new_session=True) as shell:
        shell.stdout.readline()
        os.killpg(shell.pid, signal.SIGINT)
        assert shell.wait() == 0


@pytest.mark.parametrize("encoding", ["cp1252", "cp936"])
def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path, encoding):
    (source := tmp_path / "µ水分.csv").write_bytes("时间,水分\n2024/4/16 8:00,停机\n2024/4/16 9:00,1\n".encode("gbk"))
    strict = ["-X", "warn_default_encoding", "-W", "error::EncodingWarning:steadyline"]
    done = subprocess.run(
        [sys.executable, *strict, "-m", "steadyline", "read", source, "--out", tmp_path / "µ表.csv"],
        env=os.environ | {"PYTHONIOENCODING": encoding, "STEADYLINE_LANGUAGE": "zh"},
        capture_output=True,
        check=True,
    )
    assert "µ表.csv" in done.stderr.decode()
