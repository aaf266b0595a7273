"""Members on other machines. `scripts/test --remote` supplies PoCL 6.0 in YOKE_TEST_POCL.

pocld listens on every interface, so it runs only in a network namespace that has none but its own
loopback. The test that makes the namespace runs the others inside it.
"""

import json
import os
import re
import socket
import subprocess
import sys
import time
import unittest
from pathlib import Path

from harness import BUILD, EXAMPLES, PROLOGUE, WORKLOADS, YOKE, ProgramTest, environment, run

SAXPY = EXAMPLES / "saxpy"
POCL_6 = Path(os.environ.get("YOKE_TEST_POCL", "/nonexistent"))
CLIENT = POCL_6 / "lib/libpocl.so.2"
PORTS = (11000, 11010)


def member(port):
    return f"remote:host=127.0.0.1:port={port}"


# It says when a third of its steps are done. A failed call ends it with PyOpenCL's exception. If it
# KEEPS_ITS_DATA, it then waits for a line, and each of its steps starts from the host's copy.
STENCIL = """
step = kernel('''kernel void step(global const uint* in, global uint* out) {
    const size_t i = get_global_id(0);
    out[i] = 3 * in[i] + in[i == 0 ? 0 : i - 1] + 1;
}''')
expected = np.arange(3 << 14, dtype=np.uint32)
a, b = buffer(expected), buffer(expected)
for count in range(300):
    if KEEPS_ITS_DATA: a = buffer(expected)
    step(queue, expected.shape, (64,), a, b)
    a, b = b, a
    expected = 3 * expected + np.append(expected[:1], expected[:-1]) + np.uint32(1)
    if KEEPS_ITS_DATA or count % 100 == 99:
        assert (read(a, expected) == expected).all(), 'WRONG'
    if count == 100:
        print('under way', flush=True)
        if KEEPS_ITS_DATA: input()
"""


class WithoutServers(ProgramTest):
    def test_a_missing_client_is_explained_and_the_other_members_go_on(self):
        options = ("--vendors", ":", "--members")
        result = self.succeed(YOKE, "run", *options, f"cpu,{member(1)}", "--", SAXPY)
        self.assertIn("127.0.0.1:1: no library in YOKE_VENDORS", result.stderr)
        self.refuse(YOKE, "devices", *options, member(1), saying=["no usable member"])

    def test_the_rest_in_a_network_namespace(self):
        if not CLIENT.exists():
            self.skipTest("there is no PoCL-Remote; run scripts/test --remote")
        inside = ("unshare", "-rn", "sh", "-ec", 'ip link set lo up; exec "$@"', "sh")
        if run(*inside, "true").returncode != 0:
            self.skipTest("there is no right to make a network namespace")
        tests = (sys.executable, "-B", "-m", "unittest", "test_remote.WithServers")
        outer = os.readlink("/proc/self/ns/net")
        places = {"YOKE_TEST_POCL": POCL_6, "YOKE_TEST_BUILD": BUILD, "OUTER_NETWORK": outer}
        result = self.succeed(*inside, *tests, cwd=Path(__file__).parent, **places)
        self.assertNotIn("skipped", result.stderr)


def is_in_own_network():
    here = os.readlink("/proc/self/ns/net")
    return os.environ.get("OUTER_NETWORK", here) != here


