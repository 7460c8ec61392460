"""Serves a page to ask documents and label answers on, and a JSON interface."""

import argparse
from pathlib import Path

import tfbidaf
from tfbidaf.cli import common
from tfbidaf.collection.collection import DEFAULT_MODEL, Collection
from tfbidaf.console import counted, log

_LAST_PORT = 65_535


@common.command
def main(arguments: common.Arguments) -> None:
    parser = _parser()
    options = parser.parse_args(arguments)
    if not options.paths and (options.index or options.ranker):
        parser.error("--index and --ranker need a PATH to search")
    from tfbidaf.server.app import create_app  # The slim install may lack its libraries.
    from tfbidaf.server.label_file import LabelFile
    from tfbidaf.server.listening import Listener

    labels = LabelFile(Path(options.labels).expanduser())
    listener = Listener(options.host, options.port, options.allow_host)
    with listener.socket:
        models = options.model or [DEFAULT_MODEL]
        reader = tfbidaf.load(models, vectors=options.vectors, threshold=options.threshold)
        collection, subject = None, " + ".join(models)
        if options.paths:
            collection = Collection(options.paths, reader, options.index, ranker=options.ranker)
            subject = counted(len(collection.files()), "file")
        server = listener.server(create_app(reader, models, collection, labels))
        if not listener.is_local:
            log.warning(
                "There is no password: whoever can reach this port can read the documents and "
                "change the labels."
            )
        log.info(f"Serving {subject}. Labels go to {labels.name}. Ctrl-C stops.")
        print(listener.url, flush=True)
        server.run([listener.socket])


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > _LAST_PORT:
        raise argparse.ArgumentTypeError(f"must be a number from 0 to {_LAST_PORT}, not '{text}'")
    return int(text)


def _host(text: str) -> str:
    """An empty one, as from an unset variable, would mean every network."""
    if not text.strip():
        raise argparse.ArgumentTypeError("is empty; give an address, such as 127.0.0.1")
    return text.strip("[]")


def _name(text: str) -> str:
    if not text or any(mark in text for mark in ":/*"):
        raise argparse.ArgumentTypeError(f"must be a name alone, as in qa.example, not '{text}'")
    return text


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tfbidaf-serve", description=__doc__)
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files and folders; with none, paste passages")
    common.add_collection_options(parser)
    common.add_threshold_option(parser)
    add("--host", type=_host, default="127.0.0.1", help="where to listen (default: %(default)s)")
    add("--port", type=_port, default=8000, help="0 takes a free one (default: %(default)s)")
    add("--labels", default="labels.jsonl", metavar="FILE", help="to keep (default: %(default)s)")
    add(
        "--allow-host",
        type=_name,
        action="append",
        default=[],
        metavar="NAME",
        help="another name that the server is reached by, as through a proxy; repeatable",
    )
    return parser
