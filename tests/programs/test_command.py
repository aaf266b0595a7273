"""The yoke command and its settings."""

import json
import shlex
import shutil
import signal

from harness import BUILD, EXAMPLES, LIBRARY, THREE_WAYS, YOKE, ProgramTest, run

SAXPY = EXAMPLES / "saxpy"


class Run(ProgramTest):
    def test_passes_on_arguments_status_and_signals(self):
        arguments = ["--policy", "--", "a b", "", "--help"]
        echo = self.succeed(YOKE, "run", "--", "printf", "[%s]", *arguments)
        self.assertEqual(echo.stdout, "[--policy][--][a b][][--help]")
        self.assertEqual(run(YOKE, "run", "--", "sh", "-c", "exit 7").returncode, 7)
        killed = run(YOKE, "run", "--", "sh", "-c", "kill -TERM $$")
        self.assertEqual(killed.returncode, -signal.SIGTERM)

    def test_is_silent_and_shows_only_yoke_even_when_nested(self):
        result = self.succeed(YOKE, "run", "--", YOKE, "run", "--", "clinfo", "--list")
        self.assertEqual(result.stdout.split(), "Platform #0: Yoke `-- Device #0: Yoke".split())
        self.assertEqual(self.succeed(YOKE, "run", "--", YOKE, "run", "--", SAXPY).stderr, "")

    def test_a_missing_command_gets_the_shells_status(self):
        result = run(YOKE, "run", "--", self.folder / "nothing")
        self.assertEqual(result.returncode, 127)
        self.assertIn("nothing", result.stderr)
        self.refuse(YOKE, "run", saying=["nothing to run"])
        self.refuse(YOKE, "run", "clinfo", saying=["--"])

    def test_the_build_can_be_moved(self):
        for part in ("bin", "lib"):
            shutil.copytree(BUILD / part, self.folder / "new place" / part)
        moved = self.folder / "new place/bin/yoke"
        self.assertIn("new place/lib/libyoke.so", self.succeed(moved, "env").stdout)
        self.succeed(moved, "run", "--", SAXPY, YOKE_CACHE_DIR=self.folder / "cache")
        (self.folder / "new place/lib/yoke/yoke-compile").unlink()
        self.refuse(moved, "run", "--", SAXPY, saying=["yoke-compile"])

    def test_help_and_version(self):
        self.assertRegex(self.succeed(YOKE, "--version").stdout, r"^yoke \d+\.\d+\.\d+\n$")
        self.assertIn("devices", self.succeed(YOKE, "--help").stdout)
        for command in ("run", "env", "devices"):
            self.assertIn("YOKE_MEMBERS", self.succeed(YOKE, command, "--help").stdout)


class Env(ProgramTest):
    def test_a_shell_gets_the_same_set_up_and_values_stay_text(self):
        name = "it's $(touch x) `touch x`.json"
        exports = self.succeed(YOKE, "env", *THREE_WAYS, "--stats", name, cwd=self.folder).stdout
        self.succeed("sh", "-c", f"{exports}cd / && {shlex.quote(str(SAXPY))}", cwd=self.folder)
        self.assertEqual([file.name for file in self.folder.iterdir()], [name])
        self.assertEqual(len(json.loads((self.folder / name).read_text())["members"]), 3)

    def test_the_library_alone_is_enough_for_ocl_icd(self):
        self.assertIn("Device: Yoke", self.succeed(SAXPY, OCL_ICD_VENDORS=LIBRARY).stdout)


class Devices(ProgramTest):
    def test_lists_each_member_with_its_keys(self):
        result = self.succeed(YOKE, "devices", "--json", "--members", "pocl:weight=3,pocl")
        used = [row for row in json.loads(result.stdout)["members"] if row["in_use"]]
        self.assertEqual(
            [(row["lead"], row["weight"], row["private_memory"]) for row in used],
            [(True, 3, True), (False, 1, True)],
        )
        self.assertIn("in use as the lead", self.succeed(YOKE, "devices").stdout)


