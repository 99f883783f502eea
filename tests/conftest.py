import os
import time

import pytest
from hypothesis import HealthCheck, settings

from mnemoscope.kernel import Store
from tests.support import Cli

# Snapshots and time parsing must not depend on whoever runs the tests.
for variable in ("NO_COLOR", "FORCE_COLOR", "TEXTUAL_THEME"):
    os.environ.pop(variable, None)
os.environ.update(TZ="UTC", MNEMOSCOPE_DEBUG="1")
time.tzset()

settings.register_profile("project", deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
settings.load_profile("project")


@pytest.fixture(autouse=True, scope="session")
def private_folders(tmp_path_factory):
    """No test touches the user's own keys or caches."""
    os.environ["MNEMOSCOPE_CONFIG_DIR"] = str(tmp_path_factory.mktemp("config"))
    os.environ["MNEMOSCOPE_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def store_path(tmp_path):
    return tmp_path / "memory.db"


@pytest.fixture
def store(store_path):
    with Store.open(store_path, write=True) as opened:
        yield opened


@pytest.fixture
def cli(capsys):
    return Cli(capsys)
