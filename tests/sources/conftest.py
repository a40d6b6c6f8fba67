import pytest

from steadyline.sources.files import ReadOptions, read_files


@pytest.fixture
def file(tmp_path):
    """Write text or bytes to a new file."""

    def write(content, name=None, encoding="utf-8"):
        path = tmp_path / (name or f"export{len(list(tmp_path.iterdir()))}.csv")
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def read(file):
    """Read each text as a file, all together."""
    return lambda *contents, **options: read_files([file(content) for content in contents], ReadOptions(**options))
