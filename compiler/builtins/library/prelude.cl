// The library is compiled once for each scalar type T, which has BITS bits, as does the unsigned U.
//
// Each exported function is the built-in of that name whose first argument is a T. It must compile
// to one basic block that touches no memory, because it is widened instruction by instruction. For
// a built-in with a second result behind a pointer, NAME_stored gives that result.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#define TEXT_OF(x) #x
#define TEXT(x) TEXT_OF(x)
#define NAMED(name) __asm__(name) __attribute__((const))
#define SIGN_BIT ((U)1 << (BITS - 1))

// Unlike `?:`, these evaluate both sides and so never leave a branch.
static inline __attribute__((unused)) T choose(bool condition, T yes, T no) {
    return condition ? yes : no;
}

static inline __attribute__((unused)) int choose_int(bool condition, int yes, int no) {
    return condition ? yes : no;
}
