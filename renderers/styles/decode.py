"""Image files of any common kind as upright 8-bit RGB."""

import io
import warnings
from functools import cache

import numpy as np
from PIL import ExifTags, Image, ImageOps

from synthgen.renderers.arrays import Rgb
from synthgen.renderers.styles.pictures import Unusable

MAX_PIXELS = 160_000_000  # A 108-megapixel phone photo and an A3 scan at 600 dpi both fit.
FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")
CORRUPT = "corrupt image"
TOO_LARGE = f"image over {MAX_PIXELS // 1_000_000} megapixels"

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # MAX_PIXELS takes its place.


def decode(data: bytes, annotated_height: int | None = None) -> tuple[Rgb, int]:
    """The first frame, and how many further pages the file holds.

    EXIF rotation is applied, unless an annotation's page height shows that its boxes were drawn without it.
    """
    formats = FORMATS + heif_formats() if data[4:8] == b"ftyp" else FORMATS
    try:
        with Image.open(io.BytesIO(data), formats=formats) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Unusable(TOO_LARGE)
            further_pages = getattr(image, "n_frames", 1) - 1 if image.format == "TIFF" else 0
            image.load()
            sideways = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
            if not (sideways and annotated_height == image.height != image.width):
                ImageOps.exif_transpose(image, in_place=True)
            return as_rgb(image), further_pages
    except Image.DecompressionBombError:
        raise Unusable(TOO_LARGE) from None
    except (Unusable, MemoryError):
        raise
    except Exception:  # Pillow's decoders report damage with a dozen different types.
        raise Unusable(CORRUPT) from None


@cache
def heif_formats() -> tuple[str, ...]:
    """AVIF and HEIC share a container. Their decoders would each start a thread on every core."""
    import pi_heif
    from PIL import AvifImagePlugin

    AvifImagePlugin.DEFAULT_MAX_THREADS = 1
    pi_heif.register_heif_opener(decode_threads=1, thumbnails=False, depth_images=False, aux_images=False)
    return "AVIF", "HEIF"


def as_rgb(image: Image.Image) -> Rgb:
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion clips these to white.
        values = np.asarray(image, np.float32)
        white = next((full for full in (1, 255, 4095, 65535) if values.max() <= full), values.max())
        image = Image.fromarray(np.rint(values.clip(0) * (255 / white)).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
