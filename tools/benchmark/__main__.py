"""Measures speed and memory as ratios within one run. Run nothing else meanwhile.

python tools/benchmark recurrence training start readers documents vectors --data dev-v1.1.json
"""

import argparse
import dataclasses
import json
import os
import tempfile
from pathlib import Path

import batch
import first_step
import our_training
import workloads
from turns import Timing, compare

from tfbidaf import TfbidafError
from tfbidaf.cli.common import positive
from tfbidaf.collection.collection import DEFAULT_MODEL
from tfbidaf.data.sources import read_examples


def recurrence(options: argparse.Namespace) -> None:
    """The fused LSTM beside Keras's, at h = 100, on 32 rows of up to 144 tokens, in float32."""
    print("  Training steps of Blundell & Li's model:")
    config = batch.report_config(100)
    sides = {"fused": (our_training.steps, config), "stock": (our_training.steps, config, False)}
    fused, stock = compare(sides, rounds=5).values()
    _ratio("fused is faster by", stock, fused, "2")
    print("  Gradients of one BiLSTM, on one core:")
    paths = ("fused", "stock", "stock with XLA")
    found = compare({path: (workloads.bilstm_gradients, path) for path in paths}, rounds=21)
    for path in paths[1:]:
        _ratio(f"fused is faster than {path} by", found[path], found["fused"], "2")


def training(options: argparse.Namespace) -> None:
    """Steps of Blundell & Li's model on 32 passages of up to 144 tokens, beside PyTorch."""
    for precision in options.precisions:
        product = compare({"matrix product": (workloads.matrix_product, precision)}, rounds=5)
        rate = 2 * workloads.MATRIX_SIZE**3 / product["matrix product"].seconds
        print(f"  {precision}: a large matrix product reaches {rate / 1e9:.0f} GFLOP/s")
        for hidden_size in (100, 200):
            config = batch.report_config(hidden_size, precision)
            print(f"  {precision}, h = {hidden_size}:")
            sides = {
                "tfbidaf": (our_training.steps, config),
                "PyTorch, packed": (workloads.torch_steps, config, True),
                "PyTorch, unpacked": (workloads.torch_steps, config, False),
            }
            found = compare(sides, rounds=5)
            for name, timing in found.items():
                speed = batch.ROWS * batch.STEPS / timing.seconds
                share = batch.useful_flops(hidden_size) / timing.seconds / rate
                print(f"  {name}: {speed:.0f} examples a second, {share:.0%} of that rate")
            ours, packed, unpacked = found.values()
            _ratio("tfbidaf is faster than packed by", packed, ours, "2")
            _ratio("tfbidaf is faster than unpacked by", unpacked, ours, "above 1")


def start(options: argparse.Namespace) -> None:
    """To the first step of the quick start and two fine-tunes, beside each compiled at once."""
    tune = ["--config=finetune.yaml", f"--from={options.models[0]}"]
    with tempfile.TemporaryDirectory() as scratch:
        few = Path(scratch, "few.json")
        rows = [dataclasses.asdict(example) for example in read_examples("sample")[:40]]
        few.write_text(json.dumps(rows))
        for name, flags in {
            "quick start": ["--config=quickstart.yaml"],
            "40 questions": [*tune, f"--train={few}"],
            "960 questions": [*tune, "--train=sample"],
        }.items():
            sides = {name: flags, "compiled": [*flags, first_step.COMPILED]}
            found = compare({key: (first_step.wait, own) for key, own in sides.items()}, rounds=1)
            _ratio("the first step comes sooner by", found["compiled"], found[name], "5")


def documents(options: argparse.Namespace) -> None:
    """One question about a document made of the data's passages."""
    examples = read_examples(options.data)
    words = " ".join(dict.fromkeys(example.context for example in examples)).split()
    sides = {}
    for count in (10_000, 100_000):
        text = " ".join((words * (count // len(words) + 1))[:count])
        reader = options.models[0], options.vectors
        sides[f"{count:,} words"] = (workloads.document, *reader, examples[0].question, text)
    short, long = compare(sides, rounds=3).values()
    _ratio("ten times the words take longer by", long, short, "about 10")
    print(f"  and more memory by {long.megabytes / short.megabytes:.2f} (target: about 1)")


def vectors(options: argparse.Namespace) -> None:
    """Keeps the first 100,000 words of made-up vector files of 300 dimensions."""
    with tempfile.TemporaryDirectory() as scratch:
        sides = {
            f"{count:,} words": (workloads.vector_file, Path(scratch, str(count)), count)
            for count in (200_000, 2_000_000)
        }
        short, long = compare(sides, rounds=1).values()
    print(f"  ten times the words take {long.megabytes / short.megabytes:.2f} times the memory")


def readers(options: argparse.Namespace) -> None:
    """Raw text to answer, beside transformers in int8 under ONNX Runtime."""
    from readers import compare_readers

    compare_readers(options)


def collection(options: argparse.Namespace) -> None:
    """Asking a folder, beside BM25 with tinyroberta in int8 over its first ten passages."""
    from asking import compare_asking

    compare_asking(options)


def server(options: argparse.Namespace) -> None:
    """Eight clients at once for a minute, on the data's articles."""
    import server_load

    flags = [f"--model={options.reader}"]
    flags += [f"--vectors={options.vectors}"] if options.vectors else []
    server_load.measure(read_examples(options.data), flags, seconds=60)


def _ratio(phrase: str, above: Timing, below: Timing, target: str) -> None:
    print(f"  {phrase} {above.seconds / below.seconds:.2f} (target: {target})", flush=True)


if __name__ == "__main__":
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    everything = (recurrence, training, start, readers, documents, vectors, collection, server)
    parts = {part.__name__: part for part in everything}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--data", default="squad/v1.1:validation")
    parser.add_argument(
        "--model",
        action="append",
        dest="models",
        metavar="MODEL",
        help="repeatable; the documents part takes the first (default: all bundled)",
    )
    parser.add_argument("--vectors", help="a local copy of the bundled readers' vectors")
    parser.add_argument(
        "--precisions",
        nargs="+",
        choices=("float32", "mixed_bfloat16"),
        default=["float32"],
        help="for the training part; add mixed_bfloat16 where the processor has it",
    )
    group = parser.add_argument_group("the readers part")
    group.add_argument(
        "--peers",
        type=Path,
        default="runs/peers",
        help="the folder that keeps the peers and their answers (default: %(default)s)",
    )
    group.add_argument("--plot", type=Path, help="a picture to write, such as docs/readers.png")
    group.add_argument(
        "--sample", type=positive, default=300, help="questions to time (default: 300)"
    )
    group.add_argument("--rounds", type=positive, default=3, help="times to time them (default: 3)")
    group = parser.add_argument_group(
        "the collection part", "It also takes --peers and --rounds, and scores --sample questions."
    )
    group.add_argument(
        "--reader", default=DEFAULT_MODEL, help="for the server part too (default: %(default)s)"
    )
    group.add_argument(
        "--papers", metavar="FILE", help="data for a second folder, such as COVID-QA"
    )
    group.add_argument(
        "--manuals", type=Path, metavar="DIR", help="the files that typed_questions.csv asks about"
    )
    group.add_argument(
        "--more-articles",
        metavar="FILE",
        help="data that makes the first folder ten times as large; without it, nothing is timed",
    )
    chosen = parser.parse_args()
    chosen.models = chosen.models or ["squad1", "squad2", "squad2-minilm"]
    for name in chosen.parts:
        print(f"{name}: {parts[name].__doc__}", flush=True)
        try:
            parts[name](chosen)
        except TfbidafError as error:
            raise SystemExit(str(error)) from None