class Explain(ProgramTest):
    def write(self, source):
        (self.folder / "k.cl").write_text(source)
        return self.folder / "k.cl"

    def test_gives_footprints_the_verdict_and_the_passes(self):
        file = self.write(
            "kernel void turn(global const int* in, global int* out, int n) {\n"
            "    int x = get_global_id(0), y = get_global_id(1);\n"
            "    out[x * n + y] = in[y * n + x];\n"
            "}\n"
            "kernel void count(global int* total) { while (atomic_inc(total)); }\n"
        )
        text = self.succeed(YOKE, "explain", file).stdout
        self.assertIn("turn, for 1024 x 1024 work-items in groups of 16 x 16, n = 1024", text)
        self.assertIn("out is written: 64 bytes at 2099200, 16 times 4096 apart", text)
        self.assertIn("Splits along axis", text)
        self.assertRegex(text, r"Runs whole: .*atomic.*line 5")
        self.assertRegex(text, r"vectorise +(yes|no)")

        narrow = self.succeed(YOKE, "explain", "--global", "64,64", "--arg", "n=8", file).stdout
        self.assertIn("Merges the shares' stores to out", narrow)

    def test_tells_of_atomics_merges_index_arrays_and_directives(self) -> None:
        file = self.write(
            "kernel void k(global int* to, global float* out, global int* bins, float f) {\n"
            "#pragma yoke reads(to, 0, (int)f)\n"
            "    out[to[get_global_id(0)]] = f;\n"
            "    atomic_max(bins + 2, 1);\n"
            "}\n"
        )
        text = self.succeed(YOKE, "explain", file).stdout
        self.assertRegex(text, r"out may be written: .* \(only a bound\)")
        self.assertIn("out is stored in units of: 4 bytes of float", text)
        self.assertIn("bins has 32-bit atomics, signed max: 4 bytes at 8", text)
        self.assertIn("narrows these by the contents of: to", text)
        self.assertIn("Ignores the directive for reads of 'to'", text)
        self.assertIn("Merges the shares' stores to out", text)
        self.assertIn("Combines the shares' atomics on bins", text)

    def test_an_image_read_beside_the_work_item_has_a_halo_and_is_contiguous(self) -> None:
        file = self.write(
            "kernel void shift(image2d_t in, write_only image2d_t out, sampler_t s) {\n"
            "    int2 p = (int2)(get_global_id(0), get_global_id(1));\n"
            "    write_imagef(out, p, exp(read_imagef(in, s, convert_float2(p) + 1.0f)));\n"
            "}\n"
        )
        linear_with_border = "s=36"
        text = self.succeed(YOKE, "explain", "--arg", linear_with_border, file).stdout
        self.assertIn("in may be read: 272 bytes at 8396800, 17 times 16384 apart", text)
        self.assertIn("out is written: 256 bytes at 8396800, 16 times 16384 apart", text)
        self.assertIn("Splits along axis 1", text)
        self.assertIn("contiguous load", text)
        self.assertNotIn("scattered", text)

    def test_bad_input_is_named(self):
        self.refuse(YOKE, "explain", self.folder / "none.cl", saying=["none.cl"])
        self.refuse(YOKE, "explain", self.write("\nkernel void k() { x; }"), saying=[":2:"])
        file = self.write("kernel void k(int n) {}")
        self.refuse(YOKE, "explain", "--arg", "m=1", file, saying=["m=1"])
        self.refuse(YOKE, "explain", "--arg", "n=x", file, saying=["integer"])
        self.refuse(YOKE, "explain", "--local", "0", file, saying=["--local"])


class Settings(ProgramTest):
    def test_a_bad_one_is_named_with_its_choices(self):
        cases = [
            ("--policy", "YOKE_POLICY", "fast", "auto, static, single"),
            ("--members", "YOKE_MEMBERS", "pocl:size=1", "weight="),
            ("--members", "YOKE_MEMBERS", "quantum", "Portable Computing Language"),
            ("--log", "YOKE_LOG", "loud", "debug"),
            ("--cpu-disable", "YOKE_CPU_DISABLE", "magic", "vectorise"),
            ("--device-type", "YOKE_DEVICE_TYPE", "fpga", "gpu, cpu"),
        ]
        for flag, variable, value, choices in cases:
            with self.subTest(value):
                self.refuse(YOKE, "run", flag, value, "--", "true", saying=[flag, choices])
                alone = {variable: value, "OCL_ICD_VENDORS": LIBRARY}
                self.refuse(SAXPY, saying=[variable, choices], **alone)

    def test_the_device_type_can_be_changed(self):
        result = self.succeed(YOKE, "run", "--device-type", "cpu", "--", "clinfo", "--raw")
        self.assertRegex(result.stdout, r"CL_DEVICE_TYPE +CL_DEVICE_TYPE_CPU\n")

    def test_the_log_says_why_a_launch_ran_whole(self):
        options = ("--members", "pocl,pocl", "--policy", "single", "--log", "debug")
        result = self.succeed(YOKE, "run", *options, "--", SAXPY)
        self.assertIn("saxpy runs whole: the policy is single", result.stderr)


class Stats(ProgramTest):
    def test_are_named_by_process_and_only_written_after_a_launch(self):
        script = f"clinfo && echo $$ && exec {shlex.quote(str(SAXPY))} >/dev/null"
        result = self.succeed(
            YOKE, "run", "--stats", self.folder / "%p.json", "--", "sh", "-c", script
        )
        process = result.stdout.split()[-1]
        self.assertEqual([file.name for file in self.folder.iterdir()], [f"{process}.json"])

    def test_a_file_that_cannot_be_written_is_refused_first(self):
        file = self.folder / "missing/stats.json"
        self.refuse(YOKE, "run", "--stats", file, "--", "true", saying=["--stats", str(file)])

    def test_weights_set_the_shares(self):
        options = ("--members", "pocl:weight=3,pocl", "--policy", "static")
        _, members, _ = self.on_yoke(options, SAXPY)
        self.assertAlmostEqual(members[0]["groups"] / members[1]["groups"], 3, delta=0.01)
        self.assertTrue(all(member["busy_ms"] > 0 for member in members))

    def test_a_member_that_shares_host_memory_copies_nothing(self):
        _, members, _ = self.on_yoke(("--members", "pocl"), SAXPY)
        self.assertEqual((members[0]["bytes_in"], members[0]["bytes_out"]), (0, 0))
