"""Adapts the entailment models to questions and replies, and writes the changes to kernel/models/adapters.

python -m benchmarks.fit_adapters [english] [multilingual]

The models were trained on pairs of statements. Here they learn that a memory must give the part of a reply that
answers the question. Only low-rank changes to their weights are fitted (LoRA). It needs the `fit` extra, and about an
hour of one core for each. Afterwards run `mnemoscope model --fetch`, and fit the `local` matcher's trees again.
"""

import random
import sys
from collections.abc import Iterator
from typing import NamedTuple

import peft.helpers
import torch
import transformers
from safetensors.torch import save_file

from benchmarks.diagnosis_cases.groups import RELATIONS, Group, groups
from mnemoscope.kernel.language.hypotheses import hypothesis_of
from mnemoscope.kernel.language.languages import language_of
from mnemoscope.kernel.models import judges

MODELS = {"english": judges.ENGLISH, "multilingual": judges.MULTILINGUAL}
RANK, GAIN = 4, 4
#: The lowest layers hardly change, and leaving them out saves a tenth of the time.
LAYERS = r".*layer\.([3-9]|1\d)\..*(_proj|dense)"
ROUNDS, BATCH, RATE = 2, 16, 6e-4
#: Bystanders are written to resemble the reply, so against the right answer most are too easy to teach much.
EASY_SHARE = 0.3
#: Of the English groups, for the multilingual model.
ENGLISH_SHARE = 0.15


class Pair(NamedTuple):
    memory: str
    hypothesis: str
    relation: str


def pairs_of(group: Group) -> Iterator[Pair]:
    wrong, right = (hypothesis_of(group.question, answer) for answer in (group.reply, group.correction))
    is_answered = any(mark == "+" for mark, _ in group.memories)
    for mark, memory in group.memories:
        to_wrong, to_right = RELATIONS[mark]
        yield Pair(memory, wrong, to_wrong if is_answered else "neutral")
        if to_right != "neutral" or random.random() < EASY_SHARE:
            yield Pair(memory, right, to_right)


def is_for(name: str, group: Group) -> bool:
    is_english = language_of(f"{group.question} {group.reply}") in ("en", None)
    return is_english if name == "english" else not is_english or random.random() < ENGLISH_SHARE


def batches_of(name: str) -> list[list[Pair]]:
    """One round. Pairs of like length share a batch, so that little is padding."""
    pairs = [pair for group in groups() if is_for(name, group) for pair in pairs_of(group)]
    pairs.sort(key=lambda pair: len((pair.memory + pair.hypothesis).encode()) * random.uniform(0.93, 1.07))
    batches = [pairs[start : start + BATCH] for start in range(0, len(pairs), BATCH)]
    return random.sample(batches, len(batches))


def fit(name: str) -> None:
    random.seed(0)
    torch.manual_seed(0)
    judge = MODELS[name]
    tokenizer = transformers.AutoTokenizer.from_pretrained(judge.default, revision=judge.revision)
    base = transformers.AutoModelForSequenceClassification.from_pretrained(
        judge.default, revision=judge.revision, dtype=torch.bfloat16
    )
    model = peft.get_peft_model(base, peft.LoraConfig(r=RANK, lora_alpha=GAIN * RANK, target_modules=LAYERS))
    for _ in range(ROUNDS):
        learn(model.eval(), tokenizer, batches_of(name))
    save_file(changes_of(model), judge.adapter)


def learn(
    model: peft.PeftModel, tokenizer: transformers.PreTrainedTokenizerBase, batches: list[list[Pair]]
) -> None:
    learnt = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(learnt, RATE)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, len(batches) // 25, len(batches))
    losses = []
    for batch in batches:
        memories, hypotheses, relations = map(list, zip(*batch, strict=True))
        encoded = tokenizer(memories, hypotheses, padding=True, return_tensors="pt")
        keep_distances(model.deberta.encoder, encoded.input_ids.shape[1])
        with torch.autocast("cpu"), peft.helpers.disable_input_dtype_casting(model):
            logits = model(**encoded).logits
        wanted = torch.tensor([model.config.label2id[relation] for relation in relations])
        loss = torch.nn.functional.cross_entropy(logits.float(), wanted, label_smoothing=0.02)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(learnt, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if len(losses) % 50 == 0:
            print(f"{len(losses)} of {len(batches)}: loss {sum(losses[-50:]) / 50:.3f}", flush=True)


def keep_distances(encoder: torch.nn.Module, length: int) -> None:
    """DeBERTa projects its whole table of distances for every pair. The rows that can occur give the same, sooner."""
    distances = type(encoder).get_rel_embedding(encoder)
    middle = len(distances) // 2
    encoder.get_rel_embedding = lambda: distances[middle - length : middle + length]
    for layer in encoder.layer:
        layer.attention.self.pos_ebd_size = length


def changes_of(model: peft.PeftModel) -> dict[str, torch.Tensor]:
    """For each adapted layer, the two factors whose product is added to its weight."""
    changes = {}
    for name, layer in model.get_base_model().base_model.named_modules():
        if isinstance(layer, peft.tuners.lora.LoraLayer):
            changes[f"{name}.up"] = layer.lora_B.default.weight * GAIN
            changes[f"{name}.down"] = layer.lora_A.default.weight
    return {name: factor.detach().half() for name, factor in changes.items()}


if __name__ == "__main__":
    for chosen in sys.argv[1:] or MODELS:
        fit(chosen)
