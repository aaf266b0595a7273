"""Each of FFmpeg's OpenCL filters against software filters that do the same."""

from typing import Any

import numpy as np
from application import CLIENTS, ApplicationTest
from harness import POCL

SHAPE = "size=200x136:rate=4:duration=1"
PATTERN = f"testsrc2={SHAPE},noise=all_seed=1:alls=12:allf=t"
BARS = f"smptehdbars={SHAPE}"
DEVICE = ("-init_hw_device", "opencl=device", "-filter_hw_device", "device")

Sources = tuple[str, ...]


def filter_graph(sources: list[str], filters: str) -> str:
    labels = [f"[in{number}]" for number in range(len(sources))]
    feeds = [f"{source}{label};" for source, label in zip(sources, labels, strict=True)]
    return "".join([*feeds, *labels, filters])


def in_software(filters: str, sources: Sources = (PATTERN,), pixels: str = "yuv420p") -> str:
    return filter_graph([f"{s},format={pixels}" for s in sources], f"{filters},format={pixels}")


def in_opencl(filters: str, sources: Sources = (PATTERN,), pixels: str = "yuv420p") -> str:
    uploads = [f"{source},format={pixels},hwupload" for source in sources]
    return filter_graph(uploads, f"{filters},hwdownload,format={pixels}")


def convolution(matrix: np.ndarray) -> str:
    """The software filter, for each plane. It takes whole numbers."""
    entries = " ".join(str(round(1000 * entry)) for entry in matrix.flat)
    return "convolution=" + ":".join(f"{plane}m={entries}:{plane}rdiv=0.001" for plane in range(3))


