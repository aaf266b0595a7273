"""The auto policy on real members. A busy machine changes its choices, but never the answers.

Members are made slow by emulation, so that launches are long without keeping a core busy.
"""

import json
import os
import sys
from unittest import mock

from harness import BUILD, PROLOGUE, WORKLOADS, YOKE, ProgramTest

SLOW_PAIR = ("--members", "cpu:threads=1:slow=40,cpu:threads=1:slow=40")

# A group's number is in each result, and later groups do more.
CHURN = """
churn = kernel('''kernel void churn(global const uint* in, global uint* out, uint slope) {
    const uint i = get_global_id(0);
    uint x = in[i] + in[i == 0 ? 0 : i - 1] + get_group_id(0) * get_num_groups(0);
    for (uint round = 0; round < 1 + slope * (i >> 10); ++round) x = x * (2 * x + 1) + round;
    out[i] = x;
}''')
def churned(values, slope):
    i = np.arange(len(values), dtype=np.uint32)
    x = values + values[np.maximum(i, 1) - 1] + (i >> 6) * np.uint32(len(values) >> 6)
    for round in range(1 + slope * ((len(values) - 1) >> 10)):
        x = np.where(round < 1 + slope * (i >> 10), x * (2 * x + 1) + np.uint32(round), x)
    return x
values = np.arange(1 << 16, dtype=np.uint32)
def run(launches, slope, queue=queue):
    a, b, expected = buffer(values), buffer(values), values
    for _ in range(launches):
        churn(queue, values.shape, (64,), a, b, np.uint32(slope))
        a, b = b, a
    queue.finish()
    for _ in range(launches):
        expected = churned(expected, slope)
    assert (read(a, values) == expected).all()
"""


def launches_in(events):
    return [launch["args"] for launch in events["launch"]]


def members_of(launch):
    return {share["member"] for share in launch["shares"]}


