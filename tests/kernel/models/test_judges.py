"""Converting and running a judge, on a tiny checkpoint with random weights. Nothing is downloaded."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import save_file

from mnemoscope.kernel.language.matchers import matcher_named
from mnemoscope.kernel.models import judges
from tests.support import refused

WIDTH, HEADS = 32, 2
VOCABULARY = ["[UNK]", "[CLS]", "[SEP]", "bees", "hum", "sleep"]
LAYER = "encoder.layer.0"
DENSE = [f"{LAYER}.attention.self.{part}" for part in ("query", "key", "value")] + [
    f"{LAYER}.attention.output.dense",
    f"{LAYER}.intermediate.dense",
    f"{LAYER}.output.dense",
    "pooler.dense",
]
NORMS = ["embeddings.LayerNorm", f"{LAYER}.attention.output.LayerNorm", f"{LAYER}.output.LayerNorm"]


def random_weights():
    shapes = {
        f"embeddings.{table}_embeddings.weight": (16, WIDTH) for table in ("word", "position", "token_type")
    }
    shapes |= {f"{name}.weight": (WIDTH, WIDTH) for name in DENSE} | {
        f"{name}.weight": WIDTH for name in NORMS
    }
    shapes |= {f"{name}.bias": WIDTH for name in DENSE + NORMS}
    shapes |= {"classifier.weight": (3, WIDTH), "classifier.bias": 3}
    chance = np.random.default_rng(0)
    return {name: chance.normal(0, 0.4, shape).astype(np.float32) for name, shape in shapes.items()}


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum(axis=-1, keepdims=True)


def plain_bert(weights, ids, types):
    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        scaled = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return scaled * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    rows = {"word": ids, "position": range(len(ids)), "token_type": types}
    x = norm(
        sum(weights[f"embeddings.{table}_embeddings.weight"][list(at)] for table, at in rows.items()),
        NORMS[0],
    )
    query, key, value = (np.split(dense(x, name), HEADS, axis=1) for name in DENSE[:3])
    heads = [softmax(q @ k.T / (WIDTH / HEADS) ** 0.5) @ v for q, k, v in zip(query, key, value, strict=True)]
    x = norm(x + dense(np.hstack(heads), DENSE[3]), NORMS[1])
    wide = dense(x, DENSE[4])
    x = norm(x + dense(wide * (1 + np.vectorize(math.erf)(wide / 2**0.5)) / 2, DENSE[5]), NORMS[2])
    return softmax(dense(np.tanh(dense(x[0], "pooler.dense")), "classifier"))


@pytest.fixture
def checkpoint(tmp_path, monkeypatch):
    folder = tmp_path / "tiny"
    folder.mkdir()
    config = {
        "model_type": "bert",
        "hidden_act": "gelu",
        "hidden_size": WIDTH,
        "num_attention_heads": HEADS,
        "num_hidden_layers": 1,
        "layer_norm_eps": 1e-12,
        "id2label": {0: "contradiction", 1: "neutral", 2: "entailment"},
    }
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": None,
        "decoder": None,
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {word: place for place, word in enumerate(VOCABULARY)},
        },
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    save_file(random_weights(), folder / "model.safetensors")
    monkeypatch.setenv("MNEMOSCOPE_CACHE_DIR", str(tmp_path / "cache"))
    for model in judges.JUDGES:
        monkeypatch.setenv(model.variable, str(folder))
    return folder


def test_a_converted_model_gives_what_the_checkpoint_does(checkpoint):
    judges.ENGLISH.fetch()
    contradicts, _, entails = plain_bert(random_weights(), [1, 3, 4, 2, 3, 5, 2], [0, 0, 0, 0, 1, 1, 1])
    assert judges.entailment("bees hum", "bees sleep", True) == pytest.approx(
        (entails, contradicts), abs=0.02
    )


def test_an_adapter_changes_the_weights_and_a_new_one_needs_a_new_conversion(
    checkpoint, tmp_path, monkeypatch
):
    up, down = (np.random.default_rng(3).normal(0, 0.5, shape) for shape in ((3, 2), (2, WIDTH)))
    adapter, layer, weights = tmp_path / "adapter.safetensors", "classifier", random_weights()
    save_file({f"{layer}.up": up, f"{layer}.down": down}, adapter)
    model = replace(judges.ENGLISH, default=str(checkpoint), adapter=adapter)
    monkeypatch.setattr(judges, "ENGLISH", model)
    model.fetch()
    pair = ([1, 3, 4, 2, 3, 5, 2], [0, 0, 0, 0, 1, 1, 1])
    adapted = plain_bert(weights | {f"{layer}.weight": weights[f"{layer}.weight"] + up @ down}, *pair)[2]
    entails = judges.entailment("bees hum", "bees sleep", True).entails
    assert abs(entails - adapted) < 0.02 < abs(entails - plain_bert(weights, *pair)[2])
    save_file({f"{layer}.up": 2 * up, f"{layer}.down": down}, adapter)
    assert not model.is_ready
    model.fetch()
    assert model.is_ready


def test_a_model_without_a_head_gives_a_vector_for_the_text_and_for_each_token(checkpoint):
    headless = {name: array for name, array in random_weights().items() if "classifier" not in name}
    save_file(headless, checkpoint / "model.safetensors")
    judges.LIKENESS.fetch()
    hum, sleep = judges.meaning("bees hum"), judges.meaning("bees sleep sleep")
    assert (hum.whole.shape, hum.tokens.shape, sleep.tokens.shape) == ((WIDTH,), (2, WIDTH), (3, WIDTH))
    assert (hum.likeness(hum), hum.found_in(hum)) == pytest.approx((1, 1))
    assert hum.found_in(sleep) < hum.found_in(hum) and judges.meaning("").found_in(hum) == 0


def test_local_is_refused_until_it_is_fetched_and_is_then_the_default(checkpoint):
    assert matcher_named(None).name == "words"
    with refused("model_not_configured"):
        matcher_named("local")
    for model in judges.JUDGES:
        model.fetch()
    assert matcher_named(None).name == "local"


def test_a_checkpoint_that_cannot_be_converted_leaves_nothing_behind(checkpoint):
    (checkpoint / "model.safetensors").write_text("broken")
    with refused("model_not_configured"):
        judges.ENGLISH.fetch()
    assert not any(judges.ENGLISH.folder.parent.iterdir())
