/* `before` holds what `size` bytes of `buffer` were, from `start` on. `start` and `chunk_size` are
   multiples of 16. */

kernel void flag_changes(global const uchar* buffer, ulong start, ulong size,
                         global const uchar* before, ulong chunk_size, global uchar* flags) {
    const ulong at = get_global_id(0) * 16;
    global const uchar* now = buffer + start;
    bool has_changed = false;
    if (at + 16 <= size) {
        has_changed = any(*(global const uint4*)(now + at) != *(global const uint4*)(before + at));
    } else {
        for (ulong i = at; i < size; ++i) has_changed |= now[i] != before[i];
    }
    if (has_changed) flags[at / chunk_size] = 1;
}

kernel void take_changes(global uchar* buffer, ulong start, ulong size, global const uchar* before,
                         ulong cell_size, global const uchar* theirs) {
    const ulong begin = get_global_id(0) * cell_size;
    const ulong end = min(begin + cell_size, size);
    bool has_changed = false;
    for (ulong i = begin; i < end; ++i) has_changed |= theirs[i] != before[i];
    if (!has_changed) return;
    for (ulong i = begin; i < end; ++i) buffer[start + i] = theirs[i];
}
