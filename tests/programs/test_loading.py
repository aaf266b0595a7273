"""What loaders need of the library, and what it must leave alone in the process."""

import sys

from harness import EXAMPLES, LIBRARY, POCL, YOKE, ProgramTest

SAXPY = EXAMPLES / "saxpy"

# Opens the library as a loader does.
AS_LOADER = f"""
import ctypes as c, _ctypes, os
library = c.CDLL({str(LIBRARY)!r})
library.clGetExtensionFunctionAddress.restype = c.c_void_p
def find(name):
    address = library.clGetExtensionFunctionAddress(name.encode())
    return c.CFUNCTYPE(c.c_int)(address)
platform = c.c_void_p()
assert find('clIcdGetPlatformIDsKHR')(1, c.byref(platform), None) == 0
"""


class Loaders(ProgramTest):
    def script(self, text: str) -> None:
        self.succeed(sys.executable, "-c", AS_LOADER + text)

    def test_ocl_icd_finds_yoke_by_folder_file_or_library(self) -> None:
        (self.folder / "yoke.icd").write_text(f"{LIBRARY}\n")
        for way in (self.folder, f"{self.folder}/", self.folder / "yoke.icd", LIBRARY):
            with self.subTest(way):
                self.assertIn("Device: Yoke", self.succeed(SAXPY, OCL_ICD_VENDORS=way).stdout)

    def test_other_loaders_are_given_yoke_alone_and_their_drivers_become_members(self) -> None:
        (self.folder / "pocl.icd").write_text(POCL)
        show = ("sh", "-c", 'echo "$OCL_ICD_FILENAMES,$OCL_ICD_VENDORS,$YOKE_VENDORS"')
        loader = {"OCL_ICD_FILENAMES": "libother.so", "OCL_ICD_VENDORS": f"{self.folder}/"}
        result = self.succeed(YOKE, "run", "--", *show, **loader)
        self.assertEqual(result.stdout, f"{LIBRARY},{LIBRARY},libother.so:{self.folder}/\n")

    def test_the_first_export_gives_the_other_two_and_a_suffix(self) -> None:
        self.script("""
suffix = c.create_string_buffer(64)
CL_PLATFORM_ICD_SUFFIX_KHR = 0x0920
assert find('clGetPlatformInfo')(platform, CL_PLATFORM_ICD_SUFFIX_KHR, c.c_size_t(64), suffix,
                                 None) == 0
assert suffix.value
""")

    def test_every_slot_is_filled_and_later_ones_refuse(self) -> None:
        self.script("""
known = 149  # In OpenCL 3.0.
table = c.cast(platform, c.POINTER(c.POINTER(c.c_void_p)))[0]
assert all(table[slot] for slot in range(known + 16))
CL_INVALID_OPERATION = -59
assert c.CFUNCTYPE(c.c_int)(table[known])() == CL_INVALID_OPERATION
""")

    def test_loading_starts_nothing_and_closing_unloads_nothing(self) -> None:
        self.script("""
assert len(os.listdir('/proc/self/task')) == 1
_ctypes.dlclose(library._handle)
maps = open('/proc/self/maps').read()
assert 'libyoke.so' in maps and 'libpocl' not in maps and 'libOpenCL' not in maps
""")


class Signals(ProgramTest):
    def test_handlers_are_left_alone_unless_a_members_driver_takes_them(self) -> None:
        script = """
import ctypes as c, faulthandler, signal, numpy as np, pyopencl as cl
def handlers():
    actions = {number: (c.c_void_p * 32)() for number in range(1, 32)}
    for number, action in actions.items():
        c.CDLL(None).sigaction(number, None, action)
    return {number: action[0] for number, action in actions.items()}
faulthandler.enable()
before = handlers()
context = cl.Context(cl.get_platforms()[0].get_devices())
program = cl.Program(context, 'kernel void k(global int* p) { *p = 1; }').build(cache_dir=False)
program.k(cl.CommandQueue(context), (1,), None, cl.Buffer(context, 0, 4)).wait()
changed = [signal.Signals(n).name for n, handler in handlers().items() if handler != before[n]]
assert not changed, changed
"""
        options = ("--vendors", POCL, "--members", "cpu")
        self.succeed(YOKE, "run", *options, "--", sys.executable, "-c", script)
