"""Where the libraries are, and the harness of tests/programs."""

import os
import sys
import sysconfig
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "programs"))

from harness import BUILD, POCL, YOKE, ProgramTest, run  # noqa: E402

__all__ = ["BUILD", "POCL", "YOKE", "ProgramTest", "run"]

CLBLAST = BUILD / "lib/libyoke-clblast.so"
NETLIB = BUILD / "lib/libyoke-netlib.so"

# Debian keeps the reference BLAS and its test programs here, whichever BLAS is the default.
DEBIAN_BLAS = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "", "blas")
REFERENCE = Path(os.environ.get("BLAS_TEST_REFERENCE", DEBIAN_BLAS / "libblas.so.3")).resolve()

ONE_MEMBER = ("--members", os.environ.get("BLAS_TEST_MEMBER", "cpu"))
SPLIT = ("--members", os.environ.get("BLAS_TEST_MEMBERS", "cpu,cpu,cpu"), "--policy", "static")
