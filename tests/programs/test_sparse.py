"""yoke spmv and yoke solve."""

import gzip
import json
import xml.etree.ElementTree as xml

import numpy as np
from harness import YOKE, ProgramTest

THREE = ("--members", "cpu,cpu,cpu", "--policy", "static")


def read_array(path):
    lines = [line.split() for line in path.read_text().splitlines() if not line.startswith("%")]
    numbers = np.array([complex(*map(float, line)) for line in lines[1:]])
    return numbers.reshape(int(lines[0][1]), int(lines[0][0])).T


class Sparse(ProgramTest):
    def setUp(self):
        super().setUp()
        self.out = self.folder / "out.mtx"

    def file(self, name, kind, *lines):
        path = self.folder / name
        path.write_text("\n".join((f"%%MatrixMarket matrix {kind}", *lines, "")))
        return path

    def chain(self, n, name="chain.mtx"):
        entries = [f"{i} {i} 4" for i in range(1, n + 1)] + [f"{i + 1} {i} -1" for i in range(1, n)]
        return self.file(name, "coordinate real symmetric", f"{n} {n} {2 * n - 1}", *entries)

    def test_spmv_multiplies_by_ones_or_by_given_vectors(self):
        a = self.file("a.mtx", "coordinate integer general", "2 3 3", "1 1 2", "1 3 5", "2 2 -1")
        packed = self.folder / "a.mtx.gz"
        packed.write_bytes(gzip.compress(a.read_bytes()))
        result = self.succeed(YOKE, "spmv", packed, "--members", "cpu", "--output", self.out)
        self.assertRegex(
            result.stdout, r"(?s)2 by 3, 3 entries, double.*Cocktail: .*since.*GFLOP/s"
        )
        self.assertEqual(read_array(self.out).tolist(), [[7], [-1]])

        x = self.file("x.mtx", "array complex general", "2 2", "1 1", "2 0", "0 0", "0 3")
        options = ("--transpose", "--precision", "single", "--format", "ELL", *THREE)
        self.succeed(YOKE, "spmv", "--x", x, a, "--output", self.out, *options)
        self.assertEqual(read_array(self.out).tolist(), [[2 + 2j, 0], [-2, -3j], [5 + 5j, 0]])

    def test_only_the_needed_part_of_x_moves(self):
        stats = self.folder / "stats.json"
        self.succeed(YOKE, "spmv", self.chain(30000), "--format", "csr", "--stats", stats, *THREE)
        matrix_bytes, x_bytes = 90000 * 10 + 30000 * 2, 30000 * 8
        # New buffers go to the lead.
        for member in json.loads(stats.read_text())["members"][1:]:
            self.assertLess(member["bytes_in"], 1.05 * (matrix_bytes + x_bytes) / 3)
            self.assertLess(member["peak_bytes"], matrix_bytes / 2 + 2 * x_bytes)

    def test_all_formats_are_compared_and_a_name_stays_text_in_the_plot(self):
        plot = self.folder / "plot.svg"
        a = self.chain(3000, "<b>&.mtx")
        result = self.succeed(YOKE, "spmv", a, "--members", "cpu", "--all-formats", "--plot", plot)
        for name in ("dia", "bdia", "ell", "sell", "csr", "coo", "hyb", "bcsr", "bell", "sbell"):
            self.assertRegex(result.stdout, f"(?m)^{name} +{name.replace('hyb', 'ell')}")
        picture = xml.parse(plot).getroot()
        self.assertIn("<b>&.mtx", "".join(picture.itertext()))
        cells = sum(node.get("d", "").count("M") for node in picture.iter())
        self.assertEqual(cells, 3 * 256 - 2)

    def test_solve_shows_progress_and_its_status_says_whether_it_converged(self):
        a = self.chain(3000)
        result = self.succeed(YOKE, "solve", a, "--output", self.out, *THREE)
        self.assertIn("CG with Jacobi converged", result.stdout)
        self.assertRegex(result.stderr, r"iteration +2 +residual")
        self.assertAlmostEqual(read_array(self.out)[1500, 0], 0.5, places=6)
        self.refuse(YOKE, "solve", a, "--max-iterations", "1", "--method", "bicgstab", saying=[])

    def test_bad_input_is_named(self):
        wide = self.file("wide.mtx", "coordinate real general", "1 2 1", "1 2 1")
        broken = self.file("broken.mtx", "coordinate real general", "2 2 2", "1 1 1", "3 1 1")
        self.refuse(YOKE, "spmv", broken, saying=["broken.mtx:4"])
        self.refuse(YOKE, "solve", wide, saying=["must be square"])
        self.refuse(YOKE, "spmv", wide, "--x", self.chain(3), saying=["--x", "needs 2 rows"])
        self.refuse(YOKE, "spmv", wide, "--format", "jad", saying=["--format", "sbell"])
        self.refuse(YOKE, "spmv", wide, "--block", "9x9", saying=["--block"])
        self.refuse(YOKE, "spmv", wide, "--output", self.folder / "no/out", saying=["--output"])
