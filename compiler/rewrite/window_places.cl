/* Where a kernel finds its data in windows. `$` stands for a prefix that the program does not use.

   A linear window is described by the distance from its allocation to the argument. */
__global void* $move_global(__global const volatile void* base, long bytes) {
    return (__global char*)base + bytes;
}

__constant void* $move_constant(__constant const volatile void* base, long bytes) {
    return (__constant char*)base + bytes;
}

/* The kernel sees a pitched window's buffer at a made-up address, whose top 16 bits no real one
   has. s0 is the first row's offset in the buffer, to which the kernel adds that address. s1 to s3
   divide by the pitch, s4 is the gap between rows, s5 the place of the spare bytes, and s6 the
   argument's offset in the buffer. */
typedef __global const volatile char* $bytes_t;

$bytes_t $place($bytes_t address, $bytes_t base, ulong8 window) {
    ulong offset = (ulong)address - window.s0;
    uint row = (uint)((ulong)((uint)(offset >> window.s1) + 1) * (uint)window.s2 >> window.s3);
    ulong place = offset - row * window.s4;
    return base + (place < window.s5 ? place : window.s5);
}

$bytes_t $place_if_inside($bytes_t address, $bytes_t base, ulong8 window) {
    return ((ulong)address ^ window.s0) >> 48 == 0 ? $place(address, base, window) : address;
}

/* `at` is a macro that places an address in the windows that it may belong to. */
#define $past(at, pointer, bytes) ((__typeof__(&*(pointer)))at(($bytes_t)(pointer) + (bytes)))
#define $pointer(at, pointer) $past(at, pointer, 0)
#define $object(at, object) (*$past(at, &(object), 0))
#define $vload(f, at, step, index, pointer) f(0, $past(at, pointer, (size_t)(index) * step))
#define $vstore(f, at, step, value, index, pointer) \
    f(value, 0, $past(at, pointer, (size_t)(index) * step))
