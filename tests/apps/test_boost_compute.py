"""Boost.Compute's algorithms against the standard library's."""

from application import ApplicationTest


class BoostCompute(ApplicationTest):
    def check(self, suite: str, *splits: str) -> None:
        self.launch(self.cpp_client("boost_compute"), f"--gtest_filter={suite}.*", splits=splits)

    def test_transforms_and_reductions(self) -> None:
        self.check("Numeric", "copy", "reduce", "local_scan")

    def test_sorts(self) -> None:
        self.check("Sorts", "count")

    def test_searches_and_selections(self) -> None:
        self.check("Selections", "transform_if_write_counts")
