"""Makes up a raw photograph, and says how darktable-cli develops one."""

import struct
from pathlib import Path

import numpy as np

BAYER = ["RG", "GB"]
X_TRANS = ["GGRGGB", "GGBGGR", "BRGRBG", "GGBGGR", "GGRGGB", "RBGBRG"]

BYTE, ASCII, SHORT, LONG, RATIONAL, SIGNED_RATIONAL = 1, 2, 3, 4, 5, 10
TIFF_CODES = {BYTE: "B", ASCII: "B", SHORT: "H", LONG: "I", RATIONAL: "I", SIGNED_RATIONAL: "i"}
TIFF_HEADER_BYTES = 8
XYZ_TO_SRGB = [3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.2040, 1.0570]
WHITE = 16383


def scene(width: int, height: int) -> np.ndarray:
    """Linear RGB from 0 to 1: discs on a gradient, with a little noise."""
    random = np.random.default_rng(1)
    y, x = np.mgrid[:height, :width] / width
    pixels = 0.05 + 0.3 * np.dstack([x, y, 1 - x])
    for centre_x, centre_y, radius in random.random((30, 3)) * (1, height / width, 0.1):
        pixels[np.hypot(x - centre_x, y - centre_y) < radius] = random.uniform(0.05, 0.6, 3)
    return np.asarray(pixels + random.normal(0, 0.004, pixels.shape))


def tiff(data: bytes, tags: dict[int, tuple[int, list[int]]]) -> bytes:
    """The header, `data`, one directory, and the values that do not fit in it."""
    directory_at = TIFF_HEADER_BYTES + len(data)
    values_at = directory_at + 2 + 12 * len(tags) + 4
    directory, long_values = struct.pack("<H", len(tags)), b""
    for tag, (kind, numbers) in sorted(tags.items()):
        value = struct.pack(f"<{len(numbers)}{TIFF_CODES[kind]}", *numbers)
        count = len(numbers) // (2 if kind in (RATIONAL, SIGNED_RATIONAL) else 1)
        if len(value) > 4:
            value, long_values = (
                struct.pack("<I", values_at + len(long_values)),
                long_values + value,
            )
        directory += struct.pack("<HHI4s", tag, kind, count, value)
    return struct.pack("<2sHI", b"II", 42, directory_at) + data + directory + bytes(4) + long_values


def write_raw(file: Path, width: int, height: int, pattern: list[str]) -> None:
    """A DNG of the scene, as a sensor with that pattern of colour filters would record it."""
    filters = np.array([["RGB".index(colour) for colour in row] for row in pattern])
    y, x = np.mgrid[:height, :width]
    mosaic = scene(width, height)[y, x, filters[y % len(pattern), x % len(pattern)]]
    data = (mosaic * WHITE).astype("<u2").tobytes()
    matrix = [part for entry in XYZ_TO_SRGB for part in (round(entry * 10000), 10000)]
    tags = {
        254: (LONG, [0]),  # This is the main image.
        256: (LONG, [width]),
        257: (LONG, [height]),
        258: (SHORT, [16]),  # Bits a sample
        259: (SHORT, [1]),  # No compression
        262: (SHORT, [32803]),  # A colour filter array
        271: (ASCII, list(b"Invented\0\0")),  # Make
        272: (ASCII, list(b"Camera\0\0")),  # Model
        273: (LONG, [TIFF_HEADER_BYTES]),  # Where the one strip starts
        277: (SHORT, [1]),  # Samples a pixel
        278: (LONG, [height]),  # Rows in the strip
        279: (LONG, [len(data)]),
        33421: (SHORT, list(filters.shape)),
        33422: (BYTE, filters.ravel().tolist()),
        50706: (BYTE, [1, 4, 0, 0]),  # DNG version
        50717: (LONG, [WHITE]),
        50721: (SIGNED_RATIONAL, matrix),
        50728: (RATIONAL, [9, 10, 1, 1, 8, 10]),  # What the sensor sees as neutral
        50778: (SHORT, [21]),  # The matrix is for D65.
    }
    file.write_bytes(tiff(data, tags))


def develop_command(files: list[Path], config: Path, *core_options: str) -> list[str]:
    """`files` are the raw file, its edits if any, and the output. The log names each module run."""
    return [
        "darktable-cli",
        *map(str, files),
        *("--core", "--configdir", str(config), "-d", "opencl", "-d", "perf"),
        # Otherwise darktable's first start may find the device slow, and turn OpenCL off.
        *("--conf", "opencl_checksum=OFF", "--conf", "opencl=TRUE"),
        *core_options,
    ]
