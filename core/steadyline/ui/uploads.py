"""Uploaded files on disk, under names that are safe on any system."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from streamlit.runtime.uploaded_file_manager import UploadedFile

from steadyline.storage import remove

_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE)
_NAME_LENGTH = 70


def save(uploads: Sequence[UploadedFile], folder: Path) -> list[Path]:
    """Write each upload into a numbered folder of its own, so that equal names do not clash.

    If one does not fit on the disk, `folder` is removed.
    """
    paths = []
    try:
        for number, upload in enumerate(uploads):
            path = folder / str(number) / (_UNSAFE.sub("_", upload.name[-_NAME_LENGTH:]).strip(". ") or "upload")
            path.parent.mkdir(parents=True)
            path.write_bytes(upload.getvalue())
            paths.append(path)
    except OSError:
        remove(folder)
        raise
    return paths


@contextmanager
def saved(uploads: UploadedFile | Sequence[UploadedFile]) -> Iterator[list[Path]]:
    """The uploads as files that last until the block ends."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield save([uploads] if isinstance(uploads, UploadedFile) else uploads, Path(folder))
