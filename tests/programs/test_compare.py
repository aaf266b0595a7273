"""yoke compare."""

import csv
import json
import os
import pty
import shlex
import shutil
import signal
import statistics
import subprocess

from harness import EXAMPLES, YOKE, ProgramTest, run


def statistics_of(*busy_ms):
    members = [{"name": "m", "bytes_in": 100, "bytes_out": 20, "busy_ms": ms} for ms in busy_ms]
    kernels = [{"name": "k", "launches": 3, "split_launches": 2}]
    return shlex.quote(json.dumps({"version": 1, "members": members, "kernels": kernels}))


# Stands for a program of two processes, and notes how it was run.
PRETEND = f"""
echo "$YOKE_POLICY ${{YOKE_STATS:+stats}} $YOKE_TRACE" >> log
echo "$YOKE_CACHE_DIR" >> caches
if [ -n "$YOKE_STATS" ]; then
    echo {statistics_of(30, 0)} > "${{YOKE_STATS%/*}}/1.json"
    echo {statistics_of(10, 20)} > "${{YOKE_STATS%/*}}/2.json"
fi
"""


class Compare(ProgramTest):
    def command(self, script, *options, policies="static,single"):
        own = ("--policies", policies, "--csv", self.folder / "out.csv")
        return [YOKE, "compare", *own, *options, "--", "sh", "-c", script]

    def compare(self, script, *options, **variables):
        return run(*self.command(script, *options), cwd=self.folder, **variables)

    def rows(self):
        with (self.folder / "out.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    def lines(self, name):
        return [line.strip() for line in (self.folder / name).read_text().splitlines()]

    def test_measures_a_real_program(self):
        saxpy = shlex.quote(str(EXAMPLES / "saxpy"))
        result = self.compare(f"{saxpy} && {saxpy}", "--members", "cpu,cpu", "--runs", "1")
        self.assertEqual(result.returncode, 0, result.stderr)
        static, single = self.rows()
        self.assertEqual((static["launches"], static["split_launches"]), ("2", "2"))
        self.assertEqual((single["split_launches"], single["balance"]), ("0", "0.5000"))
        self.assertGreater(float(static["balance"]), 0.5)
        self.assertGreater(int(static["bytes_moved"]), 0)
        self.assertRegex(result.stdout, r"\nsingle +1 .* 50% .*B +0 of 2\n")

    def test_policies_take_turns_and_timed_runs_keep_no_statistics(self):
        result = self.compare(PRETEND, "--runs", "3", YOKE_STATS="mine", YOKE_TRACE="mine")
        timed = ["static", "single", "single", "static", "static", "single"]
        self.assertEqual(self.lines("log"), ["static stats", "single stats"] * 2 + timed)
        self.assertRegex(result.stderr, r"^(\[\d+/10\] [^\r\x1b\n]+s\n){10}$")
        row = self.rows()[0]
        times = [float(time) for time in row["times_ms"].split()]
        median = statistics.median(times)
        self.assertEqual((len(times), float(row["median_ms"])), (3, median))
        self.assertAlmostEqual(float(row["spread"]), (max(times) - min(times)) / median, delta=0.02)
        self.assertEqual((row["balance"], row["bytes_moved"]), ("0.7500", "480"))

    def test_each_policy_has_a_cache_of_its_own_unless_one_is_named(self):
        self.compare(PRETEND, YOKE_CACHE_DIR="")
        self.assertEqual(len(set(self.lines("caches"))), 2)
        (self.folder / "caches").unlink()
        self.compare(PRETEND, "--cache-dir", "shared")
        self.assertEqual(set(self.lines("caches")), {str(self.folder.resolve() / "shared")})

    def test_policies_keep_their_parameters_and_stay_text(self):
        policies = ["dynamic:chunks=32"]
        for start in "=+-@":
            (self.folder / start).mkdir()
            shutil.copy(EXAMPLES / "halves_policy.so", self.folder / start / "mine.so")
            policies.append(f'{start}/mine.so:"a";\x1b[2J')
        command = self.command(PRETEND, "--runs", "1", policies=",".join(policies))
        result = self.succeed(*command, cwd=self.folder)
        self.assertNotIn("\x1b", result.stdout + result.stderr)
        self.assertEqual(
            [row["policy"] for row in self.rows()],
            [policies[0], *(f"'{start}" + r'/mine.so:"a";\x1b[2J' for start in "=+-@")],
        )
        self.assertEqual(self.lines("log")[0], "dynamic:chunks=32 stats")
        self.assertIn(str(self.folder.resolve() / "=/mine.so:"), self.lines("log")[1])

    def test_a_bad_request_runs_nothing(self):
        for options, policies, words in (
            ((), "auto,fastest", "fastest"),
            ((), "auto,dynamic:chunks=0", "entry 2"),
            ((), "auto,./absent.so", "absent.so"),
            ((), "auto,,single", "empty"),
            ((), "auto,\x1b[2J", "\\x1b[2J"),
            (("--runs", "0"), "auto", "--runs"),
            (("--members", "nothing-like-it"), "auto", "nothing-like-it"),
            (("--stats", "file"), "auto", "--stats"),
            (("--trace", "file"), "auto", "--trace"),
        ):
            command = self.command(PRETEND, *options, policies=policies)
            self.refuse(*command, saying=[words], cwd=self.folder)
        self.assertEqual(list(self.folder.iterdir()), [])
        (self.folder / "out.csv").mkdir()
        self.refuse(*self.command(PRETEND), saying=["--csv", "directory"], cwd=self.folder)
        self.assertFalse((self.folder / "log").exists())

    def test_a_failure_drops_its_policy_and_keeps_the_rest(self):
        fail = r"[ $(grep -c static log) = 4 ] && [ $YOKE_POLICY = static ] || exit 0"
        result = self.compare(PRETEND + fail + r"; printf 'no\033[2J\377'; exit 3", "--runs", "3")
        self.assertEqual(result.returncode, 1)
        self.assertIn("static: run 2 of 3 exited with status 3", result.stderr)
        self.assertIn(r"| no\x1b[2J\xff", result.stderr)
        self.assertEqual(
            [(row["runs"], row["failure"]) for row in self.rows()],
            [("1", "run 2 of 3 exited with status 3"), ("3", "")],
        )

    def test_says_what_went_wrong_and_leaves_earlier_results_alone(self):
        (self.folder / "out.csv").write_text("earlier")
        for script, words in (
            ("kill -KILL $$", "signal 9"),
            ("seq 100000", "launched no kernel"),
            ("seq 100000; exit 1", "| 99999\n  | 100000\n"),
            ('echo { > "$YOKE_STATS"', "damaged statistics"),
        ):
            self.refuse(*self.command(script), saying=[words])
        self.assertEqual(self.lines("out.csv"), ["earlier"])
        missing = run(YOKE, "compare", "--policies", "auto", "--", self.folder / "nothing")
        self.assertEqual(missing.returncode, 127)

    def test_an_interrupt_stops_the_whole_command_and_keeps_what_was_measured(self):
        os.mkfifo(self.folder / "alive")
        hang = "if [ $(wc -l < log) = 7 ]; then trap '' INT; (echo up; sleep 600) > alive; fi"
        (self.folder / "scratch").mkdir()
        with subprocess.Popen(
            self.command(PRETEND + hang),
            cwd=self.folder,
            env={**os.environ, "TMPDIR": str(self.folder / "scratch")},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            with (self.folder / "alive").open() as alive:
                alive.readline()
                process.send_signal(signal.SIGINT)
                self.assertEqual(alive.read(), "")
            self.assertIn(b"75%", process.stdout.read())
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assertEqual([row["runs"] for row in self.rows()], ["1", "1"])
        self.assertEqual(list((self.folder / "scratch").iterdir()), [])

    def test_a_terminal_is_left_with_no_progress_lines(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        command = ["env", "TERM=xterm", *self.command(PRETEND, "--runs", "1")]
        subprocess.run(
            command, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=terminal, check=True
        )
        os.write(terminal, b"$")
        shown = b""
        while not shown.endswith(b"$"):
            shown += os.read(screen, 4096)
        self.assertIn(b"[6/6] single, run 1 of 1", shown)
        self.assertNotIn(b"\n", shown)
        self.assertTrue(shown.endswith(b"\r\x1b[K$"))