class FFmpeg(ApplicationTest):
    def command(self, graph: str, output: str) -> tuple[str, ...]:
        """Writes raw frames, less the borders, which the two kinds of filter treat differently."""
        cropped = ("-filter_complex", f"{graph},crop=iw-32:ih-32")
        device = DEVICE if "hwdownload" in graph else ()
        to_file = ("-f", "rawvideo", "-y", str(self.folder / output))
        return ("ffmpeg", "-v", "error", *device, *cropped, *to_file)

    def compare(
        self, graph: str, reference: str, kernel: str, within: int = 0, splits: bool = True
    ) -> None:
        """A reference that uses OpenCL runs on PoCL alone."""
        self.on_driver(POCL, *self.command(reference, "expected"))
        command = self.command(graph, "result")
        messages = self.launch(*command, runs=[kernel], splits=[kernel] if splits else [])
        self.assertNotRegex(messages, r"(?i)error|fail")
        result, expected = (np.fromfile(self.folder / f, np.uint8) for f in ("result", "expected"))
        self.assertGreater(expected.std(), 10)
        np.testing.assert_allclose(result.astype(int), expected, rtol=0, atol=within)

    def check(self, filters: str, kernel: str, within: int = 0, **frames: Any) -> None:
        """The reference is the software filter of the same name."""
        reference = in_software(filters.replace("_opencl", ""), **frames)
        self.compare(in_opencl(filters, **frames), reference, kernel, within)

    def test_avgblur(self) -> None:
        self.check("avgblur_opencl=3", "avgblur_horiz", within=1)

    def test_nv12_whose_chroma_has_two_channels(self) -> None:
        self.check("avgblur_opencl=3", "avgblur_vert", within=1, pixels="nv12")

    def test_boxblur(self) -> None:
        self.check("boxblur_opencl=2:2", "avgblur_vert", within=1)

    def test_colorkey(self) -> None:
        # The software filter divides distances by the square root of 3.
        graph = in_opencl("colorkey_opencl=red:0.3464:0.5196", pixels="rgba")
        self.compare(graph, in_software("colorkey=red:0.2:0.3", pixels="rgba"), "colorkey_blend", 1)

    def test_convolution(self) -> None:
        self.check("convolution_opencl=0m=1 -2 0 3 5 -1 0 2 0:0rdiv=0.125", "convolution_global", 1)

    def test_edge_operators(self) -> None:
        for name in ("prewitt", "roberts", "sobel"):
            with self.subTest(name):
                self.check(f"{name}_opencl", f"{name}_global", within=1)

    def test_erosion_and_dilation(self) -> None:
        self.check("erosion_opencl,dilation_opencl", "dilation_global")

    def test_overlay(self) -> None:
        self.check("overlay_opencl=60:40", "overlay_no_alpha", sources=(PATTERN, BARS))

    def test_pad(self) -> None:
        self.check("pad_opencl=300:200:40:30:black", "pad", pixels="rgba")

    def test_transpose(self) -> None:
        self.check("transpose_opencl=clock", "transpose")

    def test_xfade(self) -> None:
        self.check("xfade_opencl=fade", "fade", 1, sources=(PATTERN, BARS), pixels="yuv444p")

    def test_unsharp(self) -> None:
        # Twice the picture less a Gaussian blur. The software filter blurs differently.
        bell = np.exp(-16 * (np.arange(-2, 3) / 5) ** 2)
        matrix = np.pad([[2]], 2) - np.outer(bell, bell) / bell.sum() ** 2
        graph = in_opencl("unsharp_opencl=5:5:1:5:5:1")
        self.compare(graph, in_software(convolution(matrix)), "unsharp_local", within=1)

    def test_a_program_of_the_users(self) -> None:
        graph = in_opencl(f"program_opencl=source='{CLIENTS}/ffmpeg.cl':kernel=mirror")
        self.compare(graph, in_software("hflip"), "mirror")

    def test_a_source_of_the_users(self) -> None:
        source = f"openclsrc=source='{CLIENTS}/ffmpeg.cl':kernel=ramp:size=200x136:format=gray"
        graph = in_opencl(f"{source},trim=end_frame=4", (), "gray")
        self.compare(graph, f"nullsrc={SHAPE},format=gray,geq='mod(X+3*Y+N,256)'", "ramp")

    def test_remap(self) -> None:
        picture = f"{PATTERN},format=yuv444p"
        maps = [f"nullsrc={SHAPE},format=gray16,geq={place}" for place in ("W-X", "1+X/4+Y/2")]
        uploads = [f"{source},hwupload" for source in (picture, *maps)]
        graph = filter_graph(uploads, "remap_opencl=linear,hwdownload,format=yuv444p")
        # A linear sample at whole coordinates is the mean of the four pixels that meet there.
        means = convolution(np.pad(np.full((2, 2), 0.25), (0, 1)))
        self.compare(graph, filter_graph([f"{picture},{means}", *maps], "remap"), "remap_linear", 1)

    def test_tonemap(self) -> None:
        # One frame, since the OpenCL filter adapts later ones to those that it has seen.
        hdr = (
            "nullsrc=size=200x136,trim=end_frame=1,format=yuv420p10,geq=200+2*X:470+Y:540-X/2,"
            "setparams=range=tv:color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc"
        )
        curve, target = "hable:desat=0:peak=10", "t=bt709:m=bt709:p=bt709:r=tv"
        graph = (
            f"{hdr},format=p010,hwupload,tonemap_opencl={curve}:{target}:format=nv12,"
            "hwdownload,format=nv12"
        )
        reference = (
            f"{hdr},zscale=t=linear:npl=100,format=gbrpf32,zscale=p=bt709,tonemap={curve},"
            f"zscale={target},format=yuv420p,format=nv12"
        )
        self.compare(graph, reference, "tonemap", within=3, splits=False)

    # The software filters of these two names use other methods.

    def test_nlmeans(self) -> None:
        graph = in_opencl("nlmeans_opencl=s=8:p=5:r=5")
        self.compare(graph, graph, "weight_accum", within=1)

    def test_deshake(self) -> None:
        shaken = (
            "nullsrc=size=40x30:rate=8:duration=1,format=gray,"
            "geq='mod(X*X*37+Y*Y*Y*11+X*Y*53,251)',scale=320:240:flags=neighbor,"
            "crop=280:200:20+3*sin(2*n):20+3*sin(5*n)"
        )
        graph = in_opencl("deshake_opencl=tripod=1", (shaken,))
        self.compare(graph, graph, "harris_response", within=1)
