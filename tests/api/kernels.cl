// The kernels that the API tests share, so that drivers build one program.

kernel void add(global uint* data, uint amount) {
    data[get_global_id(0)] += amount;
}

kernel void combine(global uint* out, global const uint* a, global const uint* b) {
    const size_t i = get_global_id(0);
    out[i] = a[i] * 3 + b[i];
}

// Slow enough to be still running while the host goes on.
kernel void churn(global uint* data, uint rounds) {
    uint value = data[get_global_id(0)];
    for (uint i = 0; i < rounds; ++i) value = (value ^ value >> 7) * 1664525 + 1;
    data[get_global_id(0)] = value;
}

kernel void smooth(global uint* out, global const uint* in, int count) {
    const int i = get_global_id(0);
    out[i] = in[max(i - 1, 0)] + 2 * in[i] + in[min(i + 1, count - 1)];
}

kernel void reverse(global uint* out, global const uint* in) {
    out[get_global_size(0) - 1 - get_global_id(0)] = in[get_global_id(0)];
}

kernel void keep_odd(global uint* out, global const uint* in) {
    const size_t i = get_global_id(0);
    if (in[i] & 1) out[i] = in[i];
}

kernel void every_third_byte(global uchar* out, global const uint* in) {
    out[3 * get_global_id(0) + 1] = in[get_global_id(0)];
}

kernel void gather(global uint* out, global const uint* in, uint count) {
    out[get_global_id(0)] = in[in[get_global_id(0)] % count];
}

// Items that meet at one address all store the same value.
kernel void scatter(global uint* out, global const uint* in, uint count) {
    out[in[get_global_id(0)] % count] = count;
}

kernel void histogram(global uint* bins, global const uint* in) {
    atomic_inc(&bins[in[get_global_id(0)] % 8]);
}

kernel void take_ticket(global uint* next, global uint* tickets) {
    tickets[get_global_id(0)] = atomic_inc(next);
}

kernel void sum_groups(global uint* sums, global const uint* in, local uint* scratch) {
    const size_t item = get_local_id(0);
    scratch[item] = in[get_global_id(0)];
    for (size_t reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < reach) scratch[item] += scratch[item + reach];
    }
    if (item == 0) sums[get_group_id(0)] = scratch[0];
}

constant uint primes[4] = {2, 3, 5, 7};

kernel void weigh(global uint* restrict out, constant uint* weights, global const uint* extra) {
    const size_t i = get_global_id(0);
    out[i] = primes[i % 4] * weights[i % 4] + (extra ? extra[i] : 1000);
}

typedef struct {
    char tag;
    long wide;
    short parts[3];
} Record;

kernel void by_value(global long* out, char tiny, Record record, float3 point, ushort2 pair) {
    global long* mine = out + 8 * get_global_id(0);
    mine[0] = tiny;
    mine[1] = record.tag;
    mine[2] = record.wide;
    mine[3] = record.parts[2];
    mine[4] = point.x;
    mine[5] = point.z;
    mine[6] = pair.y;
    mine[7] = get_num_groups(0);
}

kernel __attribute__((reqd_work_group_size(16, 1, 1))) void rotate_in_group(global uint* data) {
    local uint held[16];
    held[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = held[(get_local_id(0) + 1) % 16];
}

// Each of the next three kernels writes, for every item, get_work_dim and then seven answers for
// each of three axes.

#define POSITION(axis) (get_global_id(axis) - get_global_offset(axis))
#define ANSWERS_OF_ITEM(out) \
    (out + 22 * ((POSITION(2) * get_global_size(1) + POSITION(1)) * get_global_size(0) + POSITION(0)))
#define ANSWER(to, axis)               \
    (to)[0] = get_global_id(axis);     \
    (to)[1] = get_global_size(axis);   \
    (to)[2] = get_global_offset(axis); \
    (to)[3] = get_local_id(axis);      \
    (to)[4] = get_local_size(axis);    \
    (to)[5] = get_group_id(axis);      \
    (to)[6] = get_num_groups(axis)

kernel void ask_directly(global uint* out) {
    global uint* mine = ANSWERS_OF_ITEM(out);
    mine[0] = get_work_dim();
    ANSWER(mine + 1, 0);
    ANSWER(mine + 8, 1);
    ANSWER(mine + 15, 2);
}

void answer_axis(global uint* to, uint axis) {
    ANSWER(to, axis);
}

void answer_all(global uint* mine) {
    mine[0] = get_work_dim();
    for (uint axis = 0; axis < 3; ++axis) answer_axis(mine + 1 + 7 * axis, axis);
}

kernel void ask_in_helpers(global uint* out) {
    answer_all(ANSWERS_OF_ITEM(out));
}

kernel void ask_in_called_kernel(global uint* out) {
    ask_directly(out);
}

kernel void reverse_in_groups(global uint* data) {
    local uint tile[16];
    global uint* part = data + get_group_id(0) * 16;
    event_t copied = async_work_group_copy(tile, part, 16, 0);
    wait_group_events(1, &copied);
    part[get_local_id(0)] = tile[15 - get_local_id(0)];
}
