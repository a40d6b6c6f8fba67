"""Uploaded files on disk, under names that are safe on any system."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from steadyline.messages import _

_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE)
_NAME_LENGTH = 70


def translate_uploaders() -> None:
    """Streamlit's uploader speaks only English, so a style covers its words with ours."""
    button, hint = (
        '[data-testid="stFileUploaderDropzone"] button p',
        '[data-testid="stFileUploaderDropzoneInstructions"] span',
    )
    st.html(f"""<style>
    {button}, {hint} {{ font-size: 0; }}
    {button}::after {{ content: "{_("Choose files")}"; font-size: 1rem; }}
    {hint}::after {{ content: "{_("or drop them here")}"; font-size: 0.9rem; }}
    </style>""")


def save(uploads: Sequence[UploadedFile], folder: Path) -> list[Path]:
    """Write each upload into a numbered folder of its own, so that equal names do not clash."""
    paths = []
    for number, upload in enumerate(uploads):
        path = folder / str(number) / (_UNSAFE.sub("_", upload.name[-_NAME_LENGTH:]).strip(". ") or "upload")
        path.parent.mkdir(parents=True)
        path.write_bytes(upload.getvalue())
        paths.append(path)
    return paths


@contextmanager
def saved(uploads: UploadedFile | Sequence[UploadedFile]) -> Iterator[list[Path]]:
    """The uploads as files that last until the block ends."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield save([uploads] if isinstance(uploads, UploadedFile) else uploads, Path(folder))
