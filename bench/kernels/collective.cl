#define GROUP 256

// Leaves one sum a group. A second launch, of one group, adds those.
kernel void reduce_sum(global const uint* in, global uint* sums, uint n) {
    local uint partial[GROUP];
    const uint lane = get_local_id(0);
    uint sum = 0;
    for (uint i = get_global_id(0); i < n; i += get_global_size(0)) sum += in[i];
    partial[lane] = sum;
    for (uint stride = GROUP / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < stride) partial[lane] += partial[lane + stride];
    }
    if (lane == 0) sums[get_group_id(0)] = partial[0];
}

// Leaves one sum a group, for the host to add.
kernel void dot_product(global const float* a, global const float* b, global float* sums, int n,
                        local float* products) {
    const int i = get_global_id(0), lane = get_local_id(0);
    products[lane] = i < n ? a[i] * b[i] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int active = get_local_size(0) >> 1; active > 0; active >>= 1) {
        if (lane < active) products[lane] += products[lane + active];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lane == 0) sums[get_group_id(0)] = products[0];
}

// Blelloch's exclusive scan of each block of 2 * GROUP values.
kernel void scan_blocks(global const uint* in, global uint* out, global uint* totals, int n) {
    local uint tree[2 * GROUP];
    const int lane = get_local_id(0);
    const int low = get_group_id(0) * 2 * GROUP + lane, high = low + GROUP;
    tree[lane] = low < n ? in[low] : 0;
    tree[lane + GROUP] = high < n ? in[high] : 0;

    for (int stride = 1; stride <= GROUP; stride *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        const int right = 2 * stride * (lane + 1) - 1;
        if (right < 2 * GROUP) tree[right] += tree[right - stride];
    }
    if (lane == 0) {
        totals[get_group_id(0)] = tree[2 * GROUP - 1];
        tree[2 * GROUP - 1] = 0;
    }
    for (int stride = GROUP; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        const int right = 2 * stride * (lane + 1) - 1;
        if (right < 2 * GROUP) {
            const uint left_total = tree[right - stride];
            tree[right - stride] = tree[right];
            tree[right] += left_total;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (low < n) out[low] = tree[lane];
    if (high < n) out[high] = tree[lane + GROUP];
}

kernel void scan_add_offsets(global uint* values, global const uint* offsets, int n) {
    const int i = get_global_id(0);
    if (i < n) values[i] += offsets[i / (2 * GROUP)];
}

// The lower index of the pair that a work-item compares.
uint pair_start(uint item, uint stride) {
    return 2 * item - (item & (stride - 1));
}

// The bitonic stages of lengths `first` to `last`, for strides that stay within a block.
kernel void bitonic_block(global uint* keys, uint first, uint last) {
    local uint block[2 * GROUP];
    const uint lane = get_local_id(0);
    const uint base = get_group_id(0) * 2 * GROUP;
    block[lane] = keys[base + lane];
    block[lane + GROUP] = keys[base + lane + GROUP];

    for (uint length = first; length <= last; length *= 2) {
        for (uint stride = min(length / 2, (uint)GROUP); stride > 0; stride /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            const uint i = pair_start(lane, stride);
            const uint a = block[i], b = block[i + stride];
            if ((a > b) == (((base + i) & length) == 0)) {
                block[i] = b;
                block[i + stride] = a;
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    keys[base + lane] = block[lane];
    keys[base + lane + GROUP] = block[lane + GROUP];
}

kernel void bitonic_step(global uint* keys, uint length, uint stride) {
    const uint i = pair_start(get_global_id(0), stride);
    const uint a = keys[i], b = keys[i + stride];
    const bool rising = (i & length) == 0;
    keys[i] = rising ? min(a, b) : max(a, b);
    keys[i + stride] = rising ? max(a, b) : min(a, b);
}

// A group has one work-item for each of the 256 bins.
kernel void histogram(global const uchar* bytes, global uint* bins, uint n) {
    local uint counts[256];
    const uint lane = get_local_id(0);
    counts[lane] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&counts[bytes[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[lane], counts[lane]);
}
