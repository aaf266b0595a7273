"""yoke simulate, on traces that are made up here and on real ones."""

import copy
import json
import random

from harness import BUILD, EXAMPLES, SOURCE, YOKE, ProgramTest, run
from test_report import END, as_text, event, header

BYTES = 1 << 20
BUFFER = {"buffer": 1, "size": BYTES, "range": [0, BYTES], "bytes": BYTES, "access": "read_write"}


def half(which):
    hull = [[which * BYTES // 2, (which + 1) * BYTES // 2, BYTES // 2]]
    box = {"begin": [which * 512, 0, 0], "end": [(which + 1) * 512, 1, 1]}
    return {"member": 0, "groups": 512, **box, "needs": hull, "writes": hull}


def one_second(name="scale", **outline):
    """A lone member's run of one launch that takes a second."""
    box = {"member": 0, "groups": 1024, "begin": [0, 0, 0], "end": [1024, 1, 1]}
    shape = {"dimensions": 1, "offset": [0, 0, 0], "global": [65536, 1, 1], "local": [64, 1, 1]}
    call = {"command": 1, "queue": 1, "thread": 1, "enqueued_us": 0, "policy": "auto"}
    cut = {"command": 1, **(outline or {"shares": [half(0), half(1)]})}
    return [
        header(("big",)),
        event("kernel", name, 0, 1e6, command=1, **box),
        event("launch", name, 0, 1e6, **call, **shape, buffers=[BUFFER], shares=[box]),
        {"ph": "M", "name": "yoke_outline", "args": cut},
        END,
    ]


class Simulate(ProgramTest):
    def file_of(self, events):
        (self.folder / "run.json").write_text(as_text(*events))
        return self.folder / "run.json"

    def predicted(self, file, *options):
        result = self.succeed(YOKE, "simulate", file, "--json", *options)
        return json.loads(result.stdout)["predicted"]

    def test_times_follow_the_policy_and_the_machine(self):
        file = self.file_of(one_second())
        for members, policy, seconds in (
            ("cpu", "auto", 1),
            ("big:fast=4", "auto", 1 / 4),
            ("cpu:threads=2", "auto", 1 / 2),
            ("cpu,cpu:slow=3", "single", 1),
            ("cpu,cpu:slow=3", "static", 3 / 2),
            ("cpu:weight=3,cpu:slow=3", "static", 3 / 4),
            ("cpu,cpu:slow=3", "dynamic:chunks=16", 3 / 4),
            ("cpu,cpu:slow=3", "auto", 3 / 4),
            ("0:count=64", "static", 1 / 64),
        ):
            with self.subTest(members=members, policy=policy):
                result = self.predicted(file, "--members", members, "--policy", policy)
                self.assertAlmostEqual(result["run_ms"], 1e3 * seconds, delta=5 + 20 * seconds)
                self.assertEqual(sum(member["groups"] for member in result["members"]), 1024)

    def test_a_kernel_that_cannot_be_split_is_not(self):
        file = self.file_of(one_second(reason="it waits for other groups"))
        result = self.predicted(file, "--members", "cpu,cpu", "--policy", "static")
        self.assertEqual(result["kernels"][0]["split_launches"], 0)

    def test_only_a_wait_for_the_compiler_delays_a_launch_again(self):
        events = one_second()
        events[2]["args"]["enqueued_us"] = -3e6
        self.assertAlmostEqual(self.predicted(self.file_of(events))["run_ms"], 1000, delta=1)
        events.insert(1, event("host", "build", -2e6, 2e6, command=1))
        self.assertAlmostEqual(self.predicted(self.file_of(events))["run_ms"], 3000, delta=1)

    def test_it_says_where_it_guesses_and_keeps_names_as_text(self):
        events = one_second("evil\x1b[2J")
        file = self.file_of(events[:3])
        file.write_text(file.read_text()[:-3] + ",\n")
        result = self.succeed(YOKE, "simulate", file, "--members", "cpu,cpu")
        for words in ("is truncated", "no footprints", "could hold", "evil\\x1b[2J"):
            self.assertIn(words, result.stderr)
        self.assertIn("evil\\x1b[2J", result.stdout)

    def test_it_places_a_real_program_as_the_runtime_does(self):
        file = self.folder / "real.json"
        options = ("--members", "cpu:weight=3,cpu,cpu", "--policy", "static")
        self.succeed(YOKE, "run", "--members", "cpu", "--trace", file, "--", EXAMPLES / "heat")
        _, members, _ = self.on_yoke(options, EXAMPLES / "heat")
        for real, simulated in zip(members, self.predicted(file, *options)["members"], strict=True):
            self.assertEqual(simulated["groups"], real["groups"])
            self.assertAlmostEqual(simulated["bytes_in"] / real["bytes_in"], 1, delta=0.1)

    def test_a_plug_in_is_loaded_only_when_it_is_named(self):
        plugin = self.folder / "mine.so"
        source = SOURCE / "examples/halves_policy.c"
        self.succeed("cc", "-shared", "-fPIC", f"-I{BUILD}/include", source, "-o", plugin)
        events = one_second()
        events[0]["args"]["policy"] = str(plugin)
        file = self.file_of(events)
        self.refuse(YOKE, "simulate", file, saying=["plug-in", "--policy"])
        result = self.predicted(file, "--members", "cpu,cpu", "--policy", plugin)
        self.assertAlmostEqual(result["run_ms"], 500, delta=20)

    def test_bad_requests_are_refused_with_their_cause(self):
        file = self.file_of(one_second())
        for options, words in (
            (("--members", "gpu"), "0: big (engine)"),
            (("--members", "cpu:count=64,cpu"), "limit is 64"),
            (("--members", "cpu:count=1.5"), "whole number"),
            (("--members", "cpu:fast=0"), "fast=0"),
            (("--members", "cpu:mem=1G"), "not simulated"),
            (("--policy", "fastest"), "fastest"),
            (("--policy", "static", "--warm"), "auto alone"),
        ):
            with self.subTest(options):
                self.refuse(YOKE, "simulate", file, *options, saying=[words])
        self.refuse(YOKE, "simulate", self.file_of([header(), END]), saying=["no commands"])
        self.refuse(YOKE, "simulate", self.file_of([END]), saying=["not a trace"])

    def test_no_number_in_a_trace_crashes_it(self):
        def places(value):
            for key in value if isinstance(value, dict) else range(len(value)):
                if isinstance(value[key], dict | list):
                    yield from places(value[key])
                elif not isinstance(value[key], str):
                    yield value, key

        chance = random.Random(5)
        for attempt in range(300):
            events = copy.deepcopy(one_second())
            for owner, key in chance.sample(list(places(events)), 2):
                owner[key] = chance.choice((0, 1, 2, 1023, 1e-300, 10**15, 2**64 - 1))
            policy = chance.choice(("auto", "static", "guided", "adaptive"))
            options = ("--members", "cpu:count=3", "--policy", policy)
            result = run(YOKE, "simulate", self.file_of(events), *options)
            self.assertIn(result.returncode, (0, 2), (attempt, events, result.stderr))
