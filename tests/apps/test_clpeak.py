"""clpeak checks no results, so this checks that every measurement is made and is a number.

Its kernels share one program, which uses `half`. PoCL 3.1 cannot build that, so none splits.
"""

import re

from application import ApplicationTest

WIDTHS = (1, 2, 4, 8, 16)


class Clpeak(ApplicationTest):
    def measure(self, flags: str, rows: int, kernels: list[str]) -> None:
        # clpeak gives a GPU twelve times the work that it gives a CPU.
        as_cpu = ("--device-type", "cpu")
        output = self.launch("clpeak", *flags.split(), runs=kernels, options=as_cpu)
        self.assertNotRegex(output, r"(?i)skipped|\(-\d+\)")
        results = output.partition("Clock frequency")[2].partition("\n")[2]
        figures = [float(figure) for figure in re.findall(r" : +(\S+)", results)]
        self.assertEqual(len(figures), rows, output)
        self.assertTrue(all(figure > 0 for figure in figures), output)
        # A map that copies nothing is quicker than clpeak's clock can tell.
        self.assertNotRegex(re.sub(r".*enqueue(Map|Unmap).*", "", results), r"\binf\b")

    def test_global_bandwidth(self) -> None:
        offsets = ("local", "global")
        kernels = [f"global_bandwidth_v{n}_{offset}_offset" for n in WIDTHS for offset in offsets]
        self.measure("--global-bandwidth", 5, kernels)

    def test_single_precision(self) -> None:
        self.measure("--compute-sp", 5, [f"compute_sp_v{n}" for n in WIDTHS])

    def test_half_and_double_precision(self) -> None:
        self.measure("--compute-dp", 10, [f"compute_dp_v{n}" for n in WIDTHS])

    def test_integers(self) -> None:
        self.measure("--compute-integer", 5, [f"compute_integer_v{n}" for n in WIDTHS])

    def test_24_bit_integers(self) -> None:
        self.measure("--compute-intfast", 5, [f"compute_intfast_v{n}" for n in WIDTHS])

    def test_transfers_and_launch_latency(self) -> None:
        self.measure("--transfer-bandwidth --kernel-latency", 9, [])
