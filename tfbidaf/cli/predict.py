"""Answers one question, or every question of a data file, about some text or documents."""

import argparse
import sys
from pathlib import Path
from typing import Any

from tfbidaf import PassageAnswer, Reader, limits
from tfbidaf.cli import common
from tfbidaf.console import log
from tfbidaf.data.examples import require_unique_ids
from tfbidaf.data.sources import read_examples
from tfbidaf.documents import excerpts
from tfbidaf.documents.document import Document
from tfbidaf.documents.reading import read_document, read_stream
from tfbidaf.errors import TfbidafError

_STANDARD_INPUT = "-"


@common.command
def main(arguments: common.Arguments) -> None:
    parser = _parser()
    options = parser.parse_args(arguments)
    options.context_file = list(dict.fromkeys(options.context_file or []))
    has_context = options.context is not None or options.context_file
    if options.data is None:
        if not has_context:
            parser.error("--question needs --context or --context-file")
        _answer_question(options)
    elif options.top_k or options.explain:
        parser.error("--top-k and --explain go with --question")
    elif has_context:
        _answer_file_from_documents(options)
    else:
        _answer_file(options)


def _answer_file(options: argparse.Namespace) -> None:
    examples = read_examples(options.data)
    require_unique_ids(examples, options.data)
    reader = common.load_reader(options)
    answers = reader([e.question for e in examples], [e.context for e in examples])
    common.print_json({e.id: answer["answer"] for e, answer in zip(examples, answers, strict=True)})


def _answer_file_from_documents(options: argparse.Namespace) -> None:
    examples = read_examples(options.data, needs_context=False)
    require_unique_ids(examples, options.data)
    if any(example.context for example in examples):
        flag = "--context-file" if options.context_file else "--context"
        log.warning(f"The contexts in {options.data} are ignored, since {flag} is given.")
    passages = [document.text for document in _documents(options)]
    found = common.load_reader(options).search([e.question for e in examples], passages, 1)
    common.print_json({e.id: best[0]["answer"] for e, best in zip(examples, found, strict=True)})


def _answer_question(options: argparse.Namespace) -> None:
    files, k = options.context_file, options.top_k or 1
    limits.check_question(options.question)
    limits.check_top_k(k)
    if options.explain and options.explain.resolve() in (Path(file).resolve() for file in files):
        raise TfbidafError("--explain would overwrite a --context-file. Choose another name.")
    documents = _documents(options)
    reader, passages = common.load_reader(options), [document.text for document in documents]
    found = reader.search(options.question, passages, k)
    if options.explain:
        _explain(options.explain, reader, options.question, passages, found[0])
    if options.json:
        records = [_record(answer, documents, files) for answer in found]
        common.print_json(records if options.top_k else records[0])
        return
    for answer in found:
        document = documents[answer["passage"]]
        if not answer["answer"]:
            print(f"(no answer)  (score {answer['score']:.3f})")
        elif files:
            _print_from_file(answer, document, files[answer["passage"]])
        else:
            _print_from_context(answer, document.text)


def _documents(options: argparse.Namespace) -> list[Document]:
    return list(map(_read, options.context_file)) or [Document.verbatim(options.context)]


def _read(file: str) -> Document:
    if file != _STANDARD_INPUT:
        return read_document(Path(file))
    if sys.stdin is None:
        raise TfbidafError("Standard input is closed. Pipe a document in, or name a file.")
    if sys.stdin.isatty():
        log.info("Reading the context from the keyboard. End it with Ctrl-D.")
    return read_stream(sys.stdin.buffer, "Standard input")


def _file(text: str) -> str:
    """Spells a path in one way, so that a repeat is read once. `./-` is still a file."""
    path = str(Path(text))
    return text if path == _STANDARD_INPUT else path


def _record(answer: PassageAnswer, documents: list[Document], files: list[str]) -> dict[str, Any]:
    record = {key: value for key, value in answer.items() if key != "passage"}
    if files:
        record["file"] = files[answer["passage"]]
    if files and answer["answer"]:
        place = documents[answer["passage"]].place(answer["start"])
        record |= {key: value for key, value in place._asdict().items() if value is not None}
    return record


def _print_from_context(answer: PassageAnswer, context: str) -> None:
    text, start, end = excerpts.printable(answer["answer"]), answer["start"], answer["end"]
    print(f"{text}  (score {answer['score']:.3f}, characters {start}-{end})")
    if len(context) > excerpts.SENTENCE_CHARACTERS:  # A shorter one is seen at a glance.
        print(f"  {excerpts.sentence(context, start, end)}")


def _print_from_file(answer: PassageAnswer, document: Document, file: str) -> None:
    start, end = answer["start"], answer["end"]
    name = "standard input" if file == _STANDARD_INPUT else excerpts.printable(file)
    span = f", characters {start}-{end}" if document.is_verbatim else ""
    print(f"{excerpts.unwrapped(answer['answer'])}  (score {answer['score']:.3f}, {name}{span})")
    place = excerpts.place(*document.place(start))
    print(f"  {place}{': ' if place else ''}{excerpts.sentence(document.text, start, end)}")


def _explain(
    page: Path, reader: Reader, question: str, passages: list[str], answer: PassageAnswer
) -> None:
    from tfbidaf.report.pages import write_explanation

    # With no answer, the passage of the best span is the one to show.
    near = answer if answer["answer"] else reader.search(question, passages, 2)[-1]
    write_explanation(page, reader, question, passages[near["passage"]], answer)
    log.info(f"Wrote {page}.")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tfbidaf-predict", description=__doc__)
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("--question", metavar="TEXT")
    task.add_argument(
        "--data",
        metavar="FILE",
        help=f"prints {{id: answer}}; {common.DATA_HELP}. "
        "With --context or --context-file, it needs only questions",
    )
    text = parser.add_mutually_exclusive_group()
    text.add_argument("--context", metavar="TEXT", help="the text that holds the answer")
    text.add_argument(
        "--context-file",
        type=_file,
        nargs="+",
        action="extend",
        metavar="FILE",
        help="PDF, DOCX, HTML, Markdown or text files to search together; - is standard input",
    )
    parser.add_argument("--top-k", type=common.positive, metavar="K", help="give the K best spans")
    parser.add_argument("--json", action="store_true", help="print answer, score and place as JSON")
    parser.add_argument(
        "--explain", type=common.page, metavar="FILE.html", help="draw the attention on a page"
    )
    common.add_model_options(parser)
    return parser
