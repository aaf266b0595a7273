// Reading a stage of a factor into local memory, by way of registers. Neighbours read neighbours.

#define FETCHED(extent) (((extent)*DEPTH + THREADS - 1) / THREADS)

// The row and the step of depth of a stage's number `index`. All sizes are powers of two, so the
// place of a work-item's item is that of its id plus a constant, with no carry.
static INLINE uint2 place_of_index(Factor f, uint extent, uint index) {
    return f.is_along_depth ? (uint2)(index / DEPTH, index % DEPTH)
                            : (uint2)(index % extent, index / extent);
}

static INLINE Packed fetch(Factor f, uint2 own, long first_k, uint2 further) {
    f.first_row += element_row(f, own.x);
    first_k += own.y / PARTS;
#if PACKS_HALVES
    if (f.is_plain) return stored_at(f, further.x, first_k, further.y);
#endif
    const Value x = value_at(f, further.x, first_k, further.y);
    return packed_of(part_for(f, x, own.x + further.x, own.y + further.y));
}

static INLINE void fetch_items(Factor f, uint extent, long first_k, long end_k, Packed* fetched) {
    const uint2 own = place_of_index(f, extent, get_local_id(0));
    const int depth = min(end_k - first_k, (long)STAGE_DEPTH) * PARTS;
    const int rows_left = f.rows - (int)own.x, depth_left = depth - (int)own.y;
    UNROLLED for (uint item = 0; item < FETCHED(extent); ++item) {
        const uint2 further = place_of_index(f, extent, item * THREADS);
        fetched[item] = 0;
        if ((int)further.x < rows_left && (int)further.y < depth_left)
            fetched[item] = fetch(f, own, first_k, further);
    }
}

static INLINE void fetch_stage(Factor f, uint extent, long first_k, long end_k, Packed* fetched) {
    if (!STRUCTURED || is_plain_at(f, first_k, STAGE_DEPTH))
        fetch_items(as_plain(f), extent, first_k, end_k, fetched);
    else
        fetch_items(f, extent, first_k, end_k, fetched);
}

static INLINE void store_stage(Factor f, uint extent, const Packed* fetched, local Packed* stage) {
    if (get_local_id(0) >= extent * DEPTH) return;
    const uint2 own = place_of_index(f, extent, get_local_id(0));
    UNROLLED for (uint item = 0; item < FETCHED(extent); ++item) {
        const uint2 at = own + place_of_index(f, extent, item * THREADS);
        stage[place_in_stage(at.x, at.y, extent, f.is_left)] = fetched[item];
    }
}
