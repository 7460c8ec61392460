"""Opens users' files: UTF-8 text, plain or compressed."""

import contextlib
import gzip
import lzma
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from tfbidaf import limits
from tfbidaf.errors import TfbidafError

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}


@contextlib.contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Opens `path`, and turns whatever goes wrong in reading it into an error that names it."""
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            yield file
    except UnicodeDecodeError:
        raise not_text(path) from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise TfbidafError(
            f"Cannot read {path}: {getattr(error, 'strerror', 0) or error}."
        ) from None


def not_text(name: object) -> TfbidafError:
    return TfbidafError(
        f"{name} is not text in UTF-8. Save it as UTF-8 (in Excel: 'CSV UTF-8'). "
        "Only .gz and .xz archives are unpacked."
    )


def read_text(path: Path, limit: int = limits.DATA_FILE_BYTES) -> str:
    """Returns the whole file, with its line ends as they are."""
    with open_bytes(path) as file:
        if path.stat().st_size > limit or len(content := file.read(limit + 1)) > limit:
            raise TfbidafError(f"{path} is over the limit of {limit:,} bytes, unpacked. Split it.")
        return content.decode("utf-8-sig")
