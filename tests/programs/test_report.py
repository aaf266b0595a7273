"""yoke report, on traces that are made up here and on a real one."""

import gzip
import json
import random
from html.parser import HTMLParser

from harness import EXAMPLES, YOKE, ProgramTest, run

FIRST_MEMBER_TRACK = 2
END = {"ph": "M", "name": "yoke_end", "args": {"end_us": 1000}}


def header(names=("big", "small"), **changes):
    sizes = {"peak_rate": 1, "weight": 1, "compute_units": 1, "capacity_bytes": 1}
    members = [{"name": name, "kind": "engine", **sizes} for name in names]
    args = {"format": "yoke-trace", "version": 1, "program": "app", "policy": "auto", "lead": 0}
    return {"ph": "M", "name": "yoke_trace", "args": {**args, "members": members, **changes}}


def event(category, name, start, length, **args):
    return {"ph": "X", "cat": category, "name": name, "ts": start, "dur": length, "args": args}


def kernel(name, start, length, member=0):
    return event("kernel", name, start, length, member=member, groups=1)


def launch(name, start, length, groups, **args):
    shares = [{"member": member, "groups": count} for member, count in enumerate(groups)]
    shape = {"dimensions": 1, "offset": [0, 0, 0], "global": [8, 1, 1], "local": [1, 1, 1]}
    origin = {"command": 1, "queue": 1, "thread": 1, "enqueued_us": 0, "policy": "auto"}
    plan = {"split": len(groups) > 1, "shares": shares}
    return event("launch", name, start, length, **shape, **origin, **plan, **args)


def as_text(*events):
    return "[\n" + ",\n".join(json.dumps(one) for one in events) + "\n]\n"


# Out of order, with two kernels that overlap on the first member.
RUN = (
    kernel("scale", 300, 400),
    kernel("scale", 100, 400),
    event("upload", "upload", 100, 300, member=1, bytes=3000),
    kernel("scale", 300, 200, member=1),
    event("download", "download", 1000, 100, member=1, bytes=500),
    launch("scale", 300, 400, [8], predicted_us=300, reason="it is too small"),
    launch("scale", 100, 400, [4, 4], predicted_us=500),
    event("host", "merge", 700, 50),
)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.tags and self.tags[-1][1].get("id") == "data" and data.strip():
            self.data = json.loads(data)


