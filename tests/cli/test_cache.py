import json
import os
import subprocess
import sys

from cases import needs_jax


@needs_jax
def test_compiled_code_is_kept_and_a_damaged_cache_costs_only_time(tmp_path):
    homes = dict.fromkeys(
        ["XDG_CACHE_HOME", "HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"], str(tmp_path)
    )

    homes["MAXENT_DYNAMICS_NO_CACHE"] = "0"

    def sweep(*more):
        line = [sys.executable, "-m", "phase", "sweep", "--starts", "40000", "--json", *more]
        done = subprocess.run(
            line, capture_output=True, text=True, env=os.environ | homes, check=True
        )
        assert "Warning" not in done.stderr
        return json.loads(done.stdout)

    first = sweep("--no-cache")
    assert not [*tmp_path.rglob("*-cache")]
    assert sweep() == first
    entries = [*tmp_path.rglob("*-cache")]
    assert entries
    for entry in entries:
        entry.write_bytes(b"damaged")
    assert sweep() == first
    assert all(entry.read_bytes() != b"damaged" for entry in tmp_path.rglob("*-cache"))
