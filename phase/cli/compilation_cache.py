"""Keeping JAX's compiled code from one command to the next, in the user's own cache folder."""

from __future__ import annotations

import os
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

MOST_BYTES = 200_000_000  # beyond it, JAX drops what was used longest ago
SWITCH = "MAXENT_DYNAMICS_NO_CACHE"


def keep_compiled_code() -> None:
    """For the command's own process, before JAX is imported. Any cache of the user's stands."""
    if os.environ.get(SWITCH, "0") not in ("", "0") or "JAX_COMPILATION_CACHE_DIR" in os.environ:
        return
    from platformdirs import user_cache_path

    folder = user_cache_path("maxent-dynamics", appauthor=False) / "jax"
    settings = {
        "JAX_COMPILATION_CACHE_DIR": str(folder),
        "JAX_COMPILATION_CACHE_MAX_SIZE": str(MOST_BYTES),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    }
    if not _is_private(folder):
        return
    for name, value in settings.items():
        os.environ.setdefault(name, value)
    show = warnings.showwarning

    def unless_about_the_cache(message: Warning | str, *rest: Any, **named: Any) -> None:
        if "persistent compilation cache" not in str(message):
            return show(message, *rest, **named)
        with suppress(OSError):  # JAX compiles afresh, but would never replace a damaged entry
            for entry in (*folder.glob("*-cache"), *folder.glob("*-atime")):
                entry.unlink()

    warnings.showwarning = unless_about_the_cache


def _is_private(folder: Path) -> bool:
    """What is read from it is run, so nobody else may write there."""
    with suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        status = folder.stat()
        is_own = not hasattr(os, "getuid") or (
            status.st_uid == os.getuid() and not status.st_mode & 0o022
        )
        return is_own and os.access(folder, os.W_OK)
    return False
