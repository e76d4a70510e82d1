"""CLIP's tokeniser. Only its list of merges comes from open_clip, which takes seconds to import."""

import gzip
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

lazy from ftfy import fix_text
lazy from tokenizers import Regex, Tokenizer, models, pre_tokenizers

START, END = 49406, 49407
_WORD_END = "</w>"
_PIECES = r"'(?:s|t|re|ve|m|ll|d)|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+"


@cache
def _tokeniser() -> Any:
    path = distribution("open_clip_torch").locate_file("open_clip/bpe_simple_vocab_16e6.txt.gz")
    single = [chr(n) for n in range(33, 324) if chr(n).isprintable()]  # one for each byte
    tokens = single + [each + _WORD_END for each in single]
    lines = gzip.decompress(Path(str(path)).read_bytes()).decode().split("\n", START)
    merges = [line.partition(" ")[::2] for line in lines[1 : 1 + START - len(tokens)]]
    ids = {token: n for n, token in enumerate(tokens + [a + b for a, b in merges])}
    tokeniser = Tokenizer(models.BPE(ids, merges, end_of_word_suffix=_WORD_END, byte_level=True))
    tokeniser.pre_tokenizer = pre_tokenizers.Split(Regex(_PIECES), "removed", invert=True)
    return tokeniser.compile()


def token_ids(text: str) -> list[int]:
    """Without the start and end tokens."""
    return _tokeniser().encode(fix_text(text, unescape_html=True).lower()).ids
