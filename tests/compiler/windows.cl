/* Every way to reach memory. Each buffer is a matrix of 112 words a row, in which a work-item has a
   cell of 16 words. */
#define CELL (get_global_id(1) * 112 + get_global_id(0) * 16)
#define KERNEL(name) kernel void name(global uint* out, global uint* a, global uint* b)

typedef global uint* const FixedPointer;
typedef struct { uint first; ushort pair[2]; uint2 vector; } Record;
typedef struct { global uint* words; } View;

KERNEL(updates) {
    size_t i = CELL;
    out[i] = a[i] + *(b + i + 1) + (i + 2)[a];
    out[i + 1] += b[i]++ - --(a[i + 3]);
    (out[i + 2]) = out[i + 3] = a[i + (b[i + (a[i + 4] & 7)] & 7)];
    out[(void)0, i + 4] = as_uint(as_float(a[i + 5] >> 9)) + sizeof a[0] + (b[i + 2] ?: 1);
    out[i + 5] = &a[i + 9] - &a[i];
    for (global uint *p = out + i + 8, *q = a + i, *end = p + 4; p < end;) *p++ = *q++;
    a += i;
    out[i + 6] = *++a;
}

KERNEL(components) {
    global uint4* to = (global uint4*)(out + CELL);
    global const uint4* from = (global const uint4*)&a[CELL];
    to[0] = from[1].wzyx;
    to[1].xz = from[0].hi;
    to[1].lo.y++;
    to[2][1] += from[2][b[CELL] & 3];
    to->w = from->x;
    ((global uchar*)to)[49] = ((global const uchar16*)from)[3].s7;
}

KERNEL(structs) {
    global Record* to = (global Record*)(out + CELL);
    global Record* from = (global Record*)(a + CELL);
    Record copy = from[1];
    to[0] = copy;
    to[1] = *from;
    to[2].pair[1] = from->pair[b[CELL] & 1];
    (to + 2)->vector.y ^= (*from).first;
    global ushort* decayed = from[3].pair;
    to[3].first = decayed[1] + (Record){1, {2, 3}}.pair[0];
    to[3].first += ((global struct { uint x; }*)b)[CELL].x;
}

KERNEL(builtins) {
    size_t i = CELL;
    vstore4(vload4(i / 4, a) + vload2(1, b + i + 1).xyxy, i / 4, out);
    vstore3(vload3((i + 2) / 3, b), 1, out + i + 1);
    vstore_half2_rtz(vloada_half3(i / 2, (global half*)a).x > 1 ? (float2)(1, 2) : (float2)(3, 4),
                     i + 7, (global half*)out);
    atomic_add(out + i + 8, atomic_xchg(&a[i + 15], 7));
    atomic_cmpxchg((volatile global int*)out + i + 9, out[i + 9], b[i]);
    out[i + 10] = 8 * frexp((float)(a[i] & 255), (global int*)out + i + 11);
    modf((a[i] & 255) / 4.0f, (global float*)&out[i + 12]);
}

KERNEL(copies) {
    local uint staged[16];
    event_t done = async_work_group_copy(staged, a + CELL, 16, 0);
    wait_group_events(1, &done);
    done = async_work_group_copy(out + CELL + 1, staged + 3, 12, 0);
    wait_group_events(1, &done);
}

uint fetch(global const uint* restrict from, size_t i);
static global uint* advanced(global uint* p) { return p + CELL; }
__attribute__((overloadable)) void put(global uint* to, uint value) { *to = value; }
__attribute__((overloadable)) void put(uint* to, uint value) { *to = value; }
uint fetch_twice(global const uint* from) { return fetch(from, CELL) + fetch(from, CELL + 1); }
uint fetch(global const uint* restrict from, size_t i) { return from[i]; }
void redirect(global uint** p, global uint* to) { *p = to; }

KERNEL(helpers) {
    uint own;
    put(&own, fetch_twice(a) - fetch_twice(b));
    put(advanced(out), own);
    *advanced(out + 1) = advanced(b)[2];
}

KERNEL(choices) {
    size_t i = CELL;
    global uint* chosen = a[i] & 1 ? a : b;
    global uint* table[] = {a, b, out};
    global uint* moved = a;
    redirect(&moved, b);
    View view = {a[i] & 2 ? b : a};
    out[i] = chosen[i] + table[b[i] % 3][i + 9] + moved[i + 2] + view.words[i + 3];
    out[i + 1] = *(global uint*)((size_t)(b + i) + 4) + (size_t)(a + i) % 16;
    for (int step = 0; step < 3; ++step) {
        global uint* old = a;
        a[i + 4] += b[i + 5];
        a = b;
        b = old;
    }
}

kernel void qualifiers(FixedPointer, global const uint* restrict const, global volatile uint*);
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void qualifiers(
    FixedPointer out, global const uint* restrict const a, global volatile uint b[]) {
#pragma OPENCL FP_CONTRACT OFF
#pragma unroll
    for (int j = 0; j < 2; ++j) out[CELL + j] = a[CELL + j] + b[CELL];
}

KERNEL(calls_kernels) {
    updates(out, b, a);
    components(a, out, b);
    structs(b, a, out);
    builtins(a, b, out);
    helpers(b, out, a);
    choices(out, a, b);
    out[CELL + 15] = get_group_id(0) + get_global_size(1);
}

KERNEL(step) {out[CELL]=a[CELL];}
