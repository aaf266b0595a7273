"""clinfo asks nearly every question that a platform can be asked. It launches nothing."""

import re

from application import MEMBER_SETS, ApplicationTest
from harness import YOKE

# How clinfo shows a refused query, a reply of the wrong size, and a kernel that did not build.
FAULT = re.compile(r"<.*(error|mismatch).*>|build log", re.IGNORECASE)


class Clinfo(ApplicationTest):
    def report(self, *flags: str) -> str:
        result = self.succeed(YOKE, "run", *MEMBER_SETS[self.member_set], "--", "clinfo", *flags)
        self.assertEqual(result.stderr, "")
        self.assertEqual([row for row in result.stdout.splitlines() if FAULT.search(row)], [])
        return result.stdout

    def test_no_row_has_an_error(self) -> None:
        report = self.report()
        self.assertRegex(report, r"Number of devices +1\n")
        self.assertRegex(report, r"work group size multiple \(kernel\) +[1-9]")
        self.assertRegex(report, r"CL_DEVICE_TYPE_GPU\) +Success \(1\)")

    def test_the_device_has_what_the_other_applications_ask_for(self) -> None:
        report = self.report("--raw")
        self.assertRegex(report, r"CL_DEVICE_PROFILE +FULL_PROFILE\n")
        for feature in ("COMPILER_AVAILABLE", "LINKER_AVAILABLE", "IMAGE_SUPPORT"):
            self.assertIn("CL_TRUE", re.findall(rf"CL_DEVICE_{feature} +(\w+)", report), feature)
