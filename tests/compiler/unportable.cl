// Each line of the kernel relies on something that only some compilers accept.

inline int plain_inline(void) { return 1; }
extern inline int extern_inline(void) { return 2; }
int declared_first(void);
__inline int declared_first(void) { return 3; }

typedef struct { float2 parts; } Complex;
float length(Complex z) { return length(z.parts); }
static uint rotate(uint a, uint b) { return a + b; }
int __attribute__((overloadable)) max(int a, int b, int c) { return max(max(a, b), c); }

static implicit_int(void) { return 8; }

#undef M_E
#define FLT_DIG 10
#define MINUS -

kernel void dot(global ulong* a) {
    const int M_E = 9;
    const Complex z = {(float2)(0, 4)};
    a[0] = plain_inline();
    a[1] = extern_inline();
    a[2] = declared_first();
    a[3] = length(z) + 0.5f;
    a[4] = rotate(2u, 3u);
    a[5] = max(4, 6, 5);
    a[6] = dot((float2)(1, 2), (float2)(3, 2));
    a[7] = (implicit_int)();
    a[8] = M_E;
    a[9] = FLT_DIG;
    const ulong address = a;
    a[10] = address == (ulong)a ? 10-MINUS 1 : 0;
}
