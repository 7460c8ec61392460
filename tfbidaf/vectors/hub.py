"""Files from the Hugging Face hub, cached."""

import re
from collections.abc import Iterable
from pathlib import Path

from tfbidaf.console import log
from tfbidaf.errors import TfbidafError

_TIMEOUT_SECONDS = 8
_NAME = re.compile(r"\w[\w.-]*/[\w.-]+(?<!\.txt)(?<!\.vec)(?<!\.[gx]z)")


def is_name(source: str) -> bool:
    """Whether it looks like a repository's name, and not like a file of vectors."""
    return bool(_NAME.fullmatch(source))


def download_folder(repository: str, filenames: Iterable[str], revision: str | None) -> Path:
    """Returns the cached folder that holds these files."""
    return [download(repository, name, revision) for name in filenames][-1].parent


def download(repository: str, filename: str, revision: str | None = None) -> Path:
    """Returns the cached file, and fetches it only if it is not there yet."""
    import huggingface_hub as hub
    from huggingface_hub import constants

    # The client's own look-up imports its HTTP library, which would be a fifth of a reader's start.
    folder = Path(constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}", "snapshots")
    if revision and (folder / revision / filename).is_file():
        return folder / revision / filename
    try:
        cached = hub.try_to_load_from_cache(repository, filename, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        # One request without retries: it fails quickly, and it tells the size.
        url = hub.hf_hub_url(repository, filename, revision=revision)
        size = hub.get_hf_file_metadata(url, timeout=_TIMEOUT_SECONDS).size or 0
        log.info(f"Downloading {filename} ({size / 1e6:,.1f} MB) from {repository}, once.")
        return Path(hub.hf_hub_download(repository, filename, revision=revision))
    except Exception as error:  # The hub's HTTP client, and so its errors, vary with its version.
        raise TfbidafError(
            f"'{repository}' is not a local path, and its {filename} cannot be downloaded from "
            f"the Hugging Face hub ({type(error).__name__}). Pass a local copy with `vectors`."
        ) from error
