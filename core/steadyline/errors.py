"""The one error that users see: a cause and a remedy."""

import errno
import re

from steadyline.messages import Message, msg

# Polars and SQLite give only words. Windows words its errors in the user's language, so their numbers count.
_NO_ROOM = re.compile(
    r"No space left on device|Disk quota exceeded|database or disk is full|(os error|WinError) (39|112|1295)\b"
)


class SteadylineError(Exception):
    """Something that the user can put right. Pages, the command line and the server show it without a traceback."""

    def __init__(self, cause: Message, remedy: Message) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"


def is_disk_full(error: BaseException) -> bool:
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorname", None) == "SQLITE_IOERR_SHMSIZE"  # no room for the index of its log
        or _NO_ROOM.search(str(error)) is not None
    )


def disk_full() -> SteadylineError:
    return SteadylineError(msg("The disk is full."), msg("Free some space and try again. Earlier work is safe."))


def explain(error: BaseException) -> SteadylineError:
    """Put any failure in the user's terms."""
    if isinstance(error, SteadylineError):
        return error
    if isinstance(error, MemoryError):
        return SteadylineError(
            msg("The computer ran out of memory."), msg("Use fewer rows or tags, or close other programs.")
        )
    if is_disk_full(error):
        return disk_full()
    if isinstance(error, ImportError | OSError) and re.search(r"DLL load failed|WinError (126|1114)\b", str(error)):
        return SteadylineError(
            msg("Windows cannot load a library that Steadyline needs: {detail}", detail=str(error)),
            msg("Install the latest Microsoft Visual C++ Redistributable (x64), and start Steadyline again."),
        )
    if isinstance(error, OSError) and error.filename:
        return SteadylineError(
            msg("“{path}” cannot be used: {reason}.", path=str(error.filename), reason=error.strerror),
            msg("Check the path, and close the file if Excel has it open."),
        )
    return SteadylineError(
        msg("Steadyline met a fault of its own: {detail}", detail=f"{type(error).__name__}: {error}"),
        msg("Your work is safe. Please report this message."),
    )
