"""Static sentence models on the Hugging Face Hub."""

import glob
import re
from pathlib import Path

from fastvec._base.extras import require
from fastvec.errors import SettingError
from fastvec.formats.static_models import DESCRIPTIONS, needed_files
from fastvec.formats.streams import HUB, file_error

_NAME = re.compile(rf"{HUB}([\w.-]+/[\w.-]+)/?(?:@(\S+))?")


def is_hub_name(name: str) -> bool:
    """A bare owner/name could be a mistyped path, which must not start a download."""
    return name.startswith(HUB)


def fetch_static_model(name: str) -> Path:
    """Its folder in the Hub's own cache, with only the files that fastvec reads."""
    if not (parts := _NAME.fullmatch(name)):
        raise SettingError(f"expected {HUB}owner/name or {HUB}owner/name@revision, not {name}")
    download, (repository, revision) = require("huggingface_hub").snapshot_download, parts.groups()

    def fetched(files: list[str], revision: str | None) -> Path:
        patterns = list(map(glob.escape, files))
        try:
            return Path(download(repository, revision=revision, allow_patterns=patterns))
        except Exception as error:  # each version's transport has exceptions of its own
            raise file_error("download", name, error) from error

    folder = fetched(list(DESCRIPTIONS), revision)
    return fetched(needed_files(folder, name), folder.name)  # which is the commit
