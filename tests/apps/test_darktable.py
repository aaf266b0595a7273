"""darktable-cli develops a raw photograph on Yoke and with its own CPU code, to the same picture.

darktable falls back to that code in silence, so its log must show every module on the device.
"""

import re
import struct
from pathlib import Path

import numpy as np
from application import ApplicationTest
from photograph import BAYER, X_TRANS, develop_command, write_raw

WIDTH, HEIGHT = 402, 270
PPG, MARKESTEIJN = 0, 1025  # Methods of demosaicing
WITHOUT_KERNELS = {"highlight reconstruction"}  # For its default method.

# An edit is a module, the version of its parameters, and their values in darktable's order.
Edit = tuple[str, int, list[float]]

SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="4"
    darktable:auto_presets_applied="1" darktable:iop_order_version="2" darktable:history_end="{}">
<darktable:history><rdf:Seq>{}</rdf:Seq></darktable:history>
</rdf:Description></rdf:RDF></x:xmpmeta>"""
STEP = """<rdf:li darktable:num="{}" darktable:operation="{}" darktable:modversion="{}"
    darktable:params="{}" darktable:enabled="1" darktable:multi_priority="0"/>"""


def sidecar(edits: tuple[Edit, ...]) -> str:
    steps = ""
    for number, (module, version, values) in enumerate(edits):
        layout = "".join("f" if isinstance(value, float) else "i" for value in values)
        steps += STEP.format(number, module, version, struct.pack(layout, *values).hex())
    return SIDECAR.format(len(edits), steps)


def read_pfm(file: Path) -> np.ndarray:
    _, size, _, pixels = file.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(pixels, "<f4").reshape(height, width, 3)


def demosaic(method: int) -> Edit:
    return ("demosaic", 4, [0, 0.0, 0, method, 1, 0.2])


class Darktable(ApplicationTest):
    def check(
        self, *edits: Edit, runs: str, splits: str, pattern: list[str] = BAYER, within: float = 1e-3
    ) -> None:
        raw, xmp, result, expected = (
            self.folder / name for name in ("in.dng", "edits.xmp", "result.pfm", "expected.pfm")
        )
        write_raw(raw, WIDTH, HEIGHT, pattern)
        xmp.write_text(sidecar(edits))
        inputs = [raw, xmp] if edits else [raw]
        self.succeed(*develop_command([*inputs, expected], self.folder / "a", "--disable-opencl"))
        command = develop_command([*inputs, result], self.folder / "b")
        log = self.launch(*command, runs=runs.split(), splits=splits.split(), LC_ALL="C")

        on_cpu = set(re.findall(r"processed `(.*)' on CPU", log))
        self.assertLessEqual(on_cpu, WITHOUT_KERNELS, log)
        self.assertNotRegex(log, r"\[opencl_pixelpipe\]")
        self.assert_alike(read_pfm(result), read_pfm(expected), within)

    def assert_alike(self, result: np.ndarray, expected: np.ndarray, within: float) -> None:
        """darktable's two versions differ at borders, and in the odd pixel where rounding tips a
        choice of direction. They do so on PoCL too."""
        self.assertGreater(expected.std(), 0.05)
        errors = np.abs(result - expected)[16:-16, 16:-16]
        self.assertLess(np.quantile(errors, 0.999), within)
        self.assertLess(errors.mean(), within / 20)

    def test_the_default_development(self) -> None:
        self.check(runs="rcd_step_5_2", splits="rawprepare_1f filmicrgb_chroma colorout")

    def test_an_x_trans_sensor(self) -> None:
        self.check(
            demosaic(MARKESTEIJN), runs="markesteijn_final", splits="colorout", pattern=X_TRANS
        )

    def test_sharpening_and_local_contrast(self) -> None:
        self.check(
            demosaic(PPG),
            ("sharpen", 1, [2.0, 0.5, 0.5]),
            ("bilat", 3, [1, 0.5, 0.5, 0.25, 0.5]),
            runs="sharpen_hblur",
            splits="sharpen_mix laplacian_assemble",
        )

    def test_denoising_and_diffusion(self) -> None:
        self.check(
            demosaic(PPG),
            ("nlmeans", 2, [2.0, 50.0, 0.5, 1.0]),
            ("diffuse", 2, [1, 0.0, 4, 1.0, 0.0, *[1.0] * 4, 0.0, *[-0.25] * 4, 0]),
            runs="nlmeans_accu",
            splits="diffuse_pde",
            within=0.02,
        )

    def test_colour_and_a_bilateral_grid(self) -> None:
        balance = [*[0.0] * 12, 1.0, 0.0, 1.0, *[0.1] * 13, 0.18, 0.2, 0.18, 0.1, 1]
        self.check(
            demosaic(PPG),
            ("flip", 2, [5]),
            ("colorbalancergb", 5, balance),
            ("lowpass", 4, [0, 3.0, 1.0, 0.0, 1.0, 1, 1]),
            ("velvia", 2, [25.0, 1.0]),
            runs="flip splat",
            splits="colorbalancergb velvia",
        )
