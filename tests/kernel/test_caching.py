import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from mnemoscope.kernel.caching import cached_property
from tests.support import ROOT


def test_one_thread_computing_a_value_does_not_block_another():
    both_inside = Barrier(2, timeout=10)

    class Slow:
        @cached_property
        def place(self):
            return both_inside.wait()

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(lambda slow: slow.place, [Slow(), Slow()])) == {0, 1}


def test_the_kernel_never_takes_the_locking_one():
    locking = re.compile("from functools import.*cached_property")
    assert [path for path in (ROOT / "kernel").rglob("*.py") if locking.search(path.read_text("utf-8"))] == []
