"""Drivers as on Android and ARM boards, played by odd_driver.cpp."""

import json
import shutil
import sys

from harness import BUILD, EXAMPLES, ODD, PROLOGUE, WORKLOADS, YOKE, ProgramTest

SAXPY = EXAMPLES / "saxpy"
WITH_ENGINE = ("--vendors", ODD, "--members", "cpu,odd", "--policy", "static")
FEW_WORKLOADS = (WORKLOADS, "--size", "test", "--check-only", "--only", "heat_2d,reduce_sum")


class OddTest(ProgramTest):
    def script(self, oddities, script, options=WITH_ENGINE):
        command = (sys.executable, "-c", PROLOGUE + script)
        return self.on_yoke(options, *command, ODD_DRIVER=oddities, PYOPENCL_NO_CACHE="1")

    def lead(self, oddities):
        listed = self.succeed(YOKE, "devices", "--json", "--vendors", ODD, ODD_DRIVER=oddities)
        members = json.loads(listed.stdout)["members"]
        self.assertEqual([member["in_use"] for member in members], [True, True])
        return next(member["platform"] for member in members if member["lead"])


class Finding(OddTest):
    def test_libraries_that_are_no_icd_are_found_by_their_names_and_take_shares(self):
        for name, kind in (
            ("libOpenCL.so", "plain"),
            ("egl/libGLES_mali.so", "plain"),
            ("libmali.so", "plain"),
            ("libPVROCL.so", "plain"),
            ("libOpenCL-pixel.so", "pixel"),
        ):
            with self.subTest(name):
                folder = self.folder / name.replace("/", "-")
                (folder / "egl").mkdir(parents=True)
                shutil.copy(BUILD / f"tests/libodd_{kind}.so", folder / name)
                options = ("--vendors", folder, "--policy", "static")
                result, members, _ = self.on_yoke(options, SAXPY)
                self.assertEqual((members[0]["name"], result.stderr), ("Odd GPU", ""))
                self.assertGreater(members[0]["groups"], 0)


class Old(OddTest):
    def test_opencl_1_1_takes_shares_but_does_not_lead(self):
        self.assertEqual((self.lead(""), self.lead("1.1")), ("Odd", "Yoke"))
        result, members, _ = self.on_yoke(WITH_ENGINE, *FEW_WORKLOADS, ODD_DRIVER="1.1")
        self.assertEqual(result.stderr, "")
        self.assertGreater(members[1]["groups"], 0)

    def test_alone_it_answers_every_query_and_builds_static_functions_and_doubles(self):
        options = ("--vendors", ODD, "--members", "odd")
        listed = self.succeed(YOKE, "run", *options, "--", "clinfo", "--raw", ODD_DRIVER="1.1")
        self.assertNotIn("error", listed.stdout)
        self.assertRegex(listed.stdout, "CL_DEVICE_IMAGE_SUPPORT +CL_FALSE")
        script = """
values = np.zeros(70_001)
out = buffer(values)
cl.enqueue_fill_buffer(queue, out, np.float64(1.5), 8, values.nbytes - 16)
kernel('''static double twice(double x) { return 2 * x; }
kernel void k(global double* p) { p[get_global_id(0)] = twice(p[get_global_id(0)]); }''')(
    queue, values.shape, None, out)
cl.enqueue_marker(queue).wait()
assert list(read(out, values)) == [0] + [3] * 69_999 + [0]
"""
        self.script("1.1", script, options)


class Small(OddTest):
    def shares(self, oddities, source, local, options=WITH_ENGINE):
        """Runs a kernel that must store each item's number. Returns the driver's work-groups."""
        script = f"""
values = np.zeros(4096, np.int32)
out = buffer(values)
kernel('kernel void k(global int* p) {{ {source}; }}')(queue, values.shape, {local}, out)
assert list(read(out, values)) == list(range(4096))
"""
        result, members, _ = self.script(oddities, script, options)
        self.assertRegex(result.stderr, r"\A(.*failed to build k.*\n)?\Z")
        return members[1]["groups"]

    plain = "p[get_global_id(0)] = get_global_id(0)"

    def test_the_embedded_profile_gets_no_kernel_with_64_bit_integers(self):
        self.assertEqual(self.lead("embedded"), "Yoke")
        self.assertEqual(self.shares("embedded", self.plain, (32,)), 64)
        self.assertEqual(self.shares("embedded", f"long n = 0; {self.plain} + n", (32,)), 0)

    def test_without_doubles_it_leads_a_device_without_them_or_gets_no_such_kernel(self):
        script = "assert 'fp64' not in context.devices[0].extensions\n"
        script += "kernel('kernel void k() {}')(queue, (1,), None).wait()"
        self.script("no-doubles", script)
        behind = ("--vendors", ODD, "--members", "cpu,odd:slow=1e4", "--policy", "static")
        source = f"double n = 0; {self.plain} + n"
        self.assertEqual(self.shares("no-doubles", source, (32,), behind), 0)

    def test_small_groups_are_chosen_for_it_and_large_ones_pass_it_by(self):
        self.assertEqual(self.shares("1.1,small-groups", self.plain, None), 32)
        self.assertEqual(self.shares("1.1,small-groups", self.plain, (128,)), 0)

    def test_argument_info_does_not_depend_on_the_driver(self):
        script = """
k = kernel('kernel void k(global int* first) { *first = 1; }')
assert k.get_arg_info(0, cl.kernel_arg_info.NAME) == 'first'
k(queue, (1,), None, buffer(np.zeros(1, np.int32))).wait()
"""
        self.script("no-argument-info", script)


class HostMemory(OddTest):
    def test_nothing_is_copied_only_where_that_is_shown_to_work(self):
        for oddities, copies in (("coherent", False), ("coherent,fussy", True), ("unified", True)):
            with self.subTest(oddities):
                _, members, _ = self.on_yoke(WITH_ENGINE, SAXPY, ODD_DRIVER=oddities)
                self.assertGreater(members[1]["groups"], 0)
                self.assertEqual(members[1]["bytes_in"] > 0, copies)

    def test_it_is_not_counted_twice(self):
        def memory_bytes(members, oddities):
            options = ("--vendors", ODD, "--members", members)
            query = ("clinfo", "--raw", "--prop", "CL_DEVICE_GLOBAL_MEM_SIZE")
            listed = self.succeed(YOKE, "run", *options, "--", *query, ODD_DRIVER=oddities)
            return int(listed.stdout.split()[-1])

        host_bytes = memory_bytes("cpu", "")
        self.assertEqual(memory_bytes("cpu,odd", "unified"), host_bytes)
        self.assertGreater(memory_bytes("cpu,odd", ""), host_bytes)


class SlowCompiler(OddTest):
    def builds(self, oddities, library=ODD):
        log = self.folder / "log"
        log.write_text("")
        options = ("--vendors", library, "--members", "odd", "--policy", "single")
        variables = {"ODD_DRIVER_LOG": log, "YOKE_CACHE_DIR": self.folder / "cache"}
        self.succeed(YOKE, "run", *options, "--", SAXPY, ODD_DRIVER=oddities, **variables)
        events = [line.split() for line in log.read_text().splitlines()]
        return [event for program, event in events if program == "saxpy" and event != "opens"]

    def test_its_binary_is_used_until_the_driver_refuses_it_or_is_replaced(self):
        self.assertEqual(self.builds("slow"), ["compiles"])
        self.assertEqual(self.builds("slow"), ["loads"])
        self.assertEqual(self.builds("slow,forgetful"), ["compiles"])
        self.assertEqual(self.builds("slow", shutil.copy(ODD, self.folder)), ["compiles"])