class Report(ProgramTest):
    def setUp(self):
        super().setUp()
        self.trace = self.folder / "run.json"
        self.html = self.folder / "run.html"

    def report(self, text):
        self.trace.write_text(text)
        return self.succeed(YOKE, "report", self.trace), Page(self.html.read_text())

    def test_sums_up_time_shares_traffic_and_reasons(self):
        result, page = self.report(as_text(header(), *RUN, END))
        lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
        for line in (
            "app under auto: 1 of 2 launches split, in 1.00 ms",
            "0 big 60% 0% 40% 0 B 0 B",
            "1 small 20% 30% 50% 3.00 kB 500 B",
            "scale 2 1 800 µs 75/25 25%",
            "On the host: merge 50.0 µs",
            "scale (1×, 400 µs): it is too small",
        ):
            self.assertIn(line, lines)
        self.assertEqual(result.stderr, "")
        steps = page.data["kernels"][0]["steps"]
        self.assertEqual([step["shares"] for step in steps], [[0.5, 0.5], [1, 0]])
        self.assertEqual([span[0] for span in page.data["spans"]], [1, 2, 2, 5, 6, 7])

    def test_agrees_with_the_statistics_of_a_real_run(self):
        options = ("--members", "cpu,cpu", "--policy", "static", "--trace", self.trace)
        _, members, kernels = self.on_yoke(options, EXAMPLES / "heat")
        self.assertEqual(self.succeed(YOKE, "report", self.trace).stderr, "")
        data = Page(self.html.read_text()).data
        self.assertEqual(
            [(one["uploads"]["bytes"], one["downloads"]["bytes"]) for one in data["members"]],
            [(one["bytes_in"], one["bytes_out"]) for one in members],
        )
        self.assertEqual(
            {data["labels"][one["label"]]: one["total"]["split"] for one in data["kernels"]},
            {name: one["split_launches"] for name, one in kernels.items()},
        )

    def test_names_stay_text_and_the_page_loads_nothing(self):
        name = '</script><!--<img src=x onerror=alert(1)>{data}"\\\x1b]0;\x07\x9b\u202e\né\0'
        shown = name.partition("\x1b")[0] + r"\x1b]0;\x07\xc2\x9b\xe2\x80\xae\x0aé\x00"
        _, plain = self.report(as_text(header(), *RUN, END))
        events = (launch(name, 0, 5, [1], reason=name), event("host", name, 0, 5))
        result, page = self.report(as_text(header([name], program=name, policy=name), *events, END))
        self.assertNotRegex(result.stdout, "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
        self.assertIn(f"{shown} under {shown}:", result.stdout)
        self.assertEqual(page.tags, plain.tags)
        self.assertEqual(page.data["labels"], [shown])
        self.assertEqual(page.data["kernels"][0]["reasons"][0]["text"], shown)
        addresses = [
            attrs[key] for _, attrs in page.tags for key in ("src", "href") if key in attrs
        ]
        self.assertEqual(addresses, ["data:,"])

    def test_columns_line_up_under_wide_and_combining_characters(self):
        result, _ = self.report(as_text(header(["日本e\u0301", "abcde"]), END))
        first, second = result.stdout.splitlines()[3:5]
        self.assertEqual(first.removeprefix("0 日本e\u0301"), second.removeprefix("1 abcde"))

    def test_a_long_trace_gives_a_bounded_page_with_exact_totals(self):
        events = [kernel("tiny", 10 * step, 4) for step in range(90_000)]
        events += [launch("tiny", 10 * step, 4, [1], reason=str(step)) for step in range(1000)]
        events += [launch(f"k{index}", 0, 1, [1]) for index in range(1500)]
        events.append(kernel("long", 0, 900_000, member=1))
        random.Random(1).shuffle(events)
        _, page = self.report(
            as_text(header(), events.pop(), launch("tiny", 0, 4, [1]), *events, END)
        )
        self.assertLess(self.html.stat().st_size, 2_000_000)
        spans = [span for span in page.data["spans"] if span[0] == FIRST_MEMBER_TRACK]
        self.assertLessEqual(len(spans), 40_000)
        self.assertEqual(sum(span[4] for span in spans), 90_000)
        self.assertEqual(page.data["spans"][-1][2:], [0, 900_000, 1])
        self.assertEqual(page.data["members"][0]["working"], 360_000)
        self.assertEqual(page.data["launches"]["launches"], 2501)
        tiny = page.data["kernels"][0]
        self.assertLessEqual(len(tiny["steps"]), 128)
        self.assertEqual(sum(step["launches"] for step in tiny["steps"]), 1001)
        self.assertEqual(sum(reason["count"] for reason in tiny["reasons"]), 1001)
        self.assertLessEqual(len(tiny["reasons"]), 7)

    def test_a_truncated_trace_gives_what_is_there_and_says_so(self):
        text = as_text(header(), *RUN, END)
        last_launch = text.rindex("\n", 0, text.rindex('"launch"'))
        for offset in (-1, 0, 1, 2, 4, 60):
            for ending in ("", "\n"):
                result, page = self.report(text[: last_launch + offset] + ending)
                self.assertIn("truncated", result.stderr)
                self.assertIn("0 of 1 launches", result.stdout)
                self.assertTrue(page.data["truncated"])
        self.assertIn("0 of 0 launches", self.report(as_text(header()))[0].stdout)

    def test_layout_and_unknown_additions_change_nothing(self):
        expected, _ = self.report(as_text(header(), *RUN, END))
        events = [header(extra=[{}]), event("future", "x", 0, 5000), *RUN, END]
        for text in (
            json.dumps(events),
            json.dumps(events, indent=2, sort_keys=True),
            "\ufeff" + as_text(*events).replace("\n", "\r\n"),
        ):
            self.assertEqual(self.report(text)[0].stdout, expected.stdout)

    def test_a_bad_trace_gets_its_cause_and_no_page(self):
        good = as_text(header(), *RUN, END)
        for text, words in (
            ("", "empty"),
            ("kernel void f() {}", "not a trace"),
            ('{"version": 1, "members": []}', "--stats"),
            (as_text(*RUN), "not Yoke's header"),
            (good[:40], "truncated"),
            (as_text(header(version=2, members=7)), "format 2"),
            (as_text(header(lead=2)), "line 2: 'lead' names no member"),
            (as_text(header(["m"] * 65)), "1 to 64 members"),
            (as_text(header(), kernel("k", 0, 1, member=2)), "line 3: 'member' names no member"),
            (as_text(header(), kernel("k", 0, -1)), "'dur' is negative"),
            (as_text(header(), kernel("k", 1e300, 1)), "'ts' is out of range"),
            (as_text(header(), kernel(7, 0, 1)), "'name' is not text"),
            (good.replace('"bytes": 500', '"b": 5'), "line 7: 'bytes' is missing"),
            (good.replace('"bytes": 500', '"bytes" 5'), "line 7: an event is not valid JSON"),
            (good.replace('"merge"', '"merge'), "line 10: a string is not closed"),
            (good + good, "more after"),
            (good.replace("3000", "[" * 100_000), "32 levels"),
            (good.replace("3000", " " * 17_000_000), "16 MiB"),
        ):
            self.trace.write_text(text)
            self.refuse(YOKE, "report", self.trace, saying=["run.json", words])
        self.trace.write_bytes(gzip.compress(good.encode()))
        self.refuse(YOKE, "report", self.trace, saying=["compressed"])
        self.refuse(YOKE, "report", self.folder, saying=["cannot read", "directory"])
        self.refuse(YOKE, "report", self.folder / "none", saying=["No such file"])
        self.assertFalse(self.html.exists())

    def test_the_page_goes_where_it_is_asked_to_but_not_over_the_trace(self):
        self.trace.write_text(as_text(header(), *RUN, END))
        self.refuse(YOKE, "report", self.trace, "--html", self.trace, saying=["replace the trace"])
        self.refuse(YOKE, "report", self.trace, "--html", self.html / "x", saying=["--html"])
        piped = 'cat run.json | "$0" report /dev/stdin "$@"'
        self.assertIn("needs --html", run("sh", "-c", piped, YOKE, cwd=self.folder).stderr)
        self.succeed("sh", "-c", piped, YOKE, "--html", "page", cwd=self.folder)
        self.assertEqual(Page((self.folder / "page").read_text()).data["program"], "app")
