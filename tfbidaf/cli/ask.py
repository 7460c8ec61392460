"""Finds the answer to a question in files and folders, and shows where it is."""

import argparse
import contextlib
import importlib
import io
import json
import os
import shutil
import sys
import textwrap
from collections.abc import Iterator

from tfbidaf import limits
from tfbidaf.cli import common
from tfbidaf.collection.collection import DEFAULT_MODEL, LIKELY, Collection, Result, check_question
from tfbidaf.console import counted, log
from tfbidaf.documents import excerpts
from tfbidaf.errors import TfbidafError

_INDENT = "   "
_WIDEST = 100
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"  # Code points that Unicode keeps for a program's own use.
_BRACKETS, _HIGHLIGHT = ("[[", "]]"), ("\x1b[1;7m", "\x1b[0m")
_UNLIKELY = "No passage is likely to hold the answer. These are the nearest."


@common.command
def main(arguments: common.Arguments) -> None:
    options = _parser().parse_args(arguments)
    limits.check_top_k(options.top_k)
    if options.question is not None:
        check_question(options.question)
    collection = Collection(
        options.paths,
        options.model or DEFAULT_MODEL,
        options.index,
        vectors=options.vectors,
        ranker=options.ranker,
    )
    if options.list_files:
        _list_files(collection, options.json)
    elif options.question is not None:
        _show(collection.ask(options.question, options.top_k), options.json, indent=2)
    else:
        _converse(collection, options)


def _list_files(collection: Collection, as_json: bool) -> None:
    if as_json:
        common.print_json({"files": collection.files(), "skipped": collection.skipped})
        return
    for line in (*collection.files(), *(f"Skipped: {why}" for why in collection.skipped.values())):
        print(excerpts.printable(line))


def _converse(collection: Collection, options: argparse.Namespace) -> None:
    if sys.stdin is None:
        raise TfbidafError("Standard input is closed. Pass --question.")
    if sys.stdin.isatty():
        log.info(f"Ask about {counted(len(collection.files()), 'file')}. Ctrl-D ends.")
    refused = 0
    for question in filter(str.strip, _typed_lines()):
        try:
            collection.refresh()
            results = collection.ask(question.strip(), options.top_k)
        except TfbidafError as error:
            log.error(f"Error: {error}")
            results, refused = [], refused + 1
        _show(results, options.json, indent=None)
        print(end="" if options.json else "\n", flush=True)
    if refused and not sys.stdin.isatty():
        raise TfbidafError(f"{counted(refused, 'question')} could not be asked.")


def _typed_lines() -> Iterator[str]:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    at_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    if at_terminal:
        with contextlib.suppress(ImportError):
            importlib.import_module("readline")  # It gives `input` editing and a history.
    while True:
        if sys.stdin.isatty() and not at_terminal:
            print("? ", end="", file=sys.stderr, flush=True)
        try:
            yield input("? " if at_terminal else "")
        except EOFError:
            print(end="\n" * sys.stdin.isatty(), file=sys.stderr)
            return


def _show(results: list[Result], as_json: bool, indent: int | None) -> None:
    is_unlikely = bool(results) and results[0]["score"] < LIKELY
    if as_json:
        if is_unlikely:
            log.warning(_UNLIKELY)
        print(json.dumps(results, indent=indent))
        return
    entries = [_entry(number, result) for number, result in enumerate(results, 1)]
    print(*[_UNLIKELY] * is_unlikely, *entries, sep="\n\n")


def _entry(number: int, result: Result) -> str:
    place = excerpts.place(result["page"], result["line"], result["heading"])
    source = ", ".join(filter(None, (excerpts.printable(result["file"]), place)))
    answer = excerpts.unwrapped(result["answer"])
    return (
        f"{number}. {answer}  (score {result['score']:.2f})\n{_INDENT}{source}\n{_marked(result)}"
    )


def _marked(result: Result) -> str:
    text = result["passage"].replace(_OPEN, " ").replace(_CLOSE, " ")
    start, end = result["start"], result["end"]
    if start < end:
        text = f"{text[:start]}{_OPEN}{text[start:end]}{_CLOSE}{text[end:]}"
    wrapper = textwrap.TextWrapper(
        min(shutil.get_terminal_size().columns - 2, _WIDEST),
        initial_indent=_INDENT,
        subsequent_indent=_INDENT,
        break_long_words=False,
        break_on_hyphens=False,
    )
    paragraphs = filter(None, map(excerpts.unwrapped, excerpts.BLANK_LINE.split(text)))
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    before, after = _HIGHLIGHT if sys.stdout.isatty() and not is_plain else _BRACKETS
    return "\n".join(map(wrapper.fill, paragraphs)).replace(_OPEN, before).replace(_CLOSE, after)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tfbidaf-ask", description=__doc__)
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="PDF, DOCX, HTML, Markdown or text, or a folder")
    task = parser.add_mutually_exclusive_group()
    task.add_argument(
        "--question", metavar="TEXT", help="without it, each line of standard input is a question"
    )
    task.add_argument(
        "--list-files", action="store_true", help="list the files that are searched and skipped"
    )
    add("--top-k", type=common.positive, default=3, metavar="K", help="places to show (default: 3)")
    add("--json", action="store_true", help="print each question's places as a JSON list")
    common.add_collection_options(parser)
    return parser
