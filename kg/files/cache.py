"""Where caches live. All of them can be deleted at any time."""

import os
from pathlib import Path


def cache_folder() -> Path:
    if chosen := os.environ.get("BENEFITGRAPH_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "benefitgraph"
