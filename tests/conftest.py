import os

import pytest
import writers
from hypothesis import HealthCheck, settings

os.environ["MAXENT_DYNAMICS_NO_CACHE"] = "1"  # commands under test leave the real one alone

settings.register_profile(
    "quick",
    max_examples=30,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture
def save(tmp_path):
    def write(content, name="grammar.txt"):
        path = tmp_path / name
        if isinstance(content, list):
            content = writers.delimited(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
