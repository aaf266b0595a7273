"""What the applications' tests share: running one on Yoke, and proof that its kernels ran there."""

import sys
from collections.abc import Iterable
from pathlib import Path

from harness import BUILD, ProgramTest

CLIENTS = Path(__file__).resolve().parent / "clients"
SPLIT = ("--members", "cpu,pocl,pocl", "--policy", "static")
MEMBER_SETS = {"engine": ("--members", "cpu"), "split": SPLIT, "verify": (*SPLIT, "--verify")}


class ApplicationTest(ProgramTest):
    """run.py runs each test once for each member set, and adds up the kernels' statistics."""

    member_set = "engine"
    kernels: tuple[dict, ...] = ()

    def launch(
        self,
        *command: str | Path,
        runs: Iterable[str] = (),
        splits: Iterable[str] = (),
        options: Iterable[str] = (),
        **variables: str | Path,
    ) -> str:
        """Returns the output of a command, which must succeed and launch kernels on Yoke.

        The kernels in `runs` and `splits` must be among them, and where there are several members,
        those in `splits` must have been split.
        """
        result, _, kernels = self.on_yoke(
            (*MEMBER_SETS[self.member_set], *options),
            *command,
            # Otherwise PoCL compiles each kernel again for every local size and offset.
            POCL_WORK_GROUP_SPECIALIZATION="0",
            **variables,
        )
        self.kernels += tuple(kernels.values())

        output = result.stdout + result.stderr
        missing = {*runs, *splits} - kernels.keys()
        self.assertFalse(missing, f"only these were launched: {sorted(kernels)}\n{output}")
        wrong = [kernel for kernel in kernels.values() if "wrong" in kernel.get("verified", {})]
        self.assertEqual(wrong, [])
        if self.member_set != "engine":
            whole = [kernels[name] for name in splits if kernels[name]["split_launches"] == 0]
            self.assertEqual(whole, [])
        return output

    def python_client(self, name: str, *tests: str) -> tuple[str | Path, ...]:
        """The command that runs some of the tests in a file of clients/."""
        return (sys.executable, "-B", CLIENTS / f"{name}.py", *tests)

    def cpp_client(self, name: str) -> Path:
        """Builds a file of clients/. CMake does not, since the build must not need the library."""
        source, program = CLIENTS / f"{name}.cpp", BUILD / "tests" / name
        if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
            flags = ("-std=c++17", "-Wall", "-Wextra", "-Werror", "-DCL_TARGET_OPENCL_VERSION=300")
            libraries = ("-lgmock", "-lgtest", "-lgtest_main", "-lOpenCL")
            program.parent.mkdir(exist_ok=True)
            self.succeed("c++", *flags, source, "-o", program, *libraries)
        return program