@unittest.skipUnless(is_in_own_network(), "another test runs these in a network namespace")
class WithServers(ProgramTest):
    def serve(self, port, devices="pthread"):
        variables = {"POCL_CACHE_DIR": BUILD / "cache/pocl-6", "POCL_DEVICES": devices}
        server = subprocess.Popen(
            (POCL_6 / "bin/pocld", "-a", "127.0.0.1", "-p", str(port)),
            env={"PATH": os.environ["PATH"], **variables},
            stderr=subprocess.DEVNULL,
        )
        self.addCleanup(server.wait)
        self.addCleanup(server.kill)
        for _ in range(600):
            if f":{port + 1:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text():
                return server
            time.sleep(0.05)
        self.fail("pocld did not start")

    @staticmethod
    def options(*members):
        return ("--vendors", f"/etc/OpenCL/vendors:{CLIENT}", "--members", ",".join(members))

    def test_a_split_across_the_engine_and_two_servers_is_right(self):
        for port in PORTS:
            self.serve(port)
        options = (*self.options("cpu", *map(member, PORTS)), "--policy", "static")
        workloads = ("--size", "test", "--check-only", "--only", "transpose,heat_2d,reduce_sum")
        result, members, _ = self.on_yoke(options, WORKLOADS, *workloads)
        self.assertEqual(result.stderr, "")
        for remote, port in zip(members[1:], PORTS, strict=True):
            self.assertTrue(remote["name"].endswith(f" at 127.0.0.1:{port}"), remote)
            self.assertGreater(min(remote["groups"], remote["bytes_in"], remote["bytes_out"]), 0)

    def test_random_commands_rectangles_and_sub_buffers_are_right(self):
        self.serve(PORTS[0])
        options = (*self.options("cpu", member(PORTS[0])), "--policy", "static")
        tests = "--gtest_filter=CommandModel.*Small*:SubBuffers.*:*WidePitch*:*Rectangles*/Small*"
        self.succeed(YOKE, "run", *options, "--", BUILD / "tests/api_tests", tests)

    def test_each_of_a_servers_devices_is_a_member_and_the_doctor_times_it(self):
        self.serve(PORTS[0], "pthread basic")
        options = ("--json", "--vendors", CLIENT, "--members", member(PORTS[0]))
        listed = json.loads(self.succeed(YOKE, "devices", *options).stdout)["members"]
        self.assertEqual([row["private_memory"] for row in listed if row["in_use"]], [True, True])
        server = json.loads(self.succeed(YOKE, "doctor", *options).stdout)["drivers"][1]
        self.assertEqual([device["self_test"] for device in server["devices"]], ["passed"] * 2)

    def test_auto_measures_the_link_and_sends_nothing_over_one_that_is_too_slow(self):
        self.serve(PORTS[0])
        shape = ("tc", "qdisc", "add", "dev", "lo", "root", "tbf", "rate", "16mbit")
        if run(*shape, "burst", "128k", "latency", "1s").returncode != 0:
            self.skipTest("the kernel cannot slow a link")
        self.addCleanup(run, "tc", "qdisc", "del", "dev", "lo", "root")
        options = (*self.options("cpu", member(PORTS[0])), "--policy", "auto:history=off")
        result, members, _ = self.on_yoke((*options, "--log", "info"), EXAMPLES / "heat")
        (megabytes,) = re.findall(r"round trip, and carries (.*) MB/s", result.stderr)
        self.assertLess(float(megabytes), 5)
        self.assertEqual(members[1]["groups"], 0)

    def test_a_server_that_is_down_or_silent_is_left_out(self):
        with socket.create_server(("127.0.0.1", PORTS[1])):
            options = (*self.options("cpu", *map(member, PORTS)), "--probe-seconds", "5")
            warnings = self.succeed(YOKE, "run", *options, "--", SAXPY).stderr
        self.assertIn(f":{PORTS[0]}: no pocld", warnings)
        self.assertIn(f":{PORTS[1]}: it hung for 5 s", warnings)

    def lose_a_server(self, keeps_its_data):
        """Kills the second of two servers in the middle of a program's run."""
        servers = [self.serve(port) for port in PORTS]
        script = f"KEEPS_ITS_DATA = {keeps_its_data}" + PROLOGUE + STENCIL
        options = (*self.options("cpu", *map(member, PORTS)), "--policy", "static")
        with subprocess.Popen(
            (YOKE, "run", *options, "--", sys.executable, "-c", script),
            env=environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as program:
            try:
                self.assertEqual(program.stdout.readline(), "under way\n")
                servers[1].kill()
                _, errors = program.communicate("\n", timeout=120)
            finally:
                program.kill()
        self.assertNotIn("WRONG", errors)
        self.assertEqual(errors.count(f" at 127.0.0.1:{PORTS[1]} is lost"), 1, errors)
        self.assertIn(program.returncode, (0, 1), errors)
        if program.returncode == 1:
            self.assertRegex(errors, r"pyopencl._cl.\w+Error: cl\w+ failed")
        return program.returncode

    def test_a_server_that_is_killed_in_mid_run_gives_the_right_answer_or_a_clear_error(self):
        self.lose_a_server(keeps_its_data=False)

    def test_its_share_runs_again_if_the_inputs_are_still_here(self):
        self.assertEqual(self.lose_a_server(keeps_its_data=True), 0)
