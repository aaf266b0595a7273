#!/usr/bin/python3
"""PyOpenCL's arrays: a kernel of our own, arithmetic, a reduction and a scan, against NumPy."""

import sys

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from pyopencl.scan import InclusiveScanKernel

COUNT = 300_007
GROUP = 128
SOURCE = """
kernel void differences(global const int* in, global int* out, int n) {
    const int i = get_global_id(0);
    if (i < n) out[i] = in[i] - (i > 0 ? in[i - 1] : 0);
}
"""


def differences(queue: cl.CommandQueue, values: cl_array.Array) -> cl_array.Array:
    out = cl_array.empty_like(values)
    kernel = cl.Kernel(cl.Program(queue.context, SOURCE).build(), "differences")
    items = (values.size + GROUP - 1) // GROUP * GROUP
    kernel(queue, (items,), (GROUP,), values.data, out.data, np.int32(values.size))
    return out


def running_sums(queue: cl.CommandQueue, values: cl_array.Array) -> cl_array.Array:
    out = cl_array.empty_like(values)
    InclusiveScanKernel(queue.context, values.dtype, "a + b", neutral="0")(values, out, queue=queue)
    return out


def main() -> int:
    device = cl.get_platforms()[0].get_devices()[0]
    print(f"Device: {device.name}")
    queue = cl.CommandQueue(cl.Context([device]))

    random = np.random.default_rng(1)
    x = random.random(COUNT, dtype=np.float32)
    y = random.random(COUNT, dtype=np.float32)
    n = random.integers(0, 100, COUNT, dtype=np.int32)
    device_x, device_y, device_n = (cl_array.to_device(queue, host) for host in (x, y, n))

    verdicts = {
        "own kernel": np.array_equal(differences(queue, device_n).get(), np.diff(n, prepend=0)),
        "arithmetic": np.allclose((2 * device_x + device_x * device_y).get(), 2 * x + x * y),
        "reduction": cl_array.sum(device_n).get() == n.sum(),
        "scan": np.array_equal(running_sums(queue, device_n).get(), np.cumsum(n)),
    }
    for name, right in verdicts.items():
        print(f"{name}: {'right' if right else 'WRONG'}")
    return 0 if all(verdicts.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
