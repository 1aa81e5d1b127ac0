"""Where bondner keeps what it fetches and builds for itself."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("BONDNER_CACHE_DIR") or user_cache_path("bondner"))
