"""Other projects, built against a copy of the packages that has been moved, or against CLBlast."""

import re
import shutil

from places import BUILD, CLBLAST, HERE, ONE_MEMBER, ProgramTest

OUTSIDE = HERE / "outside"
OUTPUTS = {
    "algebra.cpp": "14\n",
    "blas.cpp": "3 6 x\n",
    "clblast.c": "10 22 22 50, -5 10, -7 16, 4600\n",
    "netlib.c": "10\n",
    "sparse.c": "143\n",
}
FLAGS = ("-Wall", "-Wextra", "-Werror", "-DCL_TARGET_OPENCL_VERSION=120")


class Packages(ProgramTest):
    def moved_prefix(self):
        prefix = self.folder / "prefix"
        for folder in ("include", "lib/cmake", "lib/pkgconfig", "lib/yoke/clblast"):
            shutil.copytree(BUILD / folder, prefix / folder, symlinks=True)
        for name in ("algebra", "blas", "clblast", "netlib", "sparse"):
            for library in BUILD.glob(f"lib/libyoke-{name}*"):
                shutil.copy(library, prefix / "lib", follow_symlinks=False)
        for file in [*prefix.glob("lib/cmake/*/*"), *prefix.glob("lib/pkgconfig/*")]:
            self.assertNotIn(str(BUILD), file.read_text())
        return prefix

    def assert_runs_on_yoke(self, program, source, **variables):
        result, _, kernels = self.on_yoke(
            ONE_MEMBER, program, YOKE_BLAS_OFFLOAD="always", **variables
        )
        self.assertEqual((result.stdout, result.stderr), (OUTPUTS[source], ""))
        self.assertTrue(kernels)

    def test_cmake(self):
        build = self.folder / "build"
        prefix = f"-DCMAKE_PREFIX_PATH={self.moved_prefix()}"
        self.succeed("cmake", "-GNinja", "-S", OUTSIDE, "-B", build, prefix)
        self.succeed("cmake", "--build", build)
        for source in OUTPUTS:
            self.assert_runs_on_yoke(build / source.split(".")[0], source)

    def test_pkg_config(self):
        folder, program = self.moved_prefix() / "lib/pkgconfig", self.folder / "program"
        compilers = {"cpp": ("c++", "-std=c++20"), "c": ("cc", "-std=c99", "-pedantic")}
        for source in OUTPUTS:
            name, language = source.split(".")
            query = ("pkg-config", "--cflags", "--libs", f"yoke-{name}")
            flags = self.succeed(*query, PKG_CONFIG_PATH=folder).stdout.split()
            self.succeed(*compilers[language], *FLAGS, OUTSIDE / source, *flags, "-o", program)
            self.assert_runs_on_yoke(program, source)

    def test_program_that_was_built_with_clblast(self):
        program, folder = self.folder / "program", self.moved_prefix() / "lib/yoke/clblast"
        self.succeed("cc", *FLAGS, OUTSIDE / "clblast.c", "-lclblast", "-lOpenCL", "-o", program)
        loaded = self.succeed("ldd", program, LD_LIBRARY_PATH=folder).stdout
        self.assertIn(f"libclblast.so.1 => {folder}/", loaded)
        self.assert_runs_on_yoke(program, "clblast.c", LD_LIBRARY_PATH=folder)

    def test_header_and_library_have_all_of_clblast(self):
        def preprocessed(header, *flags):
            (self.folder / "in.c").write_text(f"#include <{header}>\n")
            return self.succeed("cc", "-E", "-P", *FLAGS, *flags, self.folder / "in.c").stdout

        theirs = preprocessed("clblast_c.h")
        ours = preprocessed("yoke/clblast_c.h", f"-I{BUILD}/include")
        prototypes = re.findall(r"CLBlastStatusCode +(CLBlast\w+)(\([^)]*\))", theirs)
        constants = re.findall(r"(CLBlast\w+) *= *(-?\d+)", theirs)
        self.assertGreater(len(prototypes), 200)
        self.assertGreater(len(constants), 70)

        # A declaration unlike ours does not compile, and a missing routine does not link.
        lines = [ours, "void* const all[] = {", *(f"{name}," for name, _ in prototypes), "};"]
        lines += [f"CLBlastStatusCode {name}{parameters};" for name, parameters in prototypes]
        lines += [f'_Static_assert({name} == {value}, "");' for name, value in constants]
        (self.folder / "all.c").write_text("\n".join([*lines, "int main(void) {}"]))
        self.succeed("cc", self.folder / "all.c", CLBLAST, "-o", self.folder / "all")
