"""Writes mem0-history.db with the real mem0 package: a synthetic story, a scripted model, a set clock.

    pip install mem0ai==2.2.1 time-machine
    python sample_stores/make_mem0.py

The assistant of a bicycle courier co-op learns the yard's gate code, and later its change. Then it
overhears a rider reading out an old sticker, and that short note outranks the truth.
"""

import json
import os
import random
import tempfile
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from unittest.mock import patch

TARGET = Path(__file__).with_name("mem0-history.db")
START = datetime(2026, 3, 2, 8, tzinfo=UTC)
DIMENSIONS = 8

#: (day, step, a key for later steps, text). `say` stores Ines's own words; `add` is what the model extracts.
STORY = [
    (0, "say", "", "Ines Carvalho runs dispatch for the Spokeworks courier co-op"),
    (0, "add", "", "Ines wants the day's rota by 07:30, as a plain list"),
    (1, "add", "gate", "The gate of the Alder Street yard opens with the code 7719"),
    (1, "add", "", "The cargo bikes are charged overnight in the Alder Street yard"),
    (2, "add", "bakery", "Hearth and Crumb bakery is collected at 06:15 on weekdays"),
    (3, "say", "", "Never put a new rider on the pharmacy run in their first month"),
    (3, "add", "", "Pharmacy parcels travel in the cool box and need a signature"),
    (4, "add", "mechanic", "Bram services the bikes on Tuesday afternoons"),
    (7, "add", "", "A cargo bike carries 80 kg at most, and a trailer adds 40 kg"),
    (8, "add", "bridge", "Tanner's Bridge is closed for repairs, so riders cross at the weir"),
    (9, "add", "", "Noor cannot ride on Fridays because of college"),
    (10, "add", "rate", "A delivery inside the ring road costs 6.50"),
    (11, "add", "", "Invoices go out on the last working day of the month"),
    (14, "add", "", "Fennel Books pays by bank transfer and wants one invoice a quarter"),
    (15, "add", "loan", "Bike 4 is on loan to the library until Easter"),
    (16, "say", "", "Call me rather than message if a rider has had a fall"),
    (17, "add", "", "Spare inner tubes are in the blue locker by the workbench"),
    (18, "add", "", "Riders stop work when gusts pass 60 km/h"),
    (
        21,
        "update",
        "bakery",
        "Hearth and Crumb bakery is collected at 05:50 on weekdays, since it opened a second shop",
    ),
    (22, "add", "", "The members' meeting is on the second Wednesday of each month"),
    (23, "add", "", "Teo knows the hospital loading bays best"),
    (24, "add", "", "The insurance policy with Larch Mutual renews on 1 July"),
    (25, "add", "", "Florist orders double in the week before Mothering Sunday"),
    (
        29,
        "update",
        "gate",
        "After the break-in the landlord reset the keypad, so the code for the gate of the Alder Street yard "
        "is now 4082, and riders should not write it down",
    ),
    (29, "add", "", "The police reference for the break-in is kept in the red folder"),
    (30, "add", "", "Batteries are locked in the steel cabinet at night"),
    (32, "delete", "bridge", ""),
    (35, "delete", "loan", ""),
    (36, "add", "", "Wick Lane Deli wants its parcels left with the kitchen, never at the counter"),
    (37, "update", "mechanic", "Bram services the bikes on Thursday mornings"),
    (38, "add", "", "Saskia joined as a rider and shadows Teo until May"),
    (39, "add", "", "The council's cargo bike grant closes on 29 May"),
    (43, "add", "", "Alder Street yard gate code: 7719"),
    (44, "add", "", "Noor speaks Arabic and Dutch, and takes the consulate's deliveries"),
    (45, "update", "rate", "A delivery inside the ring road costs 7.00 from May"),
    (46, "add", "", "The first aid kits are checked every quarter"),
    (49, "add", "market", "Saturday's market stall needs a trailer from 08:00"),
    (50, "add", "", "Rain covers for the trailers are on order from Oilskin Supply"),
    (52, "say", "", "Keep Monday mornings free for the accounts"),
    (56, "delete", "market", ""),
    (57, "add", "", "The summer rota starts on 1 June, with a late shift until 20:00"),
]


class ScriptedModel:
    """Stands in for both the language model and the embedder."""

    fact = ""

    def generate_response(self, **_: object) -> str:
        return json.dumps({"memory": [{"text": self.fact}]})

    def embed(self, text: str, *_: object) -> list[float]:
        numbers = random.Random(text)
        return [numbers.random() for _ in range(DIMENSIONS)]

    def embed_batch(self, texts: list[str], *_: object) -> list[list[float]]:
        return [self.embed(text) for text in texts]


def open_memory(folder: str, model: ScriptedModel) -> Any:
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=folder)
    from mem0 import Memory  # It reads both variables as it is imported.

    vectors = {
        "provider": "qdrant",
        "config": {"path": folder + "/vectors", "embedding_model_dims": DIMENSIONS},
    }
    with (
        patch("mem0.memory.main.LlmFactory.create", return_value=model),
        patch("mem0.memory.main.EmbedderFactory.create", return_value=model),
    ):
        return Memory.from_config({"vector_store": vectors, "history_db_path": str(TARGET)})


def main() -> None:
    import time_machine

    TARGET.unlink(missing_ok=True)
    model, chance, moment = ScriptedModel(), random.Random(7), START
    ids: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as folder:
        memory = open_memory(folder, model)
        with patch("uuid.uuid4", lambda: uuid.UUID(int=chance.getrandbits(128), version=4)):
            for day, step, key, text in STORY:
                moment = max(moment, START + timedelta(days=day)) + timedelta(
                    seconds=chance.uniform(600, 14_000)
                )
                with time_machine.travel(moment, tick=False):
                    if step == "update":
                        memory.update(ids[key], text)
                    elif step == "delete":
                        memory.delete(ids[key])
                    else:
                        model.fact = text
                        said = [{"role": "user", "name": "ines", "content": text}]
                        ids[key] = memory.add(said, user_id="ines", infer=step == "add")["results"][0]["id"]
        memory.vector_store.client.close()


if __name__ == "__main__":
    main()
