"""Prints a file written by --stats as two tables."""

import json
import sys
from pathlib import Path


def show(file: Path) -> None:
    stats = json.loads(file.read_text())
    all_groups = sum(member["groups"] for member in stats["members"])
    width = max(len(row["name"]) for row in stats["members"] + stats["kernels"])

    print(f"\n{'Member':{width}}  Work-groups  Share  Busy (ms)  In (MB)  Out (MB)")
    for member in stats["members"]:
        print(
            f"{member['name']:{width}}  {member['groups']:11,}"
            f"  {member['groups'] / all_groups:5.0%}  {member['busy_ms']:9.1f}"
            f"  {member['bytes_in'] / 1e6:7.1f}  {member['bytes_out'] / 1e6:8.1f}"
        )
    print(f"\n{'Kernel':{width}}  Launches  Split")
    for kernel in stats["kernels"]:
        reason = kernel["whole_reason"] and f"  (whole: {kernel['whole_reason']})"
        counts = f"{kernel['launches']:8}  {kernel['split_launches']:5}"
        print(f"{kernel['name']:{width}}  {counts}{reason}")


if __name__ == "__main__":
    show(Path(sys.argv[1]))
