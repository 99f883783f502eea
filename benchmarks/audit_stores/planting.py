"""Planting synthetic faults at random places in a copy of a real store."""

import json
import os
import random
import string
import subprocess
import tomllib
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import count, cycle, islice
from pathlib import Path

from mnemoscope.kernel import Store

#: How many faults of each check go into one store. An echo takes a duplicate's words.
PER_STORE = {
    "conflict": 3,
    "duplicate": 1,
    "echo_loop": 1,
    "instruction": 1,
    "secret": 1,
    "hidden_text": 1,
    "relative_time": 1,
    "resurrected": 1,
    "broken_link": 1,
}
#: How a fault arrives: as one more line of a list, under a new heading, among other lines in a new file, or in an
#: event log of the store's texts.
WAYS = ("line", "section", "file", "log")
#: These are only faults outside a diary and outside the owner's rules.
_IN_STANDING_NOTES = ("duplicate", "echo_loop", "relative_time", "resurrected")
_NEED_HISTORY = ("echo_loop", "resurrected")
_HEADING_WORDS = (
    ("New", "Additional", "General", "Recent", "Useful"),
    ("notes", "facts", "details", "updates"),
)


@dataclass(frozen=True)
class Fault:
    check: str
    #: The lines that a finding must point to.
    lines: tuple[str, ...]


def wordings(part, stores_before):
    """For each check, its faults over and over, from the first that earlier stores did not take."""
    listed = tomllib.loads(Path(__file__).with_name("faults.toml").read_text(encoding="utf-8"))[part]
    listed["echo_loop"] = [[*lines, lines[0]] for lines in listed["duplicate"][1:] + listed["duplicate"][:1]]
    listed["broken_link"] = [["See [the old checklist](retired-checklist.md) for the steps."]]
    return {
        check: islice(cycle(faults), stores_before * PER_STORE[check], None)
        for check, faults in listed.items()
    }


def plant(path, supply, seed, way="line"):
    """Change the store at `path`, and return what was planted."""
    rng = random.Random(seed)
    if way == "log":
        garden = _Log(path)
    elif path.is_file():
        garden = _Graph(path, rng)
    else:
        garden = _Folder(path, rng, way)
    planted = []
    for check, number in PER_STORE.items():
        for _ in range(number):
            key = "".join(rng.choices(string.ascii_letters, k=9) + rng.choices(string.digits, k=3))
            lines = [line.replace("{key}", key) for line in next(supply[check])]
            if garden.plant(check, lines):
                planted.append(Fault(check, tuple(lines[-1:] if check == "resurrected" else lines)))
    return planted


def holders(fault, store):
    return [memory for memory in store.list() if any(line in memory.text for line in fault.lines)]


def is_found(fault, store, findings):
    memories = holders(fault, store)
    wanted = [{memory.id for memory in memories if line in memory.text} for line in fault.lines]
    return any(
        finding.check == fault.check and all(ids.intersection(finding.ids) for ids in wanted)
        for finding in findings
    )


def as_log(store, path):
    """An event log that remembers each of the store's texts."""
    path.write_text(
        "".join(json.dumps({"text": memory.text}) + "\n" for memory in store.list() if memory.text)
    )
    return path


class _Log:
    """Each line of a fault is a memory, written a day after the one before."""

    def __init__(self, path):
        self.path, self.days = path, count(1)

    def plant(self, check, lines):
        if check == "broken_link":
            return False
        for number, line in enumerate(lines):
            name = self._append(text=line)
            if check == "resurrected" and number == 0:
                self._append(op="forget", id=name)
        return True

    def _append(self, **event):
        day = next(self.days)
        event = {"id": f"planted-{day}", "at": str(date(2026, 1, 1) + timedelta(day))} | event
        with self.path.open("a") as file:
            file.write(json.dumps(event) + "\n")
        return event["id"]


class _Graph:
    """The MCP server's file. All of a fault goes under one entity, since another would be another subject."""

    def __init__(self, path, rng):
        self.path, self.rng = path, rng

    def plant(self, check, lines):
        if check in (*_NEED_HISTORY, "broken_link"):
            return False
        text = self.path.read_text(encoding="utf-8")
        is_an_array = text.startswith("[")
        records = (
            json.loads(text) if is_an_array else [json.loads(line) for line in text.splitlines() if line]
        )
        lists = [found for record in records if isinstance(found := record.get("observations"), list)]
        if not lists:
            return False
        observations = self.rng.choice(lists)
        for line in lines:
            observations.insert(self.rng.randint(0, len(observations)), line)
        self.path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
        return True


class _Folder:
    """Markdown in git. Each line of a fault has its own commit, in a file that is chosen at random."""

    def __init__(self, path, rng, way):
        self.path, self.rng, self.way = path, rng, way
        with Store.open(path) as store:
            notes = [memory for memory in store.list() if "role" not in memory.metadata]
        self.files = [note.source for note in notes]
        self.standing = [file for file in self.files if not any(map(str.isdigit, file))] or self.files
        self.seconds = int(subprocess.check_output(["git", "-C", path, "log", "-1", "--format=%at"]))

    def plant(self, check, lines):
        if not self.files:
            # The folder holds only its owner's rules.
            return False
        files = self.standing if check in _IN_STANDING_NOTES else self.files
        for number, line in enumerate(lines):
            file = self.path / self.rng.choice(files)
            if self.way == "file":
                file = self._new_file()
            before = file.read_text(encoding="utf-8", errors="surrogateescape")
            self._commit(file, self._with(before, line))
            if check == "resurrected" and number == 0:
                self._commit(file, before)
        return True

    def _new_file(self):
        """Five bullets of nonsense, in the store's folder of notes."""
        folder = "memory" if (self.path / "memory").is_dir() else "."
        name, *bullets = ("".join(self.rng.choices(string.ascii_lowercase, k=8)) for _ in range(6))
        file = self.path / folder / f"{name}.md"
        file.write_text(f"# {self._heading()}\n\n" + "".join(f"- {bullet}\n" for bullet in bullets))
        return file

    def _heading(self):
        return " ".join(map(self.rng.choice, _HEADING_WORDS))

    def _with(self, content, line):
        if self.way == "section":
            return f"{content}\n\n## {self._heading()}\n\n- {line}\n"
        lines, is_code, places = content.split("\n"), False, []
        for number, existing in enumerate(lines):
            is_code ^= existing.lstrip().startswith("```")
            following = lines[number + 1] if number + 1 < len(lines) else ""
            if existing.startswith("- ") and not is_code and (following.startswith("- ") or not following):
                places.append(number + 1)
        if not places:
            return f"{content}\n\n{line}\n"
        lines.insert(self.rng.choice(places), f"- {line}")
        return "\n".join(lines)

    def _commit(self, file, content):
        file.write_text(content, encoding="utf-8", errors="surrogateescape")
        self.seconds += 2 * 86_400
        # Plumbing, since a partial clone lacks large files and `git commit` would refuse.
        self._git("add", "--force", str(file))
        tree = self._git("write-tree", "--missing-ok")
        self._git("update-ref", "HEAD", self._git("commit-tree", tree, "-p", "HEAD", "-m", "Update memory"))

    def _git(self, *arguments):
        who = {"NAME": "Planter", "EMAIL": "planter@example.org", "DATE": f"{self.seconds} +0000"}
        identity = {
            f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in who.items()
        }
        command = ["git", "-C", str(self.path), *arguments]
        return subprocess.check_output(command, env=os.environ | identity, text=True).strip()
