"""CLIP's weights, fetched once into the Hugging Face cache."""

import logging
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
lazy import platformdirs
lazy from filelock import FileLock
lazy from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
lazy from tqdm import tqdm

from engine.errors import FineMotionError

REPOSITORY, FILE = "timm/vit_base_patch32_clip_224.openai", "open_clip_model.safetensors"
MEGABYTES = 605
_FOLDER = "models--" + REPOSITORY.replace("/", "--")
_CACHE_VARIABLES = ("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HOME")

Progress = Callable[[int, int], None]  # bytes so far, bytes in all


def cache_folder() -> Path:
    """Where a download goes. Left to itself, the hub would use ~/.cache on every system."""
    if any(map(os.environ.get, _CACHE_VARIABLES)):
        return Path(constants.HF_HUB_CACHE)
    return platformdirs.user_cache_path("huggingface", False) / "hub"


def _is_whole(path: Path) -> bool:
    """The header says how long the file must be."""
    try:
        with safe_open(path, "np"):
            return True
    except SafetensorError, OSError:
        return False


def _copy_in(cache: Path | None) -> Path | None:
    found = try_to_load_from_cache(REPOSITORY, FILE, cache)
    return Path(found) if isinstance(found, str) else None


def cached_clip() -> Path | None:
    """A whole copy of ours, or one that another program fetched. It makes no request."""
    copies = map(_copy_in, (cache_folder(), None))
    return next((path for path in copies if path and _is_whole(path)), None)


def _bar(progress: Progress | None) -> type[Any]:

    class Bar(tqdm):
        def __init__(self, *_: Any, **options: Any) -> None:
            self.received = options.get("initial", 0)
            super().__init__(
                desc="Downloading CLIP (once)",
                total=options.get("total"),
                initial=self.received,
                unit="B",
                unit_scale=True,
                leave=False,
                disable=True if progress else None,
            )

        def update(self, n: float | None = 1) -> None:
            self.received += n or 0
            super().update(n or 0)
            if progress:
                progress(int(self.received), int(self.total or 0))

        def update_transfer(self, *_: Any, **__: Any) -> None:
            """Without these two, the hub makes a second bar that counts the same bytes again."""

        set_transfer_postfix_str = update_transfer

    return Bar


@contextmanager
def _quiet() -> Iterator[None]:
    """The hub logs every retry, and on Windows warns at length about symbolic links."""
    logger = logging.getLogger("huggingface_hub")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)


def _remove_leftovers(cache: Path) -> None:
    """The hub never reuses or removes what a killed download wrote. A live one holds its lock."""
    for partial in (cache / _FOLDER / "blobs").glob("*.*.incomplete"):
        lock = cache / ".locks" / _FOLDER / f"{partial.name.partition('.')[0]}.lock"
        with suppress(OSError), FileLock(lock, timeout=0):
            partial.unlink()


def _download(cache: Path, progress: Progress | None) -> Path:
    _remove_leftovers(cache)
    damaged = bool((copy := _copy_in(cache)) and not _is_whole(copy))
    with _quiet():
        path = hf_hub_download(
            REPOSITORY, FILE, cache_dir=cache, force_download=damaged, tqdm_class=_bar(progress)
        )
    return Path(path)


def _cause(error: Exception) -> str:
    if constants.HF_HUB_OFFLINE:
        return "HF_HUB_OFFLINE is set"
    if response := getattr(error, "response", None):
        return f"HTTP {response.status_code}"
    if isinstance(error.__cause__, Exception):
        return _cause(error.__cause__)
    if reason := getattr(error, "strerror", None):
        return reason
    return f"the connection failed: {type(error).__name__}"


def clip_weights(progress: Progress | None = None) -> Path:
    """The file's path. A download shows a bar on the terminal, or else calls `progress`."""
    if cached := cached_clip():
        return cached
    cache = cache_folder()

    def failure(cause: str) -> FineMotionError:
        return FineMotionError(
            f"could not download the CLIP text model ({cause}). It is needed once: check that "
            "huggingface.co can be reached (set HTTPS_PROXY behind a proxy) and that "
            f"{MEGABYTES} MB can be written to {cache}, then try again"
        )

    try:
        path = _download(cache, progress)
    except Exception as error:  # the hub lets through whatever its HTTP library raises
        raise failure(_cause(error)) from error
    if not _is_whole(path):
        raise failure("what arrived is not the model")
    return path
