"""yoke tune, and the BLAS's use of what it stores."""

import json

from harness import BUILD, YOKE, ProgramTest


class Tune(ProgramTest):
    def setUp(self):
        super().setUp()
        self.table = self.folder / "data/yoke/tuning.json"

    def test_it_stores_a_winner_for_each_kind_of_member_and_size(self):
        result = self.succeed(
            *(YOKE, "tune", "--members", "cpu:threads=1,cpu:threads=1", "--sizes", "96,40x50x60x3"),
            *("--precisions", "single", "--seconds", "20", "--only", "blas"),
            XDG_DATA_HOME=self.folder / "data",
        )
        self.assertIn("[2/2]", result.stderr)
        self.assertNotIn("dropped", result.stderr)
        entries = json.loads(self.table.read_text())["gemm"]
        self.assertEqual(
            [entry["shape"] for entry in entries],
            [
                {"rows": 96, "columns": 96, "depth": 96, "batch": 1},
                {"rows": 40, "columns": 50, "depth": 60, "batch": 3},
            ],
        )

    def test_it_times_every_sparse_format_however_short_the_time(self):
        options = ("--only", "sparse", "--precisions", "single", "--seconds", "0")
        self.succeed(YOKE, "tune", "--members", "cpu", *options, "--table", self.table)
        entries = json.loads(self.table.read_text())["spmv"]
        self.assertEqual(len({entry["format"] for entry in entries if entry["seconds"] > 0}), 9)

    def test_bad_requests_are_refused_and_a_foreign_file_is_kept(self):
        self.refuse(YOKE, "tune", "--sizes", "5x5", saying=["--sizes", "MxNxK"])
        self.refuse(YOKE, "tune", "--sizes", "99999", saying=["2^30"])
        self.refuse(YOKE, "tune", "--precisions", "quad", saying=["complex-double"])
        notes = self.folder / "notes.json"
        notes.write_text('{"mine": 1}')
        self.refuse(YOKE, "tune", "--table", notes, saying=["notes.json", "not a tuning table"])
        self.assertEqual(notes.read_text(), '{"mine": 1}')

    def test_the_library_warns_of_a_bad_table_and_is_still_right(self):
        bad = self.folder / "bad.json"
        bad.write_text("{")
        tests = (BUILD / "tests/blas_core_tests", "--gtest_filter=Typed.Blocks*")
        result = self.succeed(YOKE, "run", "--members", "cpu", "--", *tests, YOKE_TUNING=bad)
        self.assertIn("bad.json cannot be used", result.stderr)
        self.assertIn("[  PASSED  ] 1 test", result.stdout)
