"""`cmake --install`, the Debian package, and what they bring for people."""

import re
import shlex

from harness import BUILD, SOURCE, YOKE, ProgramTest

OUTSIDE = SOURCE / "tests/blas/outside"


class Installed(ProgramTest):
    def assert_works(self, prefix):
        yoke, cache = prefix / "bin/yoke", {"YOKE_CACHE_DIR": self.folder / "cache"}
        self.assertIn("Yoke", self.succeed(yoke, "run", "--", "clinfo", **cache).stdout)
        example = (yoke, "run", "--log", "info", "--", prefix / "lib/yoke/examples/saxpy")
        result = self.succeed(*example, LD_DEBUG="files", **cache)
        self.assertIn("Right", result.stdout)
        self.assertIn(f"{prefix}/lib/libyoke.so", result.stderr)
        self.assertNotIn(str(BUILD), result.stderr)
        for file in prefix.rglob("*"):
            if file.is_symlink():
                self.assertTrue(file.resolve(strict=True).is_relative_to(prefix), file)
            elif file.suffix in (".cmake", ".pc", ".icd"):
                self.assertNotIn(str(SOURCE), file.read_text())

    def test_in_a_prefix(self):
        prefix = self.folder / "any prefix"
        self.succeed("cmake", "--install", BUILD, "--prefix", prefix.name, cwd=self.folder)
        self.assert_works(prefix)
        icd = prefix / "share/yoke/yoke.icd"
        self.assertEqual(icd.read_text(), f"{prefix}/lib/libyoke.so\n")
        self.assertIn("Yoke", self.succeed("clinfo", "--list", OCL_ICD_VENDORS=icd.parent).stdout)
        query = ("pkg-config", "--modversion", "yoke", "yoke-blas", "yoke-sparse", "yoke-algebra")
        self.succeed(*query, PKG_CONFIG_PATH=prefix / "lib/pkgconfig")

        outside = self.folder / "outside"
        found = (f"-DCMAKE_PREFIX_PATH={prefix}", "-DPACKAGE=Yoke")
        self.succeed("cmake", "-GNinja", "-S", OUTSIDE, "-B", outside, *found)
        self.succeed("cmake", "--build", outside)
        self.succeed("ctest", "--no-tests=error", "--output-on-failure", cwd=outside)

    def test_from_the_debian_package(self):
        self.succeed("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        (package,) = self.folder.glob("yoke_*.deb")
        needs = self.succeed("dpkg-deb", "--field", package, "Depends").stdout
        for name in ("libclang-cpp16", "libllvm16", "libtbb12", "libsleef3", "libopencl"):
            self.assertIn(name, needs)
        self.assertNotRegex(needs, "-dev|pocl")

        root = self.folder / "root"
        self.succeed("dpkg-deb", "--raw-extract", package, root)
        self.assertEqual({path.name for path in root.iterdir()}, {"DEBIAN", "usr"})
        # Nothing that the dynamic linker would find stands in for another project's library.
        for library in root.glob("usr/lib/*.so*"):
            self.assertTrue(library.name.startswith("libyoke"), library)
        self.assertEqual((root / "usr/share/yoke/yoke.icd").read_text(), "/usr/lib/libyoke.so\n")
        self.assert_works(root / "usr")


class ForPeople(ProgramTest):
    def test_the_man_page_has_every_command_and_setting(self):
        page = (BUILD / "packaging/yoke.1").read_text().replace("\\-", "-")
        commands = re.findall(r"^  ([a-z]+) ", self.succeed(YOKE, "--help").stdout, re.M)
        settings = self.succeed(YOKE, "env", "--help").stdout
        words = re.findall(r"^  (--(?!version)\S+)", settings, re.M)
        words += re.findall(r"\[(YOKE_\w+)\]", settings)
        self.assertGreater(min(len(commands), len(words)), 10)
        headings = "\n".join(re.findall(r"^\.TP\n(.*)", page, re.M))
        for word in commands + words:
            self.assertRegex(headings, rf"(?m)(\\fP|[ \"]){word}( |\"|$)")

    def completions(self, line):
        words = [str(YOKE), *line.split(" ")]
        script = f"""source {shlex.quote(str(SOURCE))}/packaging/yoke.bash
COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}; _yoke; echo "${{COMPREPLY[@]}}" """
        return self.succeed("bash", "-c", script).stdout.split()

    def test_completion(self):
        self.assertEqual(self.completions("d"), ["devices", "doctor"])
        self.assertEqual(self.completions("run --cache-"), ["--cache-dir", "--cache-size"])
        self.assertEqual(self.completions("run --policy s"), ["static", "single"])
        self.assertEqual(self.completions("cache "), ["clear"])
        self.assertEqual(
            self.completions("solve --m"), ["--max-iterations", "--members", "--method"]
        )
        self.assertIn("clinfo", self.completions("run -- clinf"))
