// What the kernels for GPUs share.

// A matrix that is too large for the cache is STREAMED, so that it does not push x out.
#if NVIDIA >= 70 && STREAMED
#define ONCE "ld.global.cs"
#if DOUBLE
#define REAL_TYPE ".f64"
#define REAL_REGISTER "=d"
#else
#define REAL_TYPE ".f32"
#define REAL_REGISTER "=f"
#endif

static INLINE Value value_once(global const Value* at) {
    Real re, im = 0;
#if COMPLEX
    __asm__(ONCE ".v2" REAL_TYPE " {%0,%1}, [%2];" : REAL_REGISTER(re), REAL_REGISTER(im) : "l"((ulong)at));
#else
    __asm__(ONCE REAL_TYPE " %0, [%1];" : REAL_REGISTER(re) : "l"((ulong)at));
#endif
    return value_from((Real2)(re, im));
}

static INLINE uint index_once(global const ColumnIndex* at) {
    uint index;
#if NARROW
    __asm__(ONCE ".u16 %0, [%1];" : "=r"(index) : "l"((ulong)at));
#else
    __asm__(ONCE ".u32 %0, [%1];" : "=r"(index) : "l"((ulong)at));
#endif
    return index;
}
#else
static INLINE Value value_once(global const Value* at) { return *at; }
static INLINE uint index_once(global const ColumnIndex* at) { return *at; }
#endif

// Gives the first of every `count` neighbours, at most 32, their total. The whole group must call it.
#if NVIDIA >= 70 && GROUP % 32 == 0
static INLINE Value total_of_neighbours(Value sum, int count, local Value* unused) {
    UNROLLED for (int distance = count / 2; distance > 0; distance /= 2) {
        union {
            Value value;
            uint words[sizeof(Value) / 4];
        } other = {sum};
        EACH(i, sizeof(Value) / 4)
        __asm__ volatile("shfl.sync.down.b32 %0, %0, %1, 31, -1;" : "+r"(other.words[i]) : "r"(distance));
        sum += other.value;
    }
    return sum;
}
#else
static INLINE Value total_of_neighbours(Value sum, int count, local Value* room) {
    if (count == 1) return sum;
    local Value* own = room + get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    *own = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 1; i < count && get_local_id(0) % count == 0; ++i) sum += own[i];
    return sum;
}
#endif
