"""The models of the `local` matcher: two judge entailment, one likeness, and one finds the answer in a reply."""

import filecmp
import os
import shutil
import tempfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mnemoscope.kernel.models import hub
from mnemoscope.kernel.models.encoder import Encoder

_RUNTIME = ("onnxruntime", "tokenizers")
_CHECKPOINT = ("config.json", "tokenizer.json", "model.safetensors")
_ADAPTERS, _ADAPTER = Path(__file__).with_name("adapters"), "adapter.safetensors"
_LONGEST_SPAN = 16


@dataclass(frozen=True, slots=True)
class JudgeModel:
    job: str
    #: The environment variable that names another model: on the Hub, or a folder.
    variable: str
    default: str
    #: The commit of the default model that the matcher's trees were fitted with.
    revision: str
    #: Low-rank changes to the default model's weights, which `benchmarks.fit_adapters` fits.
    adapter: Path | None = None

    @property
    def name(self) -> str:
        return os.environ.get(self.variable) or self.default

    @property
    def folder(self) -> Path:
        """Where it is kept once it is ready to run."""
        own = hub.own_folder(self.name)
        return hub.fetched_folder(str(own.resolve()) if own else self.name)

    @property
    def is_ready(self) -> bool:
        """Not if it was converted with another version's adapter."""
        adapter, kept = self._adapter_in_use, self.folder / _ADAPTER
        is_current = adapter is None or (kept.is_file() and filecmp.cmp(adapter, kept))
        return is_current and (self.folder / "model.onnx").is_file()

    @property
    def _adapter_in_use(self) -> Path | None:
        return self.adapter if self.name == self.default else None

    def fetch(self) -> None:
        """Download it, unless it is in a folder of the user's own, and convert it. It appears whole or not at all."""
        if self.is_ready:
            return
        hub.require("onnx", "safetensors", *_RUNTIME)
        from mnemoscope.kernel.models.onnx_export import export

        self.folder.parent.mkdir(parents=True, exist_ok=True)
        # A download that was cut off goes on from here the next time.
        downloads = self.folder.with_name(f"{self.folder.name}.download")
        if not (source := hub.own_folder(self.name)):
            source = downloads
            hub.download(self.name, self.revision if self.name == self.default else None, _CHECKPOINT, source)
        with tempfile.TemporaryDirectory(dir=self.folder.parent) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            if self._adapter_in_use:
                shutil.copyfile(self._adapter_in_use, draft / _ADAPTER)
            try:
                export(source, draft, self._adapter_in_use)
            except Exception as error:  # safetensors and onnx have no common base for their errors.
                raise hub.not_configured(
                    f"{self.name} cannot serve as the {self.job} model ({error}). Set {self.variable} to a "
                    f"BERT, RoBERTa or DeBERTa model with {', '.join(_CHECKPOINT)}."
                ) from error
            shutil.rmtree(self.folder, ignore_errors=True)
            draft.rename(self.folder)
        shutil.rmtree(downloads, ignore_errors=True)

    def require(self) -> None:
        hub.require(*_RUNTIME)
        if not self.is_ready:
            raise hub.not_configured(
                f"The local matcher needs the {self.job} model {self.name}. Run `mnemoscope model --fetch`, "
                "or ask with --matcher words."
            )

    def load(self) -> Encoder:
        self.require()
        return _load(self.folder)


#: On English it makes far fewer mistakes than the multilingual model, which is why there are two.
ENGLISH = JudgeModel(
    "entailment",
    "MNEMOSCOPE_ENTAILMENT_MODEL",
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    _ADAPTERS / "english.safetensors",
)
MULTILINGUAL = JudgeModel(
    "multilingual entailment",
    "MNEMOSCOPE_MULTILINGUAL_MODEL",
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    _ADAPTERS / "multilingual.safetensors",
)
SPAN = JudgeModel(
    "span", "MNEMOSCOPE_SPAN_MODEL", "deepset/tinyroberta-squad2", "12b287c9df677e28b07f0a023850dba68c997dbf"
)
LIKENESS = JudgeModel(
    "likeness",
    "MNEMOSCOPE_LIKENESS_MODEL",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
)
JUDGES = (ENGLISH, MULTILINGUAL, LIKENESS, SPAN)


class Entailment(NamedTuple):
    entails: float
    contradicts: float


class Meaning(NamedTuple):
    """Vectors of length 1: one for a whole text, and one for each of its tokens."""

    whole: NDArray[np.float32]
    tokens: NDArray[np.float32]

    def likeness(self, other: "Meaning") -> float:
        return float(self.whole @ other.whole)

    def found_in(self, other: "Meaning") -> float:
        """How near each token is to its nearest in the other text, on average."""
        nearness = self.tokens @ other.tokens.T
        return float(nearness.max(axis=1).mean()) if nearness.size else 0.0


def are_ready() -> bool:
    return all(model.is_ready for model in JUDGES) and hub.is_installed(*_RUNTIME)


def entailment(premise: str, hypothesis: str, is_english: bool) -> Entailment:
    model = ENGLISH if is_english else MULTILINGUAL
    encoder = model.load()
    logits = encoder.run(premise, hypothesis).logits[0].astype(np.float64)
    shares = np.exp(logits - logits.max())
    labels = encoder.config.get("id2label", {})
    by_label = {label.lower(): float(shares[int(place)] / shares.sum()) for place, label in labels.items()}
    if "entailment" not in by_label:
        raise hub.not_configured(
            f"{model.name} has no label for entailment. Set {model.variable} to another."
        )
    return Entailment(by_label["entailment"], by_label.get("contradiction", 0.0))


def meaning(text: str) -> Meaning:
    states = LIKENESS.load().run(text).logits
    vectors = np.vstack([states.mean(axis=0), states[1:-1]])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return Meaning(vectors[0], vectors[1:])


def answer_span(question: str, text: str) -> str | None:
    """The words of an English text that answer a question; None if the model sees no answer there."""
    encoder = SPAN.load()
    ids, logits = encoder.run(question, text)
    # The text follows the question's closing token.
    first = ids.index(ids[-1]) + 1
    starts, ends = logits[first:-1].T
    scores = np.add.outer(starts, ends)
    lengths = np.subtract.outer(np.arange(len(ends)), np.arange(len(starts))).T
    scores[(lengths < 0) | (lengths >= _LONGEST_SPAN)] = -np.inf
    if scores.max(initial=-np.inf) < logits[0].sum():
        return None
    start, end = np.unravel_index(scores.argmax(), scores.shape)
    span: str = encoder.tokenizer.decode(ids[first + start : first + end + 1]).strip()
    return span if span and span in text else None


@lru_cache(maxsize=len(JUDGES))
def _load(folder: Path) -> Encoder:
    try:
        return Encoder(folder)
    except Exception as error:  # Neither library has a common base for its errors.
        raise hub.not_configured(
            f"The model in {folder} cannot be run ({error}). Delete that folder, and run `mnemoscope model --fetch`."
        ) from error
