"""The cache on bad disks and in the wrong hands, `yoke cache`, and the compiler's limits."""

import json
import os
import random
import stat
from concurrent.futures import ThreadPoolExecutor

from harness import EXAMPLES, YOKE, ProgramTest, run

SAXPY = EXAMPLES / "saxpy"


class CacheTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.cache = self.folder / "cache"
        self.saxpy = (YOKE, "run", "--members", "cpu", "--cache-dir", self.cache, "--", SAXPY)

    def entries(self):
        return sorted(path for path in self.cache.rglob("*") if path.is_file())

    def report(self, **variables):
        command = (YOKE, "cache", "--json", "--cache-dir", self.cache)
        return json.loads(self.succeed(*command, **variables).stdout)


class Sharing(CacheTest):
    def test_processes_that_start_together_agree_and_damage_is_mended(self):
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(lambda _: self.succeed(*self.saxpy), range(4)))
        self.assertEqual([result.stderr for result in results], [""] * 4)
        intact = {entry: entry.read_bytes() for entry in self.entries()}
        self.assertEqual(len(intact), 2)  # The program and its code.
        for entry, contents in intact.items():
            entry.write_bytes(contents[:-64] + random.Random(1).randbytes(64))
        self.assertEqual(self.succeed(*self.saxpy).stderr, "")
        self.assertEqual({entry: entry.read_bytes() for entry in self.entries()}, intact)

    def test_it_is_private_whatever_the_umask(self):
        self.succeed("sh", "-c", 'umask 0; exec "$@"', "sh", *self.saxpy)
        self.assertTrue(self.entries())
        for path in [self.cache, *self.cache.rglob("*")]:
            self.assertEqual(stat.S_IMODE(path.stat().st_mode) & 0o077, 0, path)

    def assert_refused(self, cause):
        warnings = self.succeed(*self.saxpy).stderr.splitlines()
        self.assertEqual(len(warnings), 1, warnings)
        self.assertIn(f"{self.cache} is not used, since {cause}", warnings[0])
        self.assertIn(cause, self.report()["problem"])
        self.assertEqual(list(self.cache.iterdir()), [])

    def test_one_that_others_can_write_to_is_refused(self):
        self.cache.mkdir()
        self.cache.chmod(0o777)
        self.assert_refused("others can write to it")

    def test_another_users_is_refused(self):
        self.cache.mkdir(mode=0o755)
        try:
            os.chown(self.cache, os.getuid() + 1, -1)
        except OSError:
            self.skipTest("there is no right to give a folder away")
        self.assert_refused("another user owns it")


class BadDisks(CacheTest):
    def on_own_disk(self, options, script):
        """Runs a script, with the example as "$@", while the cache is a small file system."""
        self.cache.mkdir()
        mount = f"mount -t tmpfs -o mode=700,{options} none {self.cache}"
        if run("unshare", "-rm", "sh", "-c", mount).returncode != 0:
            self.skipTest("there is no right to mount a file system in a namespace")
        command = ("unshare", "-rm", "sh", "-ec", f"{mount}; {script}", "sh", *self.saxpy)
        result = self.succeed(*command, YOKE_CACHE_DIR=self.cache, YOKE=YOKE)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def test_full(self):
        fill = 'head -c 16384 /dev/zero >"$YOKE_CACHE_DIR/filler"'
        output = self.on_own_disk("size=16k", f'{fill}; "$@"; "$YOKE" cache')
        self.assertIn(": 0 B of at most", output)
        self.assertIn("No space left", output)

    def test_read_only(self):
        self.assertIn("Read-only", self.on_own_disk("ro", '"$@"; "$YOKE" cache'))

    def test_noexec_and_later_read_only(self):
        script = f'"$@"; mount -o remount,ro,noexec {self.cache}; "$@"; "$YOKE" cache'
        output = self.on_own_disk("noexec", script)
        self.assertEqual(output.count("Right: "), 2)
        self.assertIn("2 entries", output)

    def test_a_limit_on_file_sizes_does_not_end_the_program(self):
        self.succeed("sh", "-c", 'ulimit -f 1; exec "$@"', "sh", *self.saxpy)
        self.assertEqual(self.entries(), [])


class Command(CacheTest):
    def test_shows_what_is_there_and_clears_only_that(self):
        self.succeed(*self.saxpy)
        size_bytes = sum(entry.stat().st_size for entry in self.entries())
        own = [self.cache / "compiler/0/notes.txt", self.cache / "thesis.tex"]
        for path in own:
            path.parent.mkdir(exist_ok=True)
            path.write_text("mine")
        report = self.report(YOKE_CACHE_SIZE="1.5g")
        self.assertEqual(
            (report["size_bytes"], report["capacity_bytes"], report["problem"]),
            (size_bytes, 3 << 29, ""),
        )
        self.assertEqual(sum(part["capacity_bytes"] for part in report["sections"]), 3 << 29)
        self.assertIn("2 entries", self.succeed(YOKE, "cache", YOKE_CACHE_DIR=self.cache).stdout)
        cleared = self.succeed(YOKE, "cache", "clear", "--cache-dir", self.cache)
        self.assertIn("Removed 2 entries", cleared.stdout)
        self.assertEqual(self.entries(), own)

    def test_a_size_of_zero_turns_it_off(self):
        self.succeed(*self.saxpy, YOKE_CACHE_SIZE="0")
        self.assertFalse(self.cache.exists())

    def test_bad_words_are_refused(self):
        self.refuse(YOKE, "cache", "wipe", saying=["clear"])
        self.refuse(YOKE, "cache", "--cache-size", "big", saying=["YOKE_CACHE_SIZE", "K, M, G"])
        self.refuse(YOKE, "env", "--compile-seconds", "0", saying=["from 1 to"])
        self.refuse(YOKE, "env", "--compile-memory", "1M", saying=["from 64M"])


class Limits(ProgramTest):
    def explain(self, source, *options, saying):
        (self.folder / "k.cl").write_text(source)
        self.refuse(YOKE, "explain", *options, self.folder / "k.cl", saying=saying)

    def test_time(self):
        # It includes itself twice at each of 60 levels.
        again = '#if __INCLUDE_LEVEL__ < 60\n#include "k.cl"\n#include "k.cl"\n#endif\n'
        self.explain(again, "--compile-seconds", "1", saying=["past the limit of 1 s"])

    def test_memory(self):
        table = "constant int table[] = {[200000000] = 1};"
        self.explain(table, "--compile-memory", "100M", saying=["past the limit of 100 MiB"])
