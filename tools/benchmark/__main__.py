"""Measures speed and memory as ratios within one run. Run nothing else meanwhile.

python tools/benchmark recurrence training answering start documents vectors --data dev-v1.1.json
"""

import argparse
import os
import random
import sys
import tempfile
from pathlib import Path

import batch
import our_training
import workloads
from turns import Timing, compare

from tfbidaf.data.examples import Example
from tfbidaf.data.sources import read_examples

QUESTIONS_SINGLY = 40
QUESTIONS_IN_A_FILE = 128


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


def documents(options: argparse.Namespace) -> None:
    """One question about a document made of the data's passages."""
    examples = read_examples(options.data)
    words = " ".join(dict.fromkeys(example.context for example in examples)).split()
    sides = {}
    for count in (10_000, 100_000):
        text = " ".join((words * (count // len(words) + 1))[:count])
        document = [Example("", text, examples[0].question)]
        sides[f"{count:,} words"] = (workloads.our_answers, options.model, document, True)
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


def answering(options: argparse.Namespace) -> None:
    """Raw text to answer, beside DistilBERT in PyTorch, on a fixed sample of the data."""
    examples = read_examples(options.data)
    for singly, count, target in (
        (True, QUESTIONS_SINGLY, "10"),
        (False, QUESTIONS_IN_A_FILE, "15"),
    ):
        sample = random.Random(0).sample(examples, min(count, len(examples)))
        print(f"  {len(sample)} questions, {'one at a time' if singly else 'as a file'}:")
        sides = {
            "tfbidaf": (workloads.our_answers, options.model, sample, singly),
            "DistilBERT": (workloads.distilbert_answers, sample, singly),
        }
        ours, theirs = compare(sides, rounds=3).values()
        _ratio("tfbidaf is faster by", theirs, ours, target)


def start(options: argparse.Namespace) -> None:
    """A new process, from its start to the answer."""
    predict = [str(Path(sys.executable).with_name("tfbidaf-predict")), "--model", options.model]
    sides = {
        "import tensorflow": (workloads.process, [sys.executable, "-c", "import tensorflow"]),
        "tfbidaf-predict": (workloads.process, [*predict, "--question=Who?", "--context=Mira."]),
    }
    bare, ours = compare(sides, rounds=2).values()
    print(f"  the answer takes {ours.seconds - bare.seconds:.1f} s more (target: at most 3)")


def _ratio(phrase: str, above: Timing, below: Timing, target: str) -> None:
    print(f"  {phrase} {above.seconds / below.seconds:.2f} (target: {target})", flush=True)


if __name__ == "__main__":
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    everything = (recurrence, training, answering, start, documents, vectors)
    parts = {part.__name__: part for part in everything}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--data", default="squad/v1.1:validation")
    parser.add_argument("--model", default="squad1")
    parser.add_argument(
        "--precisions",
        nargs="+",
        choices=("float32", "mixed_bfloat16"),
        default=["float32"],
        help="for the training part; add mixed_bfloat16 where the processor has it",
    )
    chosen = parser.parse_args()
    for name in chosen.parts:
        print(f"{name}: {parts[name].__doc__}")
        parts[name](chosen)
