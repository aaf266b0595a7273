"""Runs tests on three members with separate memories, and checks that their kernels did split.

Usage: check_split.py YOKE PROGRAM [ARGUMENT...]
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# Between them they cover each way of writing a kernel.
MUST_SPLIT = {
    "subtract",
    "reduce",
    "reduce_parts",
    "arg_min",
    "product",
    "sparse_product",
    "push",
    "reduce_by_key_parts",
    "reduce_by_key_merge",
    "scan",
    "sort_runs",
    "merge_runs",
}

yoke, *command = sys.argv[1:]
with tempfile.TemporaryDirectory() as folder:
    file = Path(folder) / "stats.json"
    options = ["--members", "cpu,cpu,cpu", "--policy", "static", "--stats", file]
    subprocess.run([yoke, "run", *options, "--", *command], check=True)
    stats = json.loads(file.read_text())

kernels = stats["kernels"]
split = {re.sub(r"_[0-9a-f]{6}$", "", k["name"]) for k in kernels if k["split_launches"]}
reasons = {k["whole_reason"] for k in kernels}
print(f"{sum(k['split_launches'] > 0 for k in kernels)} of {len(kernels)} kernels split")
assert not MUST_SPLIT - split, f"these never split: {MUST_SPLIT - split}"
assert reasons <= {"", "it has one work-group"}, reasons
assert not any(k["replayed_launches"] for k in kernels)
assert all(member["groups"] > 0 for member in stats["members"])
