"""`yoke doctor`, and the runtime's probe of each driver before its first use."""

import json
import os
import shutil

from harness import BUILD, EXAMPLES, ODD, POCL, YOKE, ProgramTest, run

SAXPY = EXAMPLES / "saxpy"


class ProbeTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.log = self.folder / "log"
        self.driver = shutil.copy(ODD, self.folder)
        self.variables = {
            "ODD_DRIVER_LOG": self.log,
            "OCL_ICD_VENDORS": BUILD / "lib/libyoke.so",
            "YOKE_CACHE_DIR": self.folder / "cache",
            "YOKE_VENDORS": self.driver,
        }

    def saxpy(self, oddities="", **variables):
        """Returns its warnings, and the programs that opened the driver."""
        self.log.write_text("")
        result = self.succeed(SAXPY, ODD_DRIVER=oddities, **self.variables, **variables)
        events = [line.split() for line in self.log.read_text().splitlines()]
        return result.stderr, [program for program, event in events if event == "opens"]

    def doctor(self, oddities, *options):
        result = run(YOKE, "doctor", "--json", *options, ODD_DRIVER=oddities, **self.variables)
        report = json.loads(result.stdout)
        self.assertEqual((result.returncode, result.stderr), (1 if report["problems"] else 0, ""))
        return report


class Probe(ProbeTest):
    def test_a_driver_is_tried_once_for_each_library(self):
        first = ("", ["yoke-probe", "saxpy", "yoke-probe"])
        self.assertEqual(self.saxpy(), first)
        self.assertEqual(self.saxpy(), ("", ["saxpy"]))
        os.utime(self.driver, (1, 1))
        self.assertEqual(self.saxpy(), first)

    def test_the_same_for_a_library_that_is_found_by_its_name(self):
        self.variables.update(YOKE_VENDORS=ODD.name, LD_LIBRARY_PATH=self.folder)
        self.test_a_driver_is_tried_once_for_each_library()

    def test_it_can_be_turned_off_and_engines_alone_open_no_driver(self):
        self.assertEqual(self.saxpy(YOKE_PROBE_SECONDS="0"), ("", ["saxpy"]))
        self.assertEqual(self.saxpy("crash-listing", YOKE_MEMBERS="cpu"), ("", []))

    def assert_skipped(self, oddity, words, **variables):
        for is_remembered in (False, True):
            warnings, openers = self.saxpy(oddity, **variables)
            self.assertEqual(len(warnings.splitlines()), 1, warnings)
            self.assertIn(f"skipped the driver {self.driver}", warnings)
            self.assertIn(words, warnings)
            self.assertEqual("yoke-probe" in openers, not is_remembered)

    def test_one_that_crashes_is_skipped_until_the_doctor_finds_it_mended(self):
        self.assert_skipped("crash-listing", "crashed with signal 6 while listing its devices")
        self.doctor("")
        self.assertEqual(self.saxpy(), ("", ["saxpy"]))

    def test_one_that_hangs_is_skipped(self):
        self.assert_skipped("hang-listing", "hung for 5 s while listing", YOKE_PROBE_SECONDS="5")

    def test_one_that_is_known_to_start_slowly_gets_longer(self):
        self.driver = str(shutil.copy(ODD, self.folder / "libnvidia-opencl.so.1"))
        self.variables["YOKE_VENDORS"] = self.driver
        self.assert_skipped("hang-listing", "hung for 6 s", YOKE_PROBE_SECONDS="1")

    def test_one_whose_compiler_crashes_is_skipped(self):
        self.assert_skipped("crash-building", "signal 6 while building a program")

    def test_one_that_gives_wrong_answers_is_skipped(self):
        self.assert_skipped("wrong", "wrong answer")


class Doctor(ProbeTest):
    def test_describes_and_times_each_device(self):
        (self.folder / "odd.icd").write_text(self.driver)
        report = self.doctor("1.1,small-groups,slow", "--vendors", self.folder / "odd.icd")
        self.assertEqual(report["problems"], [])
        odd, engine = report["drivers"]
        self.assertEqual(
            (odd["found_through"], odd["path"], odd["entry"]),
            (f"{self.folder}/odd.icd", self.driver, "ICD"),
        )
        device = odd["devices"][0]
        self.assertEqual((device["version"], device["profile"]), ("OpenCL 1.1 Odd", "FULL_PROFILE"))
        self.assertEqual(device["limits"]["max_group_items"], 64)
        self.assertIn("cl_khr_fp64", device["extensions"])
        self.assertGreater(device["source_build_ms"], 50)
        for each in (device, engine["devices"][0]):
            self.assertEqual(each["self_test"], "passed")
            for figure in ("binary_build_ms", "launch_us", "download_bytes_per_second"):
                self.assertGreater(each[figure], 0)

    def test_says_what_is_wrong_and_how_to_mend_it(self):
        (self.folder / "cache").mkdir()
        (self.folder / "cache").chmod(0o777)
        vendors = f"{self.driver}:libmissing.so:libOpenCL.so.1:absent.icd"
        problems = self.doctor("crash-listing", "--vendors", vendors)["problems"]
        expected = [
            (self.driver, "odd: assertion failed", "Update or remove the driver"),
            ("libmissing.so", "No such file", "Install the driver"),
            ("libOpenCL.so.1", "a loader", "Name the drivers themselves"),
            ("absent.icd", "no such .icd file", "remove it"),
            ("the cache", "others can write", "YOKE_CACHE_DIR"),
        ]
        for found, (subject, problem, remedy) in zip(problems, expected, strict=True):
            self.assertEqual(found["subject"], subject)
            self.assertIn(problem, found["problem"])
            self.assertIn(remedy, found["remedy"])

    def test_prints_for_people(self):
        self.variables["YOKE_VENDORS"] = f"{POCL}:{self.driver}"
        result = run(YOKE, "doctor", ODD_DRIVER="wrong", **self.variables)
        self.assertEqual(result.returncode, 1)
        self.assertEqual(result.stdout.count("Self-test   passed"), 2)
        self.assertIn("Odd GPU: it gave a wrong answer", result.stdout)
