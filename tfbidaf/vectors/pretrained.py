"""Pretrained word vectors, from text files or from a transformer's input embedding table."""

import dataclasses
import io
import itertools
import re
import zipfile
from collections.abc import Container, Iterator
from pathlib import Path
from typing import IO

import numpy as np
import safetensors

from tfbidaf.config.schema import VectorsConfig
from tfbidaf.console import counted, log, progress
from tfbidaf.data.files import open_bytes, read_text
from tfbidaf.errors import TfbidafError
from tfbidaf.vectors import hub
from tfbidaf.vectors.transformer import locate

PIECES = "vocab.txt"
TABLE_FILES = (PIECES, "model.safetensors")
_GLOVE = re.compile(r"stanfordnlp/glove(?::(glove\.(?:6B|42B|840B|twitter\.27B))\.(\d+d))?")
_PIECE = re.compile(r"##.+|\[.+\]")  # Or a marker such as [CLS].
_LINE_CHARACTERS = 1_000_000
_UNDECODED = re.compile(r"[\udc80-\udcff]")  # Bytes that are not UTF-8, under "surrogateescape".


@dataclasses.dataclass(frozen=True)
class Vectors:
    """Words in the order of their source, and a float32 row for each."""

    words: list[str]
    table: np.ndarray

    def select(self, words: list[str]) -> np.ndarray:
        """Returns a row for each of `words`: zeros for those that are not here."""
        index = {word: row for row, word in enumerate(self.words)}
        rows = np.array([index.get(word, -1) for word in words], dtype=int)
        selected = self.table[rows]
        selected[rows < 0] = 0
        return selected


def read_vectors(config: VectorsConfig, wanted: Container[str] = ()) -> Vectors:
    """Returns the first `config.keep` words of `config.source`, and any later `wanted` ones."""
    source = str(config.source)
    path = Path(source).expanduser()
    if path.is_dir():
        vectors = _read_table(path, config.keep, wanted)
    elif glove := _GLOVE.fullmatch(source):
        corpus, size = glove[1] or "glove.6B", glove[2] or "100d"
        vectors = _read_glove(corpus, size, config.keep, wanted)
    elif not path.exists() and hub.is_name(source):
        vectors = _read_table(locate(source, TABLE_FILES), config.keep, wanted)
    else:
        with open_bytes(path) as file:
            vectors = _read_lines(file, source, config.keep, wanted)
    if config.length:
        # The centre ignores `wanted`, so that a word gets one vector whatever the data.
        table = vectors.table
        table -= table[: config.keep].mean(axis=0, dtype=np.float64).astype(np.float32)
        table *= (
            config.length / np.maximum(np.sqrt(np.einsum("ij,ij->i", table, table)), 1e-12)[:, None]
        )
    return vectors


def is_lost(source: str) -> bool:
    """Whether it names neither something on this machine nor something on the hub."""
    on_hub = _GLOVE.fullmatch(source) or hub.is_name(source)
    return not on_hub and not Path(source).expanduser().exists()


def read_pieces(folder: Path) -> list[str]:
    return re.split(r"\r?\n", read_text(folder / PIECES).rstrip("\r\n"))


def _read_table(folder: Path, keep: int, wanted: Container[str]) -> Vectors:
    """Reads the whole words of a BERT-style model. No transformer runs."""
    words_file, weights_file = (folder / name for name in TABLE_FILES)
    words = read_pieces(folder)
    try:
        with safetensors.safe_open(weights_file, "np") as weights:
            keys = [key for key in list(weights.keys()) if key.endswith("word_embeddings.weight")]
            table = weights.get_tensor(keys[0]) if keys else np.zeros(0)
    except (OSError, safetensors.SafetensorError) as error:
        raise TfbidafError(f"Cannot read {weights_file}: {error}.") from None
    if len(table) < len(words):
        raise TfbidafError(f"{weights_file} has no word_embeddings table that fits {words_file}.")
    whole = [row for row, word in enumerate(words) if not _PIECE.fullmatch(word)]
    rows = whole[:keep] + [row for row in whole[keep:] if words[row] in wanted]
    return Vectors([words[row] for row in rows], table[rows].astype(np.float32, copy=False))


def _read_glove(corpus: str, size: str, keep: int, wanted: Container[str]) -> Vectors:
    archive = f"{corpus}.zip" if corpus.endswith(("6B", "27B")) else f"{corpus}.300d.zip"
    member = f"{corpus}.{size}.txt"
    with zipfile.ZipFile(hub.download("stanfordnlp/glove", archive)) as files:
        if member not in files.namelist():
            raise TfbidafError(f"{archive} has no {member}, only {', '.join(files.namelist())}.")
        with files.open(member) as file:
            return _read_lines(file, member, keep, wanted)


def _read_lines(file: IO[bytes], name: str, keep: int, wanted: Container[str]) -> Vectors:
    """Streams GloVe, word2vec or fastText text, and holds only the rows that are kept."""
    lines = _lines(file, name)
    first = next(lines, None)
    if first and re.fullmatch(r"\d+ \d+", first[1]):  # word2vec's header: words and dimension.
        size = int(first[1].split()[1])
    else:
        fields = first[1].split(" ")[:0:-1] if first else []
        size = len(list(itertools.takewhile(_is_number, fields)))
        lines = itertools.chain([first] if first else [], lines)
    rows: dict[str, np.ndarray] = {}
    cut = 0
    for number, line in progress("Reading vectors", iterable=lines, unit=" words"):
        spaces = line.count(" ")
        if spaces < size or not size:
            raise _bad_line(name, number, line, size)
        word = line[: line.index(" ")] if spaces == size else line.rsplit(" ", size)[0]
        if _UNDECODED.search(word):  # word2vec cuts long words by bytes. No token can match one.
            cut += 1
        elif word not in rows and (len(rows) < keep or word in wanted):
            try:
                rows[word] = np.array(line[len(word) + 1 :].split(" "), dtype=np.float32)
            except ValueError:
                raise _bad_line(name, number, line, size) from None
            if not np.isfinite(rows[word]).all():
                raise _bad_line(name, number, line, size)
    if cut:
        log.info(f"{name}: left out {counted(cut, 'word')} whose bytes are not valid UTF-8.")
    if not rows:
        raise TfbidafError(f"{name} holds no vectors.")
    return Vectors(list(rows), np.stack(list(rows.values())))


def _lines(file: IO[bytes], name: str) -> Iterator[tuple[int, str]]:
    text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="surrogateescape")
    for number, line in enumerate(iter(lambda: text.readline(_LINE_CHARACTERS), ""), 1):
        if len(line) == _LINE_CHARACTERS or (number < 3 and "\0" in line):
            raise _not_text(name)
        if line := line.rstrip(" \t\n"):
            yield number, line


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text))


def _not_text(name: str) -> TfbidafError:
    return TfbidafError(
        f"{name} is not text in UTF-8. Save the vectors in text form (in gensim: binary=False). "
        "Only .gz and .xz archives are unpacked."
    )


def _bad_line(name: str, number: int, line: str, size: int) -> TfbidafError:
    if _UNDECODED.search(line.split(" ", 1)[-1]):
        return _not_text(name)
    return TfbidafError(
        f"{name}, line {number}: expected a word and {size or 'its'} finite numbers, "
        "with one space between them."
    )
