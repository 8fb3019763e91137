"""Where work that can be done again is kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path

CACHE_VARIABLE = "CHEMEXTRACT_CACHE"


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("chemextract"))
