"""The user's file of layers. Only an argument can name it, so no config or folder runs code."""

import ast
import os
from pathlib import Path

from tfbidaf.config.schema import Config
from tfbidaf.data.examples import digest
from tfbidaf.errors import TfbidafError


def with_code(config: Config, code: str | os.PathLike[str] | None) -> Config:
    """Returns a config that can be built. Nothing is run yet."""
    config = config.using(Path(code).expanduser().absolute() if code else None)
    if code or config.model.own_layers:
        parse(require_code(config))
    return config


def require_code(config: Config) -> Path:
    if not config.code:
        key, name = next(iter(config.model.own_layers.items()))
        raise TfbidafError(
            f"{key} is {name}, a layer of your own. Name the file that defines it with `code`."
        )
    return config.code


def parse(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes(), str(path))
    except OSError as error:
        raise TfbidafError(f"Cannot read {path}: {error.strerror}. Check `code`.") from None
    except (SyntaxError, ValueError) as error:
        raise TfbidafError(f"{path} is not valid Python: {error}.") from None


def fingerprint(path: Path | None) -> str | None:
    """Comments and layout play no part."""
    return digest([ast.unparse(parse(path))]) if path else None
