import os
import subprocess
import sys

import pytest

from tfbidaf.answering.batching import Batching, in_batches

# In a process of its own, since tqdm reads its variables as it is imported.
SCRIPT = """
from tfbidaf import console
from tfbidaf.answering.batching import Batching, in_batches
console._QUIET_SECONDS = 0
in_batches(list, range(4), [1] * 4, Batching("questions", 2, 100, has_bar={has_bar}))
"""


@pytest.mark.parametrize(
    ("has_bar", "variables", "is_shown"),
    [(True, {}, True), (False, {}, False), (True, {"TQDM_DISABLE": "1"}, False)],
)
def test_the_caller_or_the_user_can_hide_the_bar(has_bar, variables, is_shown):
    others = {name: value for name, value in os.environ.items() if not name.startswith("TQDM_")}
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT.format(has_bar=has_bar)],
        env=others | variables,
        capture_output=True,
        text=True,
        check=True,
    )
    assert ("Answering" in done.stderr) == is_shown


def test_batches_hold_items_of_like_size_and_results_keep_their_order():
    items, batches = ["ccccc", "a", "too long for any batch", "b", "ddddd", "e", "f"], []

    def shout(batch):
        batches.append(batch)
        return [item.upper() for item in batch]

    results = in_batches(shout, items, [*map(len, items)], Batching("words", items=3, size=10))
    assert results == [item.upper() for item in items]
    assert sorted(batches) == [["a", "b", "e"], ["ddddd"], ["f", "ccccc"], [items[2]]]
