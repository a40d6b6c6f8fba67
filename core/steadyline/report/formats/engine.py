"""Drawing charts in a process of its own, which ends when its parent does.

vl-convert takes half a second to start, and holds Python's lock while it works. Apart, it starts while the report is
being put together, and a download in one browser tab does not freeze the others.
"""

import atexit
import json
import signal
import subprocess
import sys
from base64 import b64decode, b64encode
from contextlib import suppress
from threading import RLock
from typing import Any, Literal

_lock = RLock()
_process: "subprocess.Popen[bytes] | None" = None


def start() -> "subprocess.Popen[bytes]":
    """Returns at once. Call it as soon as it is known that charts will be wanted."""
    global _process
    with _lock:
        if _process is None or _process.poll() is not None:
            _stop()
            _process = subprocess.Popen([sys.executable, "-P", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        return _process


def draw(specification: dict[str, Any], format: Literal["svg", "png"]) -> bytes:
    request = json.dumps([format, specification]).encode() + b"\n"
    with _lock:
        process = start()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(request)
            process.stdin.flush()
            answer = process.stdout.readline()
        except BaseException:  # its answer would otherwise go to the next chart
            _stop()
            raise
    if not answer.startswith(b"+"):
        raise RuntimeError(answer.decode().strip() or "the process that draws charts has ended")
    return b64decode(answer[1:])


@atexit.register
def _stop() -> None:
    if _process:
        with suppress(OSError), _process:
            _process.kill()


def _serve() -> None:
    import vl_convert

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    vl_convert.vegalite_to_svg({"data": {"values": [{}]}, "mark": {"type": "text", "text": "0"}}, allowed_base_urls=[])
    for line in sys.stdin.buffer:
        format, specification = json.loads(line)
        try:
            if format == "svg":
                drawing = vl_convert.vegalite_to_svg(specification, allowed_base_urls=[]).encode()
            else:
                drawing = vl_convert.vegalite_to_png(specification, scale=2, allowed_base_urls=[])
            answer = b"+" + b64encode(drawing)
        except ValueError as error:
            answer = json.dumps(str(error)).encode()
        sys.stdout.buffer.write(answer + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
