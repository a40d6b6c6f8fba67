"""The one error that users see: a cause and a remedy."""

import errno

from steadyline.messages import Message, msg


class SteadylineError(Exception):
    """Something that the user can put right. Pages, the command line and the server show it without a traceback."""

    def __init__(self, cause: Message, remedy: Message) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"


def explain(error: BaseException) -> SteadylineError:
    """Put any failure in the user's terms."""
    if isinstance(error, SteadylineError):
        return error
    if isinstance(error, MemoryError):
        return SteadylineError(
            msg("The computer ran out of memory."), msg("Use fewer rows or tags, or close other programs.")
        )
    if (isinstance(error, OSError) and error.errno == errno.ENOSPC) or "No space left on device" in str(error):
        return SteadylineError(msg("The disk is full."), msg("Free some space and try again. Earlier work is safe."))
    if isinstance(error, OSError) and error.filename:
        return SteadylineError(
            msg("“{path}” cannot be used: {reason}.", path=str(error.filename), reason=error.strerror),
            msg("Check the path, and close the file if Excel has it open."),
        )
    return SteadylineError(
        msg("Steadyline met a fault of its own: {detail}", detail=f"{type(error).__name__}: {error}"),
        msg("Your work is safe. Please report this message."),
    )
