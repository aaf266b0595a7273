"""Which calls libyoke-netlib.so sends to the device, and how it lives in other programs."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from places import DEBIAN_BLAS, HERE, NETLIB, ONE_MEMBER, REFERENCE, SPLIT, YOKE, ProgramTest, run

ALWAYS = {"YOKE_BLAS_OFFLOAD": "always"}
NUMPY = """
import numpy as np
rng = np.random.default_rng(3)
for dtype in "fdFD":
    a, b = (rng.integers(-4, 5, shape).astype(dtype) for shape in ({0}, {1}))
    with np.errstate(all="raise"):
        assert np.array_equal(np.dot(a, b), np.dot(a.real.astype(int), b.real.astype(int)))
"""


def exported(library):
    lines = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True).splitlines()
    return {line.split()[2] for line in lines if line.split()[1] in "TW"}


class Netlib(ProgramTest):
    @classmethod
    def setUpClass(cls):
        cls.programs = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.programs)
        blas = (REFERENCE, f"-Wl,-rpath,{DEBIAN_BLAS}")
        for name, source, *flags in (
            ("plain", "host_calls.c", *blas),
            ("handlers", "host_calls.c", "-DHANDLERS", *blas),
            ("linked", "host_calls.c", NETLIB, f"-Wl,-rpath,{NETLIB.parent}"),
            (
                "driver.so",
                "meddling_driver.c",
                "-shared",
                "-fPIC",
                "-DCL_TARGET_OPENCL_VERSION=120",
            ),
        ):
            command = ["cc", "-O1", "-pthread", HERE / "programs" / source, *flags]
            subprocess.run([*command, "-o", cls.programs / name], check=True)

    def launches(self, *command, members=ONE_MEMBER, says="", **variables):
        """Counts a program's launches under the preload, and keeps what it printed."""
        stats = self.folder / "stats.json"
        stats.unlink(missing_ok=True)
        variables.setdefault("LD_PRELOAD", NETLIB)
        result = self.succeed(YOKE, "run", *members, "--stats", stats, "--", *command, **variables)
        self.output = result.stdout
        self.assertEqual(len(result.stderr.splitlines()), 1 if says else 0, result.stderr)
        self.assertIn(says, result.stderr)
        kernels = json.loads(stats.read_text())["kernels"] if stats.exists() else []
        return sum(kernel["launches"] for kernel in kernels)

    def plain(self, what, **more):
        return self.launches(self.programs / "plain", what, **more)

    def test_it_has_the_reference_symbols_and_no_others(self):
        # Those that end in sub_ are the reference CBLAS's private glue.
        wanted = {name for name in exported(REFERENCE) if not name.endswith("sub_")}
        self.assertEqual(exported(NETLIB), wanted)

    def test_only_large_products_go_to_the_device(self):
        self.assertGreater(self.plain("large"), 0)
        self.assertEqual(self.plain("cheap"), 0)
        self.assertEqual(self.launches(self.programs / "handlers", "cheap"), 0)

    def test_setting(self):
        self.assertGreater(self.plain("small", **ALWAYS), 0)
        self.assertEqual(self.plain("large", YOKE_BLAS_OFFLOAD="never"), 0)
        says = "YOKE_BLAS_OFFLOAD: 'yes' is not auto, always or never"
        self.assertEqual(self.plain("small", YOKE_BLAS_OFFLOAD="yes", says=says), 0)

    def test_numpy_dot(self):
        def dot(a, b, **variables):
            return self.launches(sys.executable, "-c", NUMPY.format(a, b), **variables)

        for shapes in (((50,), (50,)), ((30, 50), (50,)), ((30, 50), (50, 20))):
            self.assertGreaterEqual(dot(*shapes, **ALWAYS), 4)
            self.assertEqual(dot(*shapes), 0)
        self.assertGreaterEqual(dot((520, 512), (512, 530)), 4)

    def test_host_arrays(self):
        command = (sys.executable, "-B", HERE / "check_host_arrays.py")
        result, _, kernels = self.on_yoke(SPLIT, *command, **ALWAYS)
        self.assertNotIn("yoke:", result.stderr)
        self.assertGreater(sum(kernel["split_launches"] for kernel in kernels.values()), 30)

    def test_child_of_a_fork_uses_its_own_blas(self):
        self.assertEqual(self.plain("fork", **ALWAYS), 2 * self.plain("small", **ALWAYS))

    def test_threads(self):
        self.assertGreater(self.plain("threads", **ALWAYS), 0)

    def test_call_after_the_drivers_have_gone(self):
        command = (YOKE, "run", *ONE_MEMBER, "--", self.programs / "plain", "exit")
        self.succeed(*command, LD_PRELOAD=NETLIB, **ALWAYS)

    def test_zero_increment_goes_to_the_own_blas(self):
        self.assertEqual(self.plain("zero", **ALWAYS), 0)
        self.assertEqual(self.output, "22\n")

    def test_driver_may_call_the_blas(self):
        preload = f"{NETLIB} {self.programs}/driver.so"
        launches = self.plain("small", LD_PRELOAD=preload, HABIT="call", **ALWAYS)
        self.assertEqual(self.output, "caller 14\nworker 14\n")
        self.assertEqual(launches, self.plain("small", **ALWAYS))

    def test_failed_call_is_left_whole_to_the_own_blas(self):
        # The reference's cblas_dgemm calls dgemm_, which would launch again if it were let.
        preload = f"{NETLIB} {self.programs}/driver.so"
        says = "cblas_dgemm: clWaitForEvents failed with -5"
        launches = self.plain("small", LD_PRELOAD=preload, HABIT="fail", says=says, **ALWAYS)
        self.assertEqual(launches, self.plain("small", **ALWAYS))

    def test_without_a_device_it_says_so_once(self):
        command = ("env", "-u", "OCL_ICD_FILENAMES", self.programs / "plain", "threads")
        result = self.succeed(*command, LD_PRELOAD=NETLIB, OCL_ICD_VENDORS=self.folder, **ALWAYS)
        self.assertEqual(result.stderr.count("there is no OpenCL device"), 1, result.stderr)

    def test_program_handlers_get_the_reference_positions(self):
        expected = (
            "xerbla 'DGEMM ' 10\ncblas_xerbla 'cblas_dgemm' 9\ncblas_xerbla 'cblas_dger' 8\n5\n"
        )
        for variables in ({}, ALWAYS):
            self.assertEqual(self.launches(self.programs / "handlers", "invalid", **variables), 0)
            self.assertEqual(self.output, expected)

    def test_without_handlers_errors_end_as_they_did(self):
        before = run(self.programs / "plain", "invalid")
        after = run(self.programs / "plain", "invalid", LD_PRELOAD=NETLIB, **ALWAYS)
        self.assertIn("DGEMM", before.stdout + before.stderr)
        self.assertEqual(
            (after.returncode, after.stdout, after.stderr),
            (before.returncode, before.stdout, before.stderr),
        )

    def test_a_library_keeps_its_handler(self):
        script = """
import numpy as np, numpy.linalg.lapack_lite as lapack
a = np.ones((1, 1))
try:
    lapack.dorgqr(1, 1, 1, a, 0, a, a, 0, 0)
except ValueError as error:
    print(error)
"""
        self.launches(sys.executable, "-c", script)
        self.assertIn("DORGQR parameter number 5", self.output)

    def test_lapack_runs_on_it(self):
        script = """
import numpy as np
a = np.random.default_rng(5).normal(size=(150, 150))
assert np.allclose(np.einsum("ij,jk", a, np.linalg.inv(a)), np.eye(150))
assert np.allclose(np.einsum("ij,jk", *np.linalg.qr(a)), a)
"""
        self.assertGreater(self.launches(sys.executable, "-c", script, **ALWAYS), 100)

    def test_linking_with_it_alone_finds_libblas(self):
        linked = self.programs / "linked"
        self.assertGreater(self.launches(linked, "large", LD_PRELOAD=""), 0)
        self.assertEqual(self.launches(linked, "zero", LD_PRELOAD=""), 0)
        self.assertEqual(self.output, "22\n")

    def test_with_no_other_blas_at_all(self):
        self.succeed("cc", "-shared", "-xc", "/dev/null", "-o", self.folder / "libblas.so.3")
        linked, alone = self.programs / "linked", {"LD_PRELOAD": "", "LD_LIBRARY_PATH": self.folder}
        self.assertGreater(self.launches(linked, "small", **alone), 0)
        self.assertGreaterEqual(self.launches(linked, "threads", **alone), 600)
        errors = self.succeed(linked, "invalid", **alone).stderr
        self.assertIn("DGEMM: argument 10 is invalid", errors)
        self.assertIn("cblas_dger: argument 8 is invalid", errors)
        result = run(linked, "zero", cwd=self.folder, **alone)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("cblas_daxpy: the device cannot take this call", result.stderr)

    def test_a_process_that_never_calls_it_loads_nothing_else(self):
        def libraries(**variables):
            words = self.succeed("cat", "/proc/self/maps", **variables).stdout.split()
            return {os.path.basename(word) for word in words if ".so" in word}

        added = libraries(LD_PRELOAD=NETLIB, YOKE_BLAS_OFFLOAD="bad") - libraries()
        self.assertEqual(added, {NETLIB.resolve().name})
