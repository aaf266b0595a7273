"""What --trace writes, and what becomes of the file when things go wrong."""

import fcntl
import json
import sys

from harness import PROLOGUE, YOKE, ProgramTest, run

TWO_ENGINES = ("--members", "cpu:weight=3,cpu", "--policy", "static")

DOUBLE = """
double = kernel("kernel void twice(global int* a) { a[get_global_id(0)] *= 2; }")
values = np.arange(1024, dtype=np.int32)
a = buffer(values)
"""
ONE_LAUNCH = (
    DOUBLE
    + """
double(queue, (1024,), (64,), a)
assert (read(a, values) == 2 * values).all()
"""
)


def pick(event: dict, *names: str) -> tuple:
    return tuple(event["args"].get(name) for name in names)


class Trace(ProgramTest):
    def test_a_split_has_its_decision_shares_and_transfers(self) -> None:
        events = self.traced(TWO_ENGINES, ONE_LAUNCH)
        header = events["yoke_trace"][0]
        self.assertEqual(pick(header, "format", "version", "policy"), ("yoke-trace", 1, "static"))
        self.assertEqual([member["weight"] for member in header["args"]["members"]], [3, 1])

        (launch,) = events["launch"]
        self.assertEqual(launch["name"], "twice")
        self.assertEqual(pick(launch, "split", "global", "reason"), (True, [1024, 1, 1], None))
        self.assertEqual(
            [
                (share["groups"], share["needs"], share["writes"])
                for share in launch["args"]["shares"]
            ],
            [
                (12, [[0, 3072, 3072]], [[0, 3072, 3072]]),
                (4, [[3072, 4096, 1024]], [[3072, 4096, 1024]]),
            ],
        )
        self.assertCountEqual(
            [pick(share, "member", "begin", "end") for share in events["kernel"]],
            [(0, [0, 0, 0], [12, 1, 1]), (1, [12, 0, 0], [16, 1, 1])],
        )
        for direction, command in (("upload", launch), ("download", events["command"][0])):
            number = command["args"]["command"]
            self.assertCountEqual(
                [pick(transfer, "member", "bytes", "command") for transfer in events[direction]],
                [(0, 3072, number), (1, 1024, number)],
            )

    def test_the_applications_commands_and_waits_are_there_for_a_replay(self) -> None:
        script = """
a, b = buffer(np.zeros(256, np.int32)), cl.Buffer(context, 0, 2048)
filled = cl.enqueue_fill_buffer(queue, b.get_sub_region(1024, 512), np.int32(1), 8, 16)
cl.enqueue_copy(queue, a, b, byte_count=32, src_offset=1024, dst_offset=64, wait_for=[filled])
cl.enqueue_copy(queue, a, np.ones(2, np.int32), is_blocking=False).wait()
mapped, _ = cl.enqueue_map_buffer(queue, a, cl.map_flags.READ, 4, (2,), np.int32)
mapped.base.release()
queue.finish()
"""
        events = self.traced(("--members", "cpu"), script)
        commands = sorted(events["command"], key=lambda event: event["args"]["command"])
        self.assertEqual(
            [
                (command["name"], *((use["size"], use["range"], use["access"]) for use in uses))
                for command in commands
                for uses in pick(command, "buffers")
            ],
            [
                ("fill", (2048, [1032, 1048], "write")),
                ("copy", (2048, [1024, 1056], "read"), (1024, [64, 96], "write")),
                ("write", (1024, [0, 8], "write")),
                ("map", (1024, [4, 12], "read")),
                ("unmap", (1024, [4, 12], "read")),
            ],
        )
        self.assertEqual(commands[1]["args"]["after"], [1])
        waits = [(wait["name"], wait["args"].get("commands")) for wait in events["wait"]]
        for wait in (("events", [3]), ("command", [4]), ("finish", None)):
            self.assertIn(wait, waits)
        self.assertCountEqual(
            [(event["name"], event["args"]["size"]) for event in events["buffer"]],
            [("initialise", 1024), ("release", 1024), ("release", 2048)],
        )

    def test_auto_gives_its_reason_and_then_an_estimate(self) -> None:
        script = DOUBLE + "for _ in range(2): double(queue, (1024,), (64,), a).wait()"
        options = ("--members", "cpu,cpu:slow=50", "--policy", "auto:history=off")
        events = self.traced(options, script)
        first, second = events["launch"]
        self.assertEqual(
            pick(first, "split", "reason", "predicted_us"),
            (False, "its speed was not yet known", None),
        )
        self.assertEqual(
            first["args"]["shares"],
            [{"member": 0, "groups": 16, "begin": [0, 0, 0], "end": [16, 1, 1]}],
        )
        launch_us = 1
        self.assertAlmostEqual(
            second["args"]["predicted_us"], events["kernel"][0]["dur"] + launch_us, delta=0.01
        )

    def test_a_queues_chunks_are_shares_whichever_thread_ran_them(self) -> None:
        events = self.traced(("--members", "cpu,cpu", "--policy", "dynamic:chunks=8"), ONE_LAUNCH)
        split, reason, shares = pick(events["launch"][0], "split", "reason", "shares")
        self.assertEqual((split, reason), (True, None))
        self.assertCountEqual([share["writes"][0][0] for share in shares], range(0, 4096, 512))
        self.assertCountEqual(
            [pick(chunk, "command", "member", "begin") for chunk in events["kernel"]],
            [(1, share["member"], share["begin"]) for share in shares],
        )

    def test_a_launch_is_predicted_to_take_as_long_as_its_busiest_member(self) -> None:
        script = DOUBLE + "for _ in range(2): double(queue, (1024,), (64,), a)"
        events = self.traced(("--members", "cpu,cpu", "--policy", "adaptive"), script)
        launch = events["launch"][1]["args"]
        longest = max(share["predicted_us"] for share in launch["shares"])
        self.assertEqual(launch["predicted_us"], longest)

    def test_a_merge_is_host_work_within_its_launch(self) -> None:
        script = """
a = buffer(np.zeros(1, np.int32))
kernel("kernel void count(global int* n) { atomic_inc(n); }")(queue, (1024,), (64,), a)
assert read(a, np.zeros(1, np.int32)) == 1024
"""
        events = self.traced(TWO_ENGINES, script)
        merge = [work for work in events["host"] if work["name"] == "merge"][-1]
        (launch,) = events["launch"]
        self.assertEqual(merge["args"]["command"], launch["args"]["command"])
        self.assertLessEqual(merge["ts"] + merge["dur"], launch["ts"] + launch["dur"] + 0.001)

    def test_a_drivers_staged_slices_add_up(self) -> None:
        script = (
            "values = np.arange(1 << 21); assert (read(buffer(values), values) == values).all()"
        )
        events = self.traced(("--members", "libpocl:memory=private"), script)
        for direction in ("upload", "download"):
            slices = [pick(transfer, "purpose", "bytes") for transfer in events[direction]]
            self.assertEqual(slices, [("staging", 4 << 20)] * 4)

    def test_every_slice_of_a_streamed_launch_belongs_to_it(self) -> None:
        script = ONE_LAUNCH.replace("1024", "(1 << 18)")
        events = self.traced(("--members", "cpu:mem=128K"), script)
        self.assertEqual(sum(part["args"]["groups"] for part in events["kernel"]), 4096)
        self.assertEqual({pick(part, "command") for part in events["download"]}, {(1,)})

    def test_no_launch_is_lost_when_the_program_outruns_the_writer(self) -> None:
        script = DOUBLE + "for _ in range(10000): double(queue, (64,), None, a)"
        events = self.traced(("--members", "cpu"), script)
        self.assertEqual((len(events["launch"]), len(events["kernel"])), (10000, 10000))

    def test_a_crash_leaves_whole_events_and_no_end(self) -> None:
        file = self.folder / "trace.json"
        script = f"""
import os, time
while '"cat":"launch"' not in open("{file}").read(): time.sleep(0.01)
os.kill(os.getpid(), 9)
"""
        file.write_text("an older, longer file" * 10000)
        command = (sys.executable, "-c", PROLOGUE + ONE_LAUNCH + script)
        self.assertEqual(run(YOKE, "run", "--trace", file, "--", *command).returncode, -9)
        first, *lines, _ = file.read_text().split("\n")
        names = [json.loads(line.removesuffix(","))["name"] for line in lines]
        self.assertEqual((first, names[0]), ("[", "yoke_trace"))
        self.assertIn("twice", names)
        self.assertNotIn("yoke_end", names)

    def one_launch(self, file: object) -> str:
        command = (sys.executable, "-c", PROLOGUE + ONE_LAUNCH)
        return self.succeed(YOKE, "run", "--trace", file, "--", *command).stderr

    def test_each_process_can_have_its_own_file(self) -> None:
        self.one_launch(self.folder / "%p.json")
        (file,) = self.folder.iterdir()
        self.assertEqual(json.loads(file.read_text())[0]["args"]["process"], int(file.stem))

    def test_a_file_that_cannot_be_written_costs_only_the_trace(self) -> None:
        self.assertIn("cannot write /dev/full: No space left", self.one_launch("/dev/full"))
        file = self.folder / "taken.json"
        file.write_text("another's")
        with file.open() as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            self.assertIn("put %p in the name", self.one_launch(file))
        self.assertEqual(file.read_text(), "another's")
        missing = self.folder / "missing/trace.json"
        self.refuse(
            YOKE, "run", "--trace", missing, "--", "true", saying=["--trace", "No such file"]
        )
