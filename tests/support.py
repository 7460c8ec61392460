"""Helpers that several test files use."""

import contextlib
import hashlib
import http.server
import json
import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from tokenizers import BertWordPieceTokenizer

from tfbidaf.answering.network import Member
from tfbidaf.config.loading import merge, shipped_folder, validate
from tfbidaf.config.schema import TextConfig
from tfbidaf.storage.run_folder import RunFolder
from tfbidaf.text.word_table import WordDescriber
from tfbidaf.vectors.vocabulary import RESERVED

ROOT = Path(__file__).parent.parent
REAL_DATA = Path(os.environ.get("TFBIDAF_TEST_DATA", ROOT.parent / "shared/data"))
REVISION = "a" * 40
CONFIGS = sorted({path.name for path in shipped_folder().glob("*.yaml")} - {"search.yaml"})

# The smallest model that trains, so that XLA compiles it in a moment.
TINY = {
    "vectors": {"trainable_words": 50, "size": 4},
    "model": {
        "hidden_size": 4,
        "dropout": 0,
        "embedding": {"characters": None, "highways": 0},
        "modeling": {"layers": 0},
    },
    "optimizer": {"learning_rate": 0.01},
    "training": {"steps": 20, "batch_size": 4, "replicas": 1, "precision": "float32"},
}


def tiny_config(**changes):
    return validate(merge(TINY, changes), "tiny")


def real_file(name):
    if not (REAL_DATA / name).exists():
        pytest.skip(f"needs {name} in the folder that TFBIDAF_TEST_DATA names")
    return REAL_DATA / name


def command_line(name, *arguments):
    return [str(Path(sys.executable).with_name(f"tfbidaf-{name}")), *map(str, arguments)]


def run_command(name, *arguments, **options):
    return subprocess.run(command_line(name, *arguments), capture_output=True, text=True, **options)


def run_python(code, *arguments, **options):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def keepers(count, thing="bees"):
    """Flat records, each with a passage of its own."""
    return [
        {
            "id": f"k{n}",
            "context": f"In {1900 + n} Mira kept {thing} " + "far " * (n % 4) + "away.",
            "question": "Who kept them?" if n % 2 else "What was kept?",
            "answer": "Mira" if n % 2 else thing,
        }
        for n in range(count)
    ]


def doubters(count):
    """`keepers`, and as many questions that their passages do not answer."""
    rows = keepers(count)
    unanswerable = {"question": "Why did Olaf sing?", "answer": "CANNOTANSWER"}
    return rows + [{**row, **unanswerable, "id": f"u{n}"} for n, row in enumerate(rows)]


def free_ports(count):
    with contextlib.ExitStack() as stack:
        servers = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [server.getsockname()[1] for server in servers]


