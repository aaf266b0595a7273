"""The classic policies, profiles and plug-ins, on whole programs."""

import json

from harness import BUILD, EXAMPLES, SOURCE, WORKLOADS, YOKE, ProgramTest

PAIR = ("--members", "cpu,cpu")
CHECK_ALL = (WORKLOADS, "--size", "test", "--check-only")
SAXPY = EXAMPLES / "saxpy"

PLUGIN = """
#include <string.h>
#include <yoke/policy.h>
static uint32_t plan(const struct yoke_launch* launch, struct yoke_chunk* chunks, uint32_t room) {
    const uint64_t all = launch->slabs;
    %s
}
static const char* start(const char* text) { return strcmp(text, "bad:x") ? 0 : "x is unknown"; }
const struct yoke_policy yoke_policy_plugin = {%d, plan, 0, start};
"""


class Policies(ProgramTest):
    def compile(self, source):
        (self.folder / "mine.c").write_text(source)
        library = self.folder / "mine.so"
        self.succeed(
            "cc", "-shared", "-fPIC", f"-I{BUILD}/include", self.folder / "mine.c", "-o", library
        )
        return library

    def plugin(self, body, version=1):
        return self.compile(PLUGIN % (body, version))

    def groups(self, policy, **variables):
        _, members, _ = self.on_yoke((*PAIR, "--policy", policy), SAXPY, **variables)
        return [member["groups"] for member in members]

    def refuse_policy(self, policy, *saying):
        self.refuse(YOKE, "run", *PAIR, "--policy", policy, "--", SAXPY, saying=saying)

    def test_every_workload_is_right_and_splits_under_each(self):
        example = self.compile((SOURCE / "examples/halves_policy.c").read_text())
        for members, policy in [
            ("cpu,cpu,cpu", "dynamic"),
            ("cpu,pocl:memory=private", "guided:min=2"),
            ("cpu,cpu", "adaptive:smoothing=0.5"),
            ("cpu,cpu", example),
        ]:
            with self.subTest(policy):
                result, _, kernels = self.on_yoke(
                    ("--members", members, "--policy", policy),
                    *CHECK_ALL,
                    POCL_WORK_GROUP_SPECIALIZATION="0",
                )
                self.assertEqual(result.stderr, "")
                self.assert_regular_kernels_split(kernels)

    def test_a_plug_in_decides_who_runs_what(self):
        total = sum(self.groups("static"))
        fixed = """chunks[0] = (struct yoke_chunk){all / 4, all, 0};
        chunks[1] = (struct yoke_chunk){0, all / 4, 1};
        return 2;"""
        self.assertEqual(self.groups(self.plugin(fixed)), [total - total // 4, total // 4])
        sixth = total * 6 // 8 - total * 5 // 8
        queued = """for (int i = 0; i < 8; ++i)
            chunks[i] = (struct yoke_chunk){all * i / 8, all * (i + 1) / 8, i != 5};
        return 8;"""
        self.assertEqual(self.groups(self.plugin(queued)), [sixth, total - sixth])
        lone = "chunks[0] = (struct yoke_chunk){0, all, 1}; return 1;"
        self.assertEqual(self.groups(self.plugin(lone)), [0, total])

    def test_a_bad_plan_is_refused_and_the_answer_stays_right(self):
        for body, complaint in [
            ("chunks[0].begin = 1; chunks[0].end = all; return 1;", "skips slabs 0 to 0"),
            ("chunks[0].end = all; chunks[1].end = 3; return 2;", "repeats slabs 0 to 2"),
            ("chunks[0].end = all; chunks[0].member = 256; return 1;", "past the last"),
            ("chunks[0].end = all; return -1;", "more than 1024 chunks"),
        ]:
            result, _, kernels = self.on_yoke((*PAIR, "--policy", self.plugin(body)), SAXPY)
            self.assertIn(complaint, result.stderr)
            self.assertEqual(kernels["saxpy"]["whole_reason"], "the policy's plan was refused")

    def test_a_bad_plug_in_is_named_with_its_cause(self):
        library = self.plugin("return 0;")
        self.refuse_policy(f"{library}:bad:x", "did not start: x is unknown")
        whole = library.read_bytes()
        for size in (20, 200, 5000):
            library.write_bytes(whole[:size])
            self.refuse_policy(library, "is truncated")
        library.write_text("not a library\n" * 10)
        self.refuse_policy(library, "cannot be loaded", "invalid ELF header")
        self.refuse_policy(self.plugin("return 0;", version=2), "is for version 2")
        self.refuse_policy(self.compile("int other;"), "does not define yoke_policy_plugin")
        self.refuse_policy("./absent.so", "there is no file './absent.so'")

    def test_bad_parameters_are_named_with_the_choices(self):
        self.refuse_policy("dynamic:chunks=0", "from 1 to 1024")
        self.refuse_policy("guided:chunks=4", "factor=NUMBER and min=SLABS")
        self.refuse_policy("adaptive:smoothing=nan", "from 0 to 0.99")
        self.refuse_policy("adaptive:record=/absent/file", "no file can be written")

    def test_a_profile_sets_the_shares_of_a_later_run(self):
        self.succeed(YOKE, "profile", *PAIR, "--", "env", "-C", "/", SAXPY, cwd=self.folder)
        file = self.folder / "yoke.profile"
        profile = json.loads(file.read_text())
        (row,) = profile["kernels"]
        self.assertEqual((profile["version"], row["name"]), (1, "saxpy"))
        self.assertGreater(min(row["items_per_second"]), 0)

        row["items_per_second"] = [1e6, 3e6]
        file.write_text(json.dumps(profile))
        first, second = self.groups("profile", cwd=self.folder)
        self.assertAlmostEqual(second, 3 * first, delta=2)

    def test_a_bad_profile_is_named_with_its_cause(self):
        file = self.folder / "app.json"
        self.succeed(YOKE, "profile", "--output", file, *PAIR, "--", SAXPY)
        good = file.read_text()
        for text, cause in [
            (good[: len(good) // 2], "is truncated"),
            ("", "is truncated"),
            ("\x7fELF", "not JSON at byte 1"),
            ('{"version": 1, "members": []}', "is not a Yoke profile"),
            ("[" * 100000, "nests too deeply"),
            (good.replace('"version": 1', '"version": 2'), "has version 2"),
            (good.replace("CPU engine", "Abacus"), "other members"),
            (good.replace('"items_per_second": [', '"items_per_second": [1,'), 'row for "saxpy"'),
            (good.replace('"kernels"', '"kernel"'), "is damaged"),
        ]:
            file.write_text(text)
            self.refuse_policy(f"profile:file={file}", str(file), cause)
