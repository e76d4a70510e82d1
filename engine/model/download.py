"""CLIP's weights, fetched once into the Hugging Face cache."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from engine.errors import FineMotionError

REPOSITORY, FILE = "timm/vit_base_patch32_clip_224.openai", "open_clip_model.safetensors"

Progress = Callable[[int, int], None]  # bytes so far, bytes in all


def _bar(progress: Progress | None) -> type[tqdm]:
    class Bar(tqdm):
        def __init__(self, *_: Any, **options: Any) -> None:
            self.received = options.get("initial", 0)
            super().__init__(
                desc="Downloading CLIP (once)",
                total=options.get("total"),
                initial=self.received,
                unit="B",
                unit_scale=True,
                disable=progress is not None,
            )

        def update(self, n: float | None = 1) -> None:
            self.received += n or 0
            super().update(n or 0)
            if progress:
                progress(int(self.received), int(self.total or 0))

    return Bar


def clip_weights(progress: Progress | None = None) -> Path:
    """The file's path. A download shows a bar on the terminal, or else calls `progress`."""
    if isinstance(cached := try_to_load_from_cache(REPOSITORY, FILE), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(REPOSITORY, FILE, tqdm_class=_bar(progress)))
    except Exception as error:  # the hub lets through whatever its HTTP library raises
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise FineMotionError(
            f"could not download the CLIP text model ({cause}). It is needed once: check that "
            "huggingface.co can be reached (set HTTPS_PROXY behind a proxy) and that 605 MB are "
            "free, then try again"
        ) from error
