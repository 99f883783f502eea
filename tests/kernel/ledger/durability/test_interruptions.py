import json
import resource
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress

import pytest

from mnemoscope.kernel.session import internals
from tests.support import MNEMOSCOPE, refused, write_log


@pytest.fixture
def one_note(cli, store_path):
    cli.json("remember", store_path, "Acknowledged earlier.")
    return store_path


@pytest.fixture
def long_log(tmp_path):
    return write_log(tmp_path / "long.jsonl", ({"text": f"Imported note {n}."} for n in range(40_000)))


def assert_only_the_note_is_there(cli, path):
    assert [m["text"] for m in cli.json("list", path)["memories"]] == ["Acknowledged earlier."]
    assert cli.json("verify", path, "--deep")["ok"]


def test_a_full_disk_gives_a_clear_message_and_loses_nothing(cli, one_note, tmp_path):
    log = write_log(tmp_path / "log.jsonl", ({"text": f"Imported note {n}."} for n in range(3000)))
    finished = subprocess.run(
        [*MNEMOSCOPE, "import", log, one_note, "--json"],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000)),
    )
    error = json.loads(finished.stdout)["error"]
    assert (finished.returncode, finished.stderr, error["code"]) == (2, b"", "storage_error")
    assert "disk is full" in error["message"]
    assert_only_the_note_is_there(cli, one_note)


def test_writing_goes_on_once_there_is_room_again(cli, store, store_path):
    store.remember("Before.")
    db = internals(store).history.db
    db.all("PRAGMA max_page_count = 1")
    with refused("storage_error"):
        store.remember("large " * 50_000)
    db.all("PRAGMA max_page_count = 100000")
    store.remember("After.")
    assert [m.text for m in store.list()] == ["Before.", "After."]
    assert cli.json("verify", store_path, "--deep")["ok"]


def is_being_written(path):
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as connection:
        try:
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return True
    return False


def test_ctrl_c_during_an_import_keeps_none_of_it(cli, one_note, long_log):
    with subprocess.Popen(
        [*MNEMOSCOPE, "import", long_log, one_note],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not is_being_written(one_note):
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)
        # Python drops an interrupt that falls in a finaliser, and a person then presses again.
        if process.poll() is None and is_being_written(one_note):
            process.send_signal(signal.SIGINT)
        message = process.stderr.read().decode()
    # Under `-m`, Python ends by the signal if it fell in an `exec`, as when a dataclass is made. A shell shows 130.
    assert process.returncode in (130, -signal.SIGINT)
    assert "Interrupted" in message and "Traceback" not in message
    assert_only_the_note_is_there(cli, one_note)
