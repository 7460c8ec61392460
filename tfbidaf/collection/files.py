"""Lists the files of a collection, without reading them."""

import functools
import mimetypes
import os
import stat
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tfbidaf.console import progress

# What lies beside documents in a folder, such as a saved web page's pictures, styles and scripts.
_ASSETS = ("image/", "audio/", "video/", "font/", "text/css", "javascript")


class Root(NamedTuple):
    """A path as the user gave it, and where it leads."""

    shown: Path
    real: Path


class File(NamedTuple):
    """`name` is for people. `stamp` changes whenever the content or the permissions may have."""

    name: str
    stamp: str


class Listing(NamedTuple):
    """`files` are by real path. The others map a name to the reason why it is not read."""

    files: dict[str, File]
    refused: dict[str, str]
    assets: dict[str, str]


def list_files(roots: Sequence[Root], ignored: Container[str]) -> Listing:
    """A root is read even if it is hidden or a link, since the user has named it."""
    listing = Listing({}, {}, {})
    with progress("Listing files", unit=" files") as bar:
        for root in roots:
            for name, path, status in _walk(root, listing):
                bar.update()
                if path in ignored:
                    continue
                if stat.S_ISLNK(status.st_mode):
                    if fault := _link_fault(path, roots):
                        listing.refused[name] = f"{name} is a link {fault}"
                elif not stat.S_ISREG(status.st_mode):
                    listing.refused[name] = f"{name} is a pipe or a device. Save it as a file."
                elif path != str(root.real) and _is_asset(Path(path).suffix):
                    listing.assets[name] = f"{name} is not a document."
                else:
                    listing.files.setdefault(path, File(name, _stamp(status)))
    return listing


def stamp(path: str) -> str | None:
    try:
        return _stamp(os.lstat(path))
    except OSError:
        return None


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _link_fault(path: str, roots: Sequence[Root]) -> str | None:
    """A link is never followed. Without a fault, its target is met under its own name."""
    target = Path(os.path.realpath(path))
    holders = [root.real for root in roots if target.is_relative_to(root.real)]
    if not holders:
        return "that leaves the folder. To read it, name it too."
    if not target.exists():
        return "to a file that is not there."
    below_roots = (target, *target.parents)[: len(target.parts) - len(max(holders).parts)]
    if any(_is_hidden(each.name, each.lstat()) for each in below_roots):
        return "to a hidden file or folder. To read it, name it too."
    return None


def _walk(root: Root, listing: Listing) -> Iterator[tuple[str, str, os.stat_result]]:
    waiting = [root]
    while waiting:
        shown, real = waiting.pop()
        try:
            status = real.lstat()
            if real != root.real and _is_hidden(real.name, status):
                continue
            if stat.S_ISDIR(status.st_mode):
                entries = sorted(real.iterdir(), reverse=True)
                waiting += (Root(shown / entry.name, entry) for entry in entries)
            else:
                yield str(shown), str(real), status
        except OSError as error:
            listing.refused[str(shown)] = f"Cannot read {shown}: {error.strerror}."


def _is_hidden(name: str, status: os.stat_result) -> bool:
    """As on Unix, Windows or macOS. Word's lock files start with `~$`."""
    return bool(
        name.startswith((".", "~$"))
        or getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
        or getattr(status, "st_flags", 0) & stat.UF_HIDDEN
    )


@functools.lru_cache(1024)
def _is_asset(suffix: str) -> bool:
    kind = mimetypes.MimeTypes().guess_type(f"file{suffix}", strict=False)[0] or ""
    return any(asset in kind for asset in _ASSETS)
