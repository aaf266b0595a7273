// One pass of a stable merge sort of each row. KEY is an unsigned type, and each key has its first
// place beside it. RUN is the length of the first runs.

#if FIRST_PASS

// A work-item sorts one run.
kernel void NAME(global const KEY* restrict keys, global const int* restrict places,
                 global KEY* restrict sorted_keys, global int* restrict sorted_places, int rows,
                 int length) {
    const long first = (long)get_global_id(0) * RUN;
    if (first >= length || get_global_id(1) >= rows) return;
    const long start = (long)get_global_id(1) * length + first;
    const int count = min(length - first, (long)RUN);

    KEY key[RUN];
    int place[RUN];
    for (int i = 0; i < RUN; ++i) {
        key[i] = i < count ? keys[start + i] : ~(KEY)0;
        place[i] = i < count ? places[start + i] : 0;
    }
    // Swaps of neighbours keep equal keys in order, and need no indexing by data.
#pragma unroll
    for (int round = 0; round < RUN; ++round) {
#pragma unroll
        for (int i = round % 2; i + 1 < RUN; i += 2) {
            const KEY left = key[i], right = key[i + 1];
            const int left_place = place[i], right_place = place[i + 1];
            key[i] = min(left, right);
            key[i + 1] = max(left, right);
            place[i] = right < left ? right_place : left_place;
            place[i + 1] = right < left ? left_place : right_place;
        }
    }
    for (int i = 0; i < RUN; ++i) {
        if (i >= count) break;
        sorted_keys[start + i] = key[i];
        sorted_places[start + i] = place[i];
    }
}

#else

// A work-item writes `piece` elements of the merger of two runs. It finds where they start by
// bisection.
kernel void NAME(global const KEY* restrict keys, global const int* restrict places,
                 global KEY* restrict sorted_keys, global int* restrict sorted_places, int rows,
                 int length, int run, int piece) {
    const long first = (long)get_global_id(0) * piece;
    if (first >= length || get_global_id(1) >= rows) return;
    const long row = (long)get_global_id(1) * length;
    const int start = first & -2L * run;
    const int middle = min((long)start + run, (long)length);
    const int end = min((long)middle + run, (long)length);
    keys += row;
    places += row;

    const int before = first - start;
    int low = max(before - (end - middle), 0);
    int high = min(before, middle - start);
    while (low < high) {
        const int taken = low + (high - low) / 2;
        if (keys[start + taken] <= keys[middle + (before - taken - 1)]) {
            low = taken + 1;
        } else {
            high = taken;
        }
    }
    int left = start + low;
    int right = middle + (before - low);
    const int count = min(length - first, (long)piece);
    for (int i = 0; i < count; ++i) {
        const KEY left_key = keys[min(left, middle - 1)], right_key = keys[min(right, end - 1)];
        const bool takes_left = right == end || (left < middle && left_key <= right_key);
        sorted_keys[row + first + i] = takes_left ? left_key : right_key;
        sorted_places[row + first + i] = places[takes_left ? left : right];
        left += takes_left;
        right += !takes_left;
    }
}

#endif
