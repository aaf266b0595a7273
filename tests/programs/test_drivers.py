"""Finding drivers, and drivers that are missing, broken or odd."""

import json
import shutil

from harness import BUILD, EXAMPLES, LIBRARY, POCL, YOKE, ProgramTest

SAXPY = EXAMPLES / "saxpy"
FAKE = BUILD / "tests/libfake_driver.so"
OCLGRIND = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"


class Discovery(ProgramTest):
    def survey(self, *vendors, **variables):
        listed = ":".join(map(str, vendors))
        result = self.succeed(YOKE, "devices", "--json", "--vendors", listed, **variables)
        report = json.loads(result.stdout)
        return report["members"], [driver["reason"] for driver in report["skipped_drivers"]]

    def test_a_device_found_twice_is_one_member(self):
        members, _ = self.survey(POCL, POCL, "/etc/OpenCL/vendors")
        self.assertEqual(sum("pocl" in member["library"] for member in members), 1)

    def test_a_second_pocl_is_left_out(self):
        (self.folder / "libpocl.so.2").write_text("another release")
        reasons = self.survey(POCL, self.folder / "libpocl.so.2")[1]
        self.assertEqual(reasons, ["a process can hold only one PoCL"])

    def test_copies_of_yoke_are_skipped_whatever_their_name(self):
        copy = shutil.copy(LIBRARY, self.folder / "libother.so")
        self.assertEqual(self.survey(LIBRARY, copy, POCL)[1], ["it is Yoke itself"] * 2)
        self.succeed(YOKE, "run", "--vendors", f"{LIBRARY}:{copy}:{POCL}", "--", SAXPY)

    def test_broken_libraries_are_named_and_the_rest_still_work(self):
        (self.folder / "libjunk.so").write_text("not a library " * 9)
        broken = [
            "libmissing.so",
            f"{self.folder}/libjunk.so",
            "libm.so.6",
            "libOpenCL.so.1",
            "x.icd",
        ]
        result = self.succeed(YOKE, "run", "--vendors", ":".join([*broken, POCL]), "--", SAXPY)
        for library in broken:
            self.assertIn(f"skipped the driver {library}", result.stderr)

    def test_an_old_driver_is_not_called_past_the_end_of_its_table(self):
        self.assertIn("OpenCL 1.0", self.survey(FAKE, POCL, FAKE_DRIVER_FAULT="old")[1][0])

    def test_with_no_driver_the_engine_runs_and_the_cause_is_named(self):
        result = self.succeed(SAXPY, OCL_ICD_VENDORS=LIBRARY, YOKE_VENDORS="libmissing.so")
        self.assertIn("libmissing.so", result.stderr)

    def test_no_member_at_all_is_explained(self):
        saying = ["no device matches 'pocl'", "libmissing.so"]
        settings = {"YOKE_VENDORS": "libmissing.so", "YOKE_MEMBERS": "pocl"}
        self.refuse(YOKE, "devices", saying=saying, **settings)
        self.refuse(SAXPY, saying=saying, OCL_ICD_VENDORS=LIBRARY, **settings)

    def test_being_listed_opens_no_driver(self):
        result = self.succeed(YOKE, "run", "--", "clinfo", "--list", LD_DEBUG="files")
        self.assertIn("libyoke.so", result.stderr)
        self.assertNotIn("file=libpocl", result.stderr)


class Library(ProgramTest):
    def test_exports_three_symbols_and_links_no_loader_or_llvm(self):
        symbols = self.succeed("nm", "--dynamic", "--defined-only", "--just-symbols", LIBRARY)
        self.assertEqual(
            symbols.stdout.split(),
            ["clGetExtensionFunctionAddress", "clGetPlatformInfo", "clIcdGetPlatformIDsKHR"],
        )
        self.assertNotRegex(self.succeed("ldd", LIBRARY).stdout, "libOpenCL|libLLVM|libclang")


class FailingMember(ProgramTest):
    def options(self, members):
        return ("--vendors", f"{POCL}:{FAKE}", "--members", members, "--policy", "static")

    def test_a_driver_of_icd_version_2_takes_its_share(self):
        _, members, _ = self.on_yoke(self.options("libpocl,fake:memory=private"), SAXPY)
        self.assertGreater(members[1]["groups"], 0)

    def test_one_that_cannot_do_its_part_leaves_the_answer_right(self):
        for fault in ("build", "allocate", "launch"):
            with self.subTest(fault):
                options = self.options("libpocl,fake:memory=private")
                _, members, kernels = self.on_yoke(options, SAXPY, FAKE_DRIVER_FAULT=fault)
                self.assertEqual(members[1]["groups"], 0)
                self.assertGreater(kernels["saxpy"]["launches"], 0)

    def test_a_lead_that_fails_gives_an_error_not_a_result(self):
        for fault, code in (("build", "-11"), ("allocate", "-4"), ("launch", "-5")):
            with self.subTest(fault):
                command = (YOKE, "run", *self.options("fake:memory=private"), "--", SAXPY)
                self.refuse(*command, saying=[code], FAKE_DRIVER_FAULT=fault)


class SecondVendor(ProgramTest):
    def test_oclgrind_takes_shares_and_sees_no_bad_access(self):
        options = ("--vendors", f"{POCL}:{OCLGRIND}", "--policy", "static")
        options += ("--members", "pocl:weight=4,oclgrind")
        workloads = ("--size", "test", "--check-only", "--only", "transpose,heat_2d,reduce_sum")
        result, members, _ = self.on_yoke(options, BUILD / "bin/yoke-workloads", *workloads)
        self.assertGreater(members[1]["groups"], 0)
        self.assertEqual(result.stderr, "")