@contextlib.contextmanager
def started(name, *arguments, **environment):
    """A command in the background, which does not outlive the test."""
    with subprocess.Popen(
        command_line(name, *arguments),
        env={**os.environ, "no_proxy": "127.0.0.1", **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def finish(process):
    printed, messages = process.communicate(timeout=300)
    assert process.returncode == 0, messages
    return printed, messages


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.02)


def stand_in(logits, odds=None, **text):
    """A member that gives each word fixed logits, and a window its words' lowest `odds`."""
    words = [*RESERVED, *logits]
    table = np.array([(99, 99), (0, 0), *logits.values()], np.float32)  # Padding is tempting.
    doubt = np.array([(odds or {}).get(word, 3.0) for word in words], np.float32)

    def network(inputs):
        rows, width = inputs["context"].shape
        assert rows <= 32 and width <= 400
        ids = inputs["word_ids"][inputs["context"]]
        lowest = doubt[ids].min(axis=1, keepdims=True)
        return {"start": table[ids, 0], "end": table[ids, 1], "no_answer": lowest.repeat(2, 1)}

    config = TextConfig(**{"context_tokens": 400, **text})
    return Member(network, WordDescriber(words, None), config, odds is not None)


def write_json(path, value):
    path.write_text(json.dumps(value))
    return path


def embedding_table(words, size=6):
    """The two files of a BERT-style model on the hub."""
    table = np.random.default_rng(0).normal(size=(len(words), size)).astype(np.float32)
    return {
        "vocab.txt": "\n".join(words).encode() + b"\n",
        "model.safetensors": safetensors.numpy.save({"embeddings.word_embeddings.weight": table}),
    }


PIECES = [
    *("[PAD]", "[UNK]", "[CLS]", "[SEP]", "mira", "keep", "kept", "bee", "who", "what", "pad"),
    *("in", "far", "away", "19", "?", ".", "'", "s", "ё"),
    *(f"##{each}" for each in [*"0123456789aeinst", "ing", "ж"]),
]
_LAYER_PARTS = {
    "bert": "attention.self.query attention.self.key attention.self.value attention.output.dense "
    "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm",
    "distilbert": "attention.q_lin attention.k_lin attention.v_lin attention.out_lin "
    "sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm",
}


def write_encoder(folder, kind="bert", positions=64, **head):
    """A folder as transformers saves it, with two layers of width 8 and seeded weights."""
    shapes = {
        "embeddings.word_embeddings": (len(PIECES), 8),
        "embeddings.position_embeddings": (positions, 8),
        "embeddings.LayerNorm": (8,),
    }
    if kind != "distilbert":
        shapes["embeddings.token_type_embeddings"] = (2, 8)
    stack = "transformer" if kind == "distilbert" else "encoder"
    parts = _LAYER_PARTS.get(kind, _LAYER_PARTS["bert"]).split()
    sizes = [(8, 8)] * 4 + [(8,), (12, 8), (8, 12), (8,)]
    for number in range(2):
        shapes |= zip([f"{stack}.layer.{number}.{part}" for part in parts], sizes, strict=True)
    draw, weights = np.random.RandomState(0), {}
    for name, shape in shapes.items():
        weights[f"{kind}.{name}.weight"] = draw.normal(len(shape) == 1, 0.4, shape)
        if not name.endswith("_embeddings"):
            weights[f"{kind}.{name}.bias"] = draw.normal(0, 0.4, shape[0])
    weights |= {name: draw.normal(size=shape) for name, shape in head.items()}
    config = {"num_hidden_layers": 2, "num_attention_heads": 2, "hidden_size": 8}
    config |= {"intermediate_size": 12, "layer_norm_eps": 1e-5}
    if kind == "distilbert":
        config = {"n_layers": 2, "n_heads": 2, "dim": 8, "hidden_dim": 12}
    config |= {"model_type": kind, "vocab_size": len(PIECES), "max_position_embeddings": positions}
    folder.mkdir()
    write_json(folder / "config.json", config | {"pad_token_id": 0})
    (folder / "vocab.txt").write_text("\n".join(PIECES) + "\n")
    arrays = {name: weight.astype(np.float32) for name, weight in weights.items()}
    safetensors.numpy.save_file(arrays, folder / "model.safetensors", {"format": "pt"})
    return folder


def write_teacher(folder, has_head=True):
    """A tiny extractive reader in transformers' format."""
    head = {"qa_outputs.weight": (2, 8), "qa_outputs.bias": (2,)} if has_head else {}
    write_encoder(folder, **head)
    ids = {piece: at for at, piece in enumerate(PIECES)}
    BertWordPieceTokenizer(ids).save(str(folder / "tokenizer.json"))
    return folder


def randomise(layer, scale=0.4):
    """Zero biases would hide a leak from padding."""
    generator = np.random.default_rng(0)
    for weight in layer.trainable_weights:
        weight.assign(generator.normal(0, scale, weight.shape).astype(np.float32))


class Mirror(http.server.ThreadingHTTPServer):
    """Serves `files` by their last path segment on loopback, with the hub's headers."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        content = self.server.files.get(self.path.rpartition("/")[2], b"")
        self.send_response(200 if content else 404)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
        self.send_header("X-Repo-Commit", REVISION)
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


def train_here(inputs, out, max_steps, share):
    """Runs a search's trial without a process of its own."""
    from tfbidaf.training.hardware import choose_hardware
    from tfbidaf.training.run import train

    with RunFolder.claim(out, inputs.config) as folder:
        train(inputs, folder, choose_hardware(inputs.config.training), max_steps, share)
