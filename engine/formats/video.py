"""GIF and MP4 files of a take."""

import io
import subprocess
from contextlib import suppress
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import numpy as np
from PIL import Image
lazy import imageio_ffmpeg

from engine.errors import FineMotionError
from engine.formats import film
from engine.formats.scene import Scene

_GIF_SIZE, _MP4_SIZE = (480, 360), (720, 540)
_MOST_GIF_FRAMES = 1801
_MOST_GIF_FPS = 50  # browsers slow down any GIF that is faster
_PALETTE_FRAMES = 30


def _palette(pictures: list[film.Picture]) -> Image.Image:
    """The floor's colours, then those that best serve the figure. One is left for transparency."""
    shown = [np.asarray(each.whole())[np.asarray(each.figure)[..., 3] > 0] for each in pictures]
    pixels = Image.fromarray(np.vstack([film.FLOOR_COLOURS, *shown])[None, ::3])
    palette = pixels.quantize(255 - len(film.FLOOR_COLOURS))
    palette.putpalette(film.FLOOR_COLOURS.tobytes() + bytes(palette.getpalette() or ()))
    return palette


def _indexed(picture: film.Picture, palette: Image.Image) -> Image.Image:
    """The floor keeps its own colours, because matching is too coarse for its gradients."""
    image = picture.whole().quantize(palette=palette, dither=Image.Dither.NONE)
    bare = Image.fromarray(np.asarray(picture.figure)[..., 3] == 0)
    image.paste(Image.frombytes("P", image.size, picture.floor.tobytes()), mask=bare)
    return image


def write_gif(scene: Scene) -> bytes:
    clip = scene.takes[0].clip
    if clip.fps > _MOST_GIF_FPS:
        raise FineMotionError(f"a GIF plays at most {_MOST_GIF_FPS} fps; choose a lower frame rate")
    if len(clip) > _MOST_GIF_FRAMES:
        raise FineMotionError(
            f"a GIF is limited to {_MOST_GIF_FRAMES} frames, not {len(clip)}; write an MP4"
        )
    pictures = film.pictures(scene, _GIF_SIZE)
    opening = list(islice(pictures, _PALETTE_FRAMES))
    palette = _palette(opening)  # one for all the frames, or their colours flicker
    first, *others = (_indexed(picture, palette) for picture in chain(opening, pictures))
    # Delays are whole hundredths of a second, so they vary to keep the time.
    delays = 10 * np.diff(np.round(np.arange(len(clip) + 1) * 100 / clip.fps))
    content = io.BytesIO()
    duration = delays.tolist() if others else delays[0]
    first.save(content, "GIF", save_all=True, append_images=others, duration=duration, loop=0)
    return content.getvalue()


def _encode(ffmpeg: str, scene: Scene, path: Path) -> None:
    """imageio-ffmpeg's own writer ignores a failure at the end, and leaves a cut-off file."""
    (width, height), fps = _MP4_SIZE, scene.takes[0].clip.fps
    source = f"-v error -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps:.6f} -i -"
    target = "-vcodec libx264 -pix_fmt yuv420p -crf 18 -preset veryfast -movflags +faststart"
    command, log = [ffmpeg, *source.split(), *target.split(), str(path)], path.with_suffix(".log")
    with log.open("wb") as errors:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=errors)
    assert process.stdin
    with suppress(BrokenPipeError), process:
        for picture in film.pictures(scene, _MP4_SIZE):
            process.stdin.write(picture.whole().tobytes())
    if process.wait():
        cause = log.read_text(errors="replace").strip().partition("\n")[0]
        raise RuntimeError(cause or f"it stopped early; is there room in {gettempdir()}?")


def write_mp4(scene: Scene) -> bytes:
    """H.264."""
    if not find_spec("imageio_ffmpeg"):
        raise FineMotionError("MP4 needs the video extra: pip install imageio-ffmpeg")

    try:
        with TemporaryDirectory() as folder:
            path = Path(folder) / "take.mp4"
            _encode(imageio_ffmpeg.get_ffmpeg_exe(), scene, path)
            return path.read_bytes()
    except (OSError, RuntimeError) as error:
        raise FineMotionError(f"ffmpeg could not make the video: {error}") from error
