// The few built-in functions that a kernel needs when Clang compiles it to PTX with no library.

#define BUILT_IN __attribute__((overloadable, always_inline))
#define ALONG(axis, name)                                  \
    (uint)(axis == 0   ? __nvvm_read_ptx_sreg_##name##_x() \
           : axis == 1 ? __nvvm_read_ptx_sreg_##name##_y() \
                       : __nvvm_read_ptx_sreg_##name##_z())

BUILT_IN size_t get_local_id(uint axis) {
    return ALONG(axis, tid);
}
BUILT_IN size_t get_group_id(uint axis) {
    return ALONG(axis, ctaid);
}
BUILT_IN size_t get_num_groups(uint axis) {
    return ALONG(axis, nctaid);
}
BUILT_IN void barrier(cl_mem_fence_flags flags) {
    __nvvm_bar_sync(0);
}
BUILT_IN long max(long a, long b) {
    return a > b ? a : b;
}
BUILT_IN long min(long a, long b) {
    return a < b ? a : b;
}
BUILT_IN uint min(uint a, uint b) {
    return a < b ? a : b;
}
