"""CLIP's weights, fetched once into the Hugging Face cache."""

from pathlib import Path
from collections.abc import Callable

from huggingface_hub import hf_hub_download, try_to_load_from_cache

Progress = Callable[[int, int], None]  # bytes so far, bytes in all


def clip_weights(progress):
    return try_to_load_from_cache(
        "timm/vit_base_patch32_clip_224.openai", "open_clip_model.safetensors"
    )