class Auto(ProgramTest):
    def setUp(self):
        super().setUp()
        self.forgetful = ("--policy", "auto:history=off")
        # A program that comes from PyOpenCL's cache has other keys in ours than its source has.
        self.enterContext(mock.patch.dict(os.environ, PYOPENCL_NO_CACHE="1"))

    def compile_ahead(self, members, script):
        """Fills the cache, so that no member is left out for want of code."""
        self.traced((*members, "--policy", "static"), script)

    def test_a_long_first_launch_is_shared_out_in_pieces(self):
        for pair in ("cpu:slow=40,cpu:slow=40", "cpu:slow=100,libpocl:slow=20:memory=private"):
            members = ("--members", pair)
            with self.subTest(members):
                script = CHURN + "run(1, 40)"
                self.compile_ahead(members, script)
                (launch,) = launches_in(self.traced((*members, *self.forgetful), script))
                self.assertEqual(members_of(launch), {0, 1})
                self.assertGreater(len(launch["shares"]), 4)
                self.assertEqual(sum(share["groups"] for share in launch["shares"]), 1024)

    def test_pieces_that_would_meet_stay_on_one_member(self):
        script = """
last = kernel('''kernel void last(global uint* out) {
    uint x = get_global_id(0);
    for (uint round = 0; round < 1000; ++round) x = x * (2 * x + 1) + round;
    out[get_global_id(0)] = x;
    if (get_local_id(0) == 0) out[1 << 16] = 7;
}''')
x = np.arange(1 << 16, dtype=np.uint32)
out = cl.Buffer(context, 0, x.nbytes + 4)
last(queue, x.shape, (64,), out)
for round in range(1000): x = x * (2 * x + 1) + np.uint32(round)
expected = np.append(x, np.uint32(7))
assert (read(out, expected) == expected).all()
"""
        (launch,) = launches_in(self.traced((*SLOW_PAIR, *self.forgetful), script))
        self.assertEqual(members_of(launch), {0})

    def test_pieces_never_write_to_memory_that_was_lent_read_only(self):
        script = """
import ctypes, mmap
pages = np.frombuffer(mmap.mmap(-1, values.nbytes), np.uint32)
pages[:] = values
flags = cl.mem_flags.READ_ONLY | cl.mem_flags.USE_HOST_PTR
a, b = cl.Buffer(context, flags, hostbuf=pages), buffer(values)
address, size = ctypes.c_void_p(pages.ctypes.data), ctypes.c_size_t(values.nbytes)
assert ctypes.CDLL(None).mprotect(address, size, mmap.PROT_READ) == 0
churn(queue, values.shape, (64,), a, b, np.uint32(40))
assert (read(b, values) == churned(values, 40)).all()
"""
        command = ("--", sys.executable, "-c", PROLOGUE + CHURN + script)
        cold = self.folder / "cache"
        self.succeed(YOKE, "run", *SLOW_PAIR, *command, YOKE_CACHE_DIR=cold)

    def test_kernels_that_print_or_keep_addresses_stay_on_the_lead(self):
        script = """
program = cl.Program(context, '''
uint spin(uint x) { for (uint i = 0; i < 20000; ++i) x = x * (2 * x + 1) + i; return x; }
kernel void keep(global uint* target, global ulong* address) { *address = (ulong)target; }
kernel void follow(global ulong* address, global uint* other) {
    *other = spin(*other);
    ++*(global uint*)*address;
}
kernel void say(global uint* other) {
    other[get_global_id(0)] = spin(get_global_id(0));
    printf("%d ", (int)get_global_id(0));
}''').build()
queues, one = [queue, cl.CommandQueue(context)], np.zeros(1, np.uint32)
sets = [[buffer(np.zeros(32, np.uint32)) for _ in range(3)] for _ in queues]
program.say(queue, (32,), (1,), sets[0][2]).wait()
for (target, address, _) in sets: program.keep(queue, (1,), (1,), target, address).wait()
for _ in range(40):
    for each, (_, address, other) in zip(queues, sets):
        program.follow(each, (1,), (1,), address, other)
for each in queues: each.finish()
assert [read(target, one)[0] for target, _, _ in sets] == [40, 40]
"""
        command = ("--", sys.executable, "-c", PROLOGUE + script)
        result = self.succeed(YOKE, "run", *SLOW_PAIR, *self.forgetful, *command)
        self.assertEqual(result.stdout.split(), [str(item) for item in range(32)])

    def test_a_deep_queue_is_split_once_its_first_launches_have_been_timed(self):
        script = CHURN + "run(30, 1)"
        self.compile_ahead(SLOW_PAIR, script)
        launches = launches_in(self.traced((*SLOW_PAIR, *self.forgetful), script))
        self.assertGreater(sum(launch["split"] for launch in launches[1:]), 0)

    def test_independent_launches_go_to_different_members(self):
        script = """
spin = kernel('''kernel void spin(global uint* state) {
    uint x = *state;
    for (uint round = 0; round < 100000; ++round) x = x * 1664525u + (x >> 31);
    *state = x;
}''')
queues = QUEUES
states = [buffer(np.ones(1, np.uint32)) for _ in range(2)]
events = [[], []]
for step in range(50):
    for which in range(2):
        events[which] = [spin(queues[which], (1,), (1,), states[which], wait_for=events[which])]
    if step % 10 == 2: cl.wait_for_events(events[0] + events[1])
cl.wait_for_events(events[0] + events[1])
x = 1
for _ in range(50 * 100000): x = (x * 1664525 + (x >> 31)) & 0xffffffff
assert [read(state, np.ones(1, np.uint32))[0] for state in states] == [x, x]
"""
        out_of_order = "cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE"
        for queues in (
            "[queue, cl.CommandQueue(context)]",
            f"[cl.CommandQueue(context, properties={out_of_order})] * 2",
        ):
            with self.subTest(queues):
                two_groups = "spin(queue, (2,), (1,), buffer(np.ones(1, np.uint32)))"
                self.compile_ahead(SLOW_PAIR, script.split("queues =")[0] + two_groups)
                events = self.traced(
                    (*SLOW_PAIR, *self.forgetful), script.replace("QUEUES", queues)
                )
                members = [members_of(launch) for launch in launches_in(events)]
                self.assertGreater(members.count({1}), 5)

    def test_an_upload_goes_on_beside_its_launchs_kernel(self):
        script = """
values = np.arange(1 << 18, dtype=np.uint32)
a = cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=values.copy())
b, expected = cl.Buffer(context, 0, values.nbytes), churned(values + np.uint32(4), 1)
for _ in range(4):
    mapped, _ = cl.enqueue_map_buffer(queue, a, 3, 0, values.shape, np.uint32)
    mapped += 1
    mapped.base.release()
    churn(queue, values.shape, (64,), a, b, np.uint32(1)).wait()
assert (read(b, values) == expected).all()
"""
        self.compile_ahead(SLOW_PAIR, CHURN + "run(1, 0)")
        events = self.traced(("--members", "cpu:link=16M:slow=20", *self.forgetful), CHURN + script)
        last = launches_in(events)[-1]["command"]
        uploads, kernels = (
            [event for event in events[kind] if event["args"].get("command") == last]
            for kind in ("upload", "kernel")
        )
        self.assertEqual(sum(upload["args"]["bytes"] for upload in uploads), 1 << 20)
        self.assertLess(kernels[0]["ts"], uploads[-1]["ts"])

    def test_small_launches_leave_a_member_that_is_slow_to_answer(self):
        # Emulation makes the lead's every launch pass through one more thread.
        script = """
step = kernel("kernel void step(global uint* a) { a[get_global_id(0)] += get_local_id(0); }")
a = buffer(np.zeros(64, np.uint32))
for _ in range(3000): step(queue, (64,), (32,), a).wait()
assert (read(a, np.zeros(64, np.uint32)) == np.arange(64) % 32 * 3000).all()
"""
        members = ("--members", "cpu:threads=1:link=8G,cpu:threads=1")
        self.compile_ahead(members, script.replace("3000", "1"))
        launches = launches_in(self.traced((*members, *self.forgetful), script))
        self.assertEqual(members_of(launches[0]), {0})
        self.assertGreater([members_of(launch) for launch in launches].count({1}), 1000)

    def predicts_first_launch(self, *options):
        script = PROLOGUE + CHURN + "run(3, 0)"
        file, cache = self.folder / "trace.json", self.folder / "cache"
        command = ("--trace", file, "--", sys.executable, "-c", script)
        self.succeed(YOKE, "run", *options, *command, YOKE_CACHE_DIR=cache)
        launches = (event for event in json.loads(file.read_text()) if event.get("cat") == "launch")
        return "predicted_us" in min(launches, key=lambda launch: launch["ts"])["args"]

    def test_what_it_learns_is_kept_for_the_same_members_only(self):
        pair = ("--members", "cpu,cpu")
        self.assertFalse(self.predicts_first_launch(*pair))
        self.assertTrue(self.predicts_first_launch(*pair))
        self.assertFalse(self.predicts_first_launch(*pair, *self.forgetful))
        self.assertFalse(self.predicts_first_launch("--members", "cpu,cpu:slow=2"))

        entries = [path for path in (self.folder / "cache/auto").rglob("*") if path.is_file()]
        self.assertEqual(len(entries), 4)
        for entry in entries:
            entry.write_bytes(entry.read_bytes()[:-20])
        self.assertFalse(self.predicts_first_launch(*pair))

    def test_every_workload_and_mix_is_right_while_it_learns(self):
        for members in ("cpu:slow=30,cpu:slow=50", "cpu:slow=30:link=1G,libpocl:slow=10"):
            options = ("--members", members, *self.forgetful, "--")
            with self.subTest(members):
                self.succeed(YOKE, "run", *options, WORKLOADS, "--size", "test", "--repeats", "2")
                self.succeed(YOKE, "run", *options, BUILD / "bin/yoke-mixes", "--size", "test")

    def test_a_bad_parameter_is_refused(self):
        self.refuse(YOKE, "env", "--policy", "auto:history=2", saying=["history", "on or off"])
