"""Blundell & Li's BiDAF in plain PyTorch, as the peer of the training comparison."""

import torch
from batch import STEPS, VECTOR_SIZE, WORDS, make_batch
from torch import Tensor, nn
from torch.nn.utils import rnn
from turns import Work

from tfbidaf.config.schema import Config


class BiDAF(nn.Module):
    """Unpacked, its LSTMs run on oneDNN, but they read the padding."""

    def __init__(self, config: Config, packed: bool) -> None:
        super().__init__()
        h, spelling = config.model.hidden_size, config.model.embedding.characters
        assert spelling
        width = VECTOR_SIZE + spelling.filters
        self.packed = packed
        self.vectors = nn.Embedding.from_pretrained(0.4 * torch.randn(WORDS + 1, VECTOR_SIZE))
        self.spellings = torch.randint(1, 128, (WORDS + 1, spelling.per_word))
        self.characters = nn.Embedding(256, spelling.size)
        self.cnn = nn.Conv1d(spelling.size, spelling.filters, spelling.width, padding="same")
        self.highway = nn.Linear(width, 2 * width)
        self.lstms = nn.ModuleList(
            nn.LSTM(inputs, h, batch_first=True, bidirectional=True)
            for inputs in (width, 8 * h, 2 * h, 2 * h)
        )
        self.similarity = nn.Parameter(0.05 * torch.randn(3, 2 * h))
        self.start, self.end = nn.Linear(10 * h, 1), nn.Linear(10 * h, 1)
        self.dropout = nn.Dropout(config.model.dropout)

    def forward(self, context: Tensor, question: Tensor) -> list[Tensor]:
        mask, question_mask = context > 0, question > 0
        c, q = (self.recur(0, self.embed(ids), ids > 0) for ids in (context, question))
        for_context, for_question, for_both = self.similarity
        scores = c @ (q * for_both + for_context).mT + (q @ for_question)[:, None]
        scores = scores.masked_fill(~question_mask[:, None], -1e9)
        attended = scores.softmax(2) @ q
        summary = scores.amax(2).masked_fill(~mask, -1e9).softmax(1)[:, None] @ c
        flow = torch.cat([c, attended, c * attended, c * summary], 2)
        first = self.recur(2, self.recur(1, flow, mask), mask)
        second, flow = self.recur(3, first, mask), self.dropout(flow)
        return [
            pointer(torch.cat([flow, states], 2))[..., 0].float().masked_fill(~mask, -1e9)
            for pointer, states in ((self.start, first), (self.end, second))
        ]

    def embed(self, ids: Tensor) -> Tensor:
        spelled = self.cnn(self.characters(self.spellings[ids.flatten()]).mT).amax(2).relu()
        words = self.dropout(torch.cat([self.vectors(ids), spelled.view(*ids.shape, -1)], 2))
        transformed, gate = self.highway(words).chunk(2, 2)
        return words + gate.sigmoid() * (transformed.relu() - words)

    def recur(self, number: int, inputs: Tensor, mask: Tensor) -> Tensor:
        lstm = self.lstms[number]
        if not self.packed:
            return self.dropout(lstm(inputs)[0])
        packed = rnn.pack_padded_sequence(inputs, mask.sum(1), True, enforce_sorted=False)
        return self.dropout(rnn.pad_packed_sequence(lstm(packed)[0], True)[0])


def steps(config: Config, packed: bool) -> Work:
    model = BiDAF(config, packed)
    optimizer = torch.optim.Adam(model.parameters(), weight_decay=config.optimizer.l2, fused=True)
    context, question, *targets = (torch.from_numpy(array).long() for array in make_batch())

    def step() -> float:
        with torch.autocast("cpu", torch.bfloat16, config.training.precision != "float32"):
            logits = model(context, question)
        loss = torch.stack(list(map(nn.functional.cross_entropy, logits, targets))).sum()
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), config.optimizer.clip_norm)
        optimizer.step()
        return loss.item()

    return lambda: [step() for _ in range(STEPS)]
