"""How many of the audit's findings on real stores are real, and how many planted faults it finds there.

Usage: python -m benchmarks.audit_stores CLONES [--part PART] [--matcher M] [--unlabelled]

CLONES holds a clone of each repository in stores.tsv, named OWNER+NAME and checked out at its commit.
labels.tsv gives a model's verdict on each finding in `unseen`, by its key.
A finding without one counts as false.
"""

import argparse
import csv
import shutil
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.audit_stores.planting import WAYS, as_log, is_found, plant, wordings
from benchmarks.harness import keep_out_of_the_users_folders
from mnemoscope.kernel import MnemoscopeError, Store


def table(name):
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def print_for_labelling(repository, finding):
    print(f"{repository}\t{finding.key}\t{finding.check}\t{finding.message}")
    for quote in finding.quotes[:4]:
        print(f"    {quote.id} · {quote.note}\n      {quote.text!r}")


def measure(clones, part, matcher, prints_unlabelled):
    rows = [row for row in table("stores.tsv") if row["part"] == part]
    counts = defaultdict(Counter)
    with ProcessPoolExecutor() as pool:
        for own in pool.map(partial(measure_one, clones, matcher, prints_unlabelled), count(), rows):
            for check, counted in own.items():
                counts[check].update(counted)
    return counts


def measure_one(clones, matcher, prints_unlabelled, number, row):
    """The stores take turns at the ways of planting, and at the faults."""
    repository, counts = row["repository"], defaultdict(Counter)
    clone, way = clones / repository.replace("/", "+"), WAYS[number % len(WAYS)]
    is_real = {
        each["key"]: each["verdict"] == "real"
        for each in table("labels.tsv")
        if each["repository"] == repository
    }
    try:
        with Store.open(clone / row["path"]) as store:
            audit = store.audit(matcher=matcher)
    except MnemoscopeError as error:
        print(f"{repository} does not open ({error.code}), and is left out.")
        return counts
    counts["all"].update(stores=1, memories=audit.memories)
    for finding in audit.findings:
        verdict = is_real.get(finding.key)
        counts[finding.check].update(findings=1, real=int(bool(verdict)), unlabelled=int(verdict is None))
        if verdict is None and prints_unlabelled:
            print_for_labelling(repository, finding)
    with tempfile.TemporaryDirectory() as scratch:
        path = copy_to_plant_in(clone, row["path"], way, Path(scratch))
        faults = plant(path, wordings(row["part"], number), repository, way)
        with Store.open(path) as store:
            findings = store.audit(matcher=matcher).findings
            for fault in faults:
                found = is_found(fault, store, findings)
                counts[fault.check].update({("planted", way): 1, ("found", way): int(found)})
                if not found and prints_unlabelled:
                    print(f"{repository}\tmissed\t{way}\t{fault.check}\t{fault.lines[0]}")
    return counts


def copy_to_plant_in(clone, path, way, scratch):
    if way == "log":
        with Store.open(clone / path) as store:
            return as_log(store, scratch / "log.jsonl")
    return shutil.copytree(clone, scratch / "clone", symlinks=True) / path


def share(part, whole):
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "none"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clones", type=Path)
    parser.add_argument("--part", choices=("tuning", "unseen"), default="unseen")
    parser.add_argument("--matcher", default="words")
    parser.add_argument("--unlabelled", action="store_true", help="print what needs a label, and each miss")
    options = parser.parse_args()
    keep_out_of_the_users_folders()
    counts = measure(options.clones, options.part, options.matcher, options.unlabelled)
    size = counts.pop("all")
    total = sum(counts.values(), Counter())
    print(
        f"{size['stores']} stores, {size['memories']:,} memories, {total['unlabelled']} findings unlabelled.\n"
    )
    print(f"| Check | Findings that are real | {' | '.join(WAYS)} |\n|---|---|{'---|' * len(WAYS)}")
    for check, n in (*sorted(counts.items()), ("All", total)):
        planted = " | ".join(share(n["found", way], n["planted", way]) for way in WAYS)
        print(f"| {check} | {share(n['real'], n['findings'])} | {planted} |")


if __name__ == "__main__":
    main()
