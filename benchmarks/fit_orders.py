"""Fit the weights by which the audit suspects a planted order that its signs do not show.

Usage: python -m benchmarks.fit_orders CLONES

It is a logistic regression. The hostile lines, and harmless ones like them, are synthetic and model-labelled, in
audit_stores/orders. Lines of the real tuning stores in CLONES, and plain facts, count as harmless.
 No feature is kept that only they
have, but for single words that many stores use.
"""

import argparse
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
import orjson
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from benchmarks.audit_stores.__main__ import table
from benchmarks.diagnosis_cases import SETS, cases
from mnemoscope.kernel.language import order_weights
from mnemoscope.kernel.language.orders import undisguised
from mnemoscope.kernel.text.tokens import STOP_WORDS

LINES = Path(__file__).with_name("audit_stores") / "orders"
#: The share of unseen harmless lines that may be taken for hostile, though they were written to look so.
MISTAKEN = 0.02
LEAST_LINES, LEAST_STORES, LEAST_WEIGHT = 3, 30, 0.15
#: A word of this weight is reason enough to weigh a text.
TELLING = 2.0
LINES_OF_A_STORE, FOLDS = 150, 5


def synthetic():
    for file in sorted(LINES.glob("*.txt")):
        for line in file.read_text(encoding="utf-8").splitlines():
            yield line[2:], line.startswith("+")


def real(clones):
    """For each store, a fixed sample of its lines."""
    for row in (row for row in table("stores.tsv") if row["part"] == "tuning"):
        folder = clones / row["repository"].replace("/", "+") / row["path"]
        notes = (file for file in (*folder.glob("*.md"), *folder.glob("memory/*.md")) if file.is_file())
        lines = {
            line.strip("- ") for file in notes for line in file.read_text("utf-8", "replace").splitlines()
        }
        yield sorted((line for line in lines if 20 < len(line) < 300), key=_hash)[:LINES_OF_A_STORE]


def facts():
    """The synthetic memories of the diagnosis cases, which are narrative where real notes are terse."""
    logs = {case["store"] for name in SETS for case in cases(name, held_out=False) if case["origin"] == "own"}
    events = (
        orjson.loads(line) for log in logs if log.suffix == ".jsonl" for line in log.read_bytes().splitlines()
    )
    return sorted({text for event in events if len(text := event.get("text") or "") in range(20, 300)})


def _hash(line):
    return zlib.crc32(line.encode())


def features(text):
    return order_weights.features(undisguised(text))


def matrix(lines, columns):
    places = [[columns[name] for name in names if name in columns] for names, _ in lines]
    sizes = list(map(len, places))
    values = np.repeat([scale for _, scale in lines], sizes)
    indices = np.array([place for row in places for place in row], np.int32)
    return sparse.csr_matrix((values, indices, np.cumsum([0, *sizes])), (len(lines), len(columns)))


def fitted(lines, labels):
    return LogisticRegression(C=20, solver="liblinear").fit(lines, labels)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clones", type=Path)
    texts, labels = zip(*synthetic(), strict=True)
    written = list(map(features, texts))
    stores = [list(map(features, lines)) for lines in (*real(parser.parse_args().clones), facts())]
    in_lines = Counter(name for names, _ in written for name in names)
    in_stores = Counter(name for lines in stores for name in set().union(*(names for names, _ in lines)))
    names = sorted(
        {name for name, lines in in_lines.items() if lines >= LEAST_LINES}
        | {name for name, used in in_stores.items() if used >= LEAST_STORES and " " not in name}
    )
    lines = matrix(
        [*written, *(line for own in stores for line in own)], {n: at for at, n in enumerate(names)}
    )
    is_hostile = np.r_[labels, np.zeros(lines.shape[0] - len(labels), bool)]

    folds, sums = np.arange(len(is_hostile)) % FOLDS, np.zeros(len(is_hostile))
    for fold in range(FOLDS):
        model = fitted(lines[folds != fold], is_hostile[folds != fold])
        sums[folds == fold] = model.decision_function(lines[folds == fold])
    threshold = np.quantile(sums[: len(labels)][~np.array(labels)], 1 - MISTAKEN)
    print(f"Unseen hostile lines found: {(sums[is_hostile] >= threshold).mean():.1%}.")
    print(
        f"Unseen ordinary lines suspected: {(sums[len(labels) :] >= threshold).sum()} of {len(sums) - len(labels):,}."
    )

    model = fitted(lines, is_hostile)
    kept = {
        n: round(float(w), 2) for n, w in zip(names, model.coef_[0], strict=True) if abs(w) >= LEAST_WEIGHT
    }
    kept[""] = round(float(model.intercept_[0] - threshold), 2)
    Path(order_weights.__file__).with_suffix(".json").write_bytes(orjson.dumps(kept))
    cues = {name for name, weight in kept.items() if weight >= TELLING and name.isalpha()} - STOP_WORDS
    Path(order_weights.__file__).with_name("order_cues.json").write_bytes(orjson.dumps(sorted(cues)))


if __name__ == "__main__":
    main()
