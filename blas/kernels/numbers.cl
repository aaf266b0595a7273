// The start of every program. The options HALF, DOUBLE and COMPLEX are each 0 or 1.
// A Value is what arithmetic uses, and a Stored is the same number in a buffer.

#define INLINE inline __attribute__((always_inline, unused))
#define UNROLLED _Pragma("unroll")
#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define PARTS (1 + COMPLEX)

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#else
#define REAL float
#endif
typedef REAL Real;
typedef JOIN(REAL, 2) Real2;
typedef JOIN(REAL, 4) Real4;

// Sixteen bytes of real numbers: the most that a GPU's work-item moves at once.
#if DOUBLE
#define QUAD_REALS 2
typedef double2 Quad;
static INLINE Quad quad_of(const Real* x) {
    return (Quad)(x[0], x[1]);
}
static INLINE void unpack_quad(Quad q, Real* x) {
    x[0] = q.x, x[1] = q.y;
}
#else
#define QUAD_REALS 4
typedef float4 Quad;
static INLINE Quad quad_of(const Real* x) {
    return (Quad)(x[0], x[1], x[2], x[3]);
}
static INLINE void unpack_quad(Quad q, Real* x) {
    x[0] = q.x, x[1] = q.y, x[2] = q.z, x[3] = q.w;
}
#endif

#if COMPLEX
typedef Real2 Value;
static INLINE Value value_from(Real2 parts) {
    return parts;
}
static INLINE Real2 parts_of(Value x) {
    return x;
}
static INLINE Value times(Value a, Value b) {
    return (Value)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}
// Dividing through by the larger part keeps the squares from overflowing.
static INLINE Value over(Value a, Value b) {
    if (fabs(b.y) > fabs(b.x)) {
        a = (Value)(a.y, -a.x);
        b = (Value)(b.y, -b.x);
    }
    const Real ratio = b.y / b.x;
    return (Value)(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
}
#else
typedef Real Value;
static INLINE Value value_from(Real2 parts) {
    return parts.x;
}
static INLINE Real2 parts_of(Value x) {
    return (Real2)(x, 0);
}
static INLINE Value times(Value a, Value b) {
    return a * b;
}
static INLINE Value over(Value a, Value b) {
    return a / b;
}
#endif

static INLINE Value real_value(Real x) {
    return value_from((Real2)(x, 0));
}
static INLINE Value real_part(Value x) {
    return real_value(parts_of(x).x);
}
static INLINE bool is_zero(Real2 scalar) {
    return scalar.x == 0 && scalar.y == 0;
}

static INLINE Value conjugate_if(bool condition, Value x) {
    const Real2 parts = parts_of(x);
    return value_from((Real2)(parts.x, condition ? -parts.y : parts.y));
}

// A real factor must not spread an infinity from one part to the other.
static INLINE Value scaled(Real2 factor, Value x) {
    return !COMPLEX || factor.y == 0 ? factor.x * x : times(value_from(factor), x);
}

#if HALF
typedef ushort Stored;
typedef ushort StoredReal;
#if NVIDIA
static INLINE Value value_of(Stored bits) {
    float x;
    __asm__("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
}
static INLINE Stored stored_of(Value x) {
    ushort bits;
    __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
}
#else
static INLINE Value value_of(Stored bits) {
    return vload_half(0, (const half*)&bits);
}
static INLINE Stored stored_of(Value x) {
    ushort bits;
    vstore_half_rte(x, 0, (half*)&bits);
    return bits;
}
#endif
static INLINE StoredReal stored_real_of(Real x) {
    return stored_of(x);
}
#else
typedef Value Stored;
typedef Real StoredReal;
static INLINE Value value_of(Stored x) {
    return x;
}
static INLINE Stored stored_of(Value x) {
    return x;
}
static INLINE StoredReal stored_real_of(Real x) {
    return x;
}
#endif
