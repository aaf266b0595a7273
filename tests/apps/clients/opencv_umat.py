"""Calls OpenCV with UMats, which go to OpenCL, and with arrays, which do not, and compares."""

import unittest
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.testing import assert_allclose

random = np.random.default_rng(1)


def picture() -> np.ndarray:
    """Discs on a noisy ground. The size is no multiple of a work-group's."""
    pixels = random.integers(100, 140, (243, 325, 3), dtype=np.uint8)
    for x, y, radius, *colour in random.integers(
        0, (325, 243, 40, 256, 256, 256), (40, 6)
    ).tolist():
        cv2.circle(pixels, (x, y), radius, colour, cv2.FILLED)
    return pixels


COLOUR, OTHER = picture(), picture()
GREY = cv2.cvtColor(COLOUR, cv2.COLOR_BGR2GRAY)
REAL = GREY.astype(np.float32) / 255


def both_ways(operation: Callable[..., Any], *inputs: np.ndarray) -> tuple[Any, Any]:
    """The results with OpenCL and without."""
    cv2.ocl.setUseOpenCL(True)
    result = operation(*map(cv2.UMat, inputs))
    result = result.get() if isinstance(result, cv2.UMat) else result
    cv2.ocl.setUseOpenCL(False)
    return result, operation(*inputs)


def check(operation: Callable[..., Any], *inputs: np.ndarray, within: float = 0) -> None:
    result, expected = both_ways(operation, *inputs)
    assert_allclose(np.float64(result), np.float64(expected), rtol=0, atol=within)


class Arithmetic(unittest.TestCase):
    def test_weighted_sum(self) -> None:
        check(lambda a, b: cv2.addWeighted(a, 0.7, b, 0.6, -20), COLOUR, OTHER, within=1)

    def test_logarithm(self) -> None:
        check(cv2.log, REAL + 1, within=1e-6)

    def test_sum(self) -> None:
        check(cv2.sumElems, COLOUR)

    def test_extremes(self) -> None:
        check(lambda a: np.hstack(cv2.minMaxLoc(a)), np.float32(random.normal(size=GREY.shape)))

    def test_matrix_product(self) -> None:
        operands = (REAL, REAL.T.copy(), REAL[:, :243].copy())
        check(lambda a, b, c: cv2.gemm(a, b, 1, c, 2), *operands, within=1e-3)

    def test_fourier_transform(self) -> None:
        check(lambda a: cv2.dft(a, flags=cv2.DFT_COMPLEX_OUTPUT), REAL[:240, :320], within=0.01)


class Filters(unittest.TestCase):
    def test_gaussian(self) -> None:
        check(lambda a: cv2.GaussianBlur(a, (7, 7), 1.5), COLOUR, within=1)

    def test_box(self) -> None:
        check(lambda a: cv2.blur(a, (5, 5)), REAL, within=1e-6)

    def test_median(self) -> None:
        check(lambda a: cv2.medianBlur(a, 5), GREY)

    def test_bilateral(self) -> None:
        check(lambda a: cv2.bilateralFilter(a, 7, 30, 3), GREY, within=1)

    def test_erosion(self) -> None:
        check(lambda a: cv2.erode(a, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))), COLOUR)

    def test_pyramid(self) -> None:
        check(cv2.pyrDown, COLOUR, within=1)


class GeometryAndColour(unittest.TestCase):
    def test_hue_saturation_and_value(self) -> None:
        check(lambda a: cv2.cvtColor(a, cv2.COLOR_BGR2HSV), COLOUR, within=1)

    def test_transpose(self) -> None:
        check(cv2.transpose, COLOUR)

    def test_resize(self) -> None:
        check(lambda a: cv2.resize(a, (512, 300)), COLOUR, within=1)

    def test_affine_warp(self) -> None:
        shear = np.array([[1, 0.25, -20], [0, 1, 7.5]])
        check(lambda a: cv2.warpAffine(a, shear, (300, 200)), REAL, within=1e-5)


class Analysis(unittest.TestCase):
    def test_histogram_equalisation(self) -> None:
        check(cv2.equalizeHist, GREY, within=1)

    def test_integral_image(self) -> None:
        check(cv2.integral, GREY)

    def test_edges(self) -> None:
        # OpenCV's two versions differ in one pixel here, on other drivers too.
        result, expected = both_ways(lambda a: cv2.Canny(a, 60, 160), GREY)
        self.assertGreater(np.count_nonzero(expected), 2000)
        self.assertLessEqual(np.count_nonzero(result != expected), 1)

    def test_corners(self) -> None:
        check(lambda a: cv2.cornerHarris(a, 3, 3, 0.04), REAL, within=1e-6)

    def test_optical_flow_through_images(self) -> None:
        points = cv2.goodFeaturesToTrack(GREY, 20, 0.1, 10).reshape(1, -1, 2)
        moved = np.roll(GREY, (2, 3), axis=(0, 1))
        check(lambda *a: cv2.calcOpticalFlowPyrLK(*a, None)[0], GREY, moved, points, within=0.1)


if __name__ == "__main__":
    unittest.main()
