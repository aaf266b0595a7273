// Copies the factors into scratch memory, stage by stage, as a core wants them in local memory.
// Edges, transposition, structure and conjugation all end here.

// A group takes PACKED_STAGES stages of one strip.
static INLINE void pack_strip(Product p, Factor f, Range rows, uint extent, local uint4* stage,
                              global Packed* strips) {
    if (rows.x >= rows.y) return;
    const Range all = (Range)(p.depth_begin, p.depth_end);
    const int2 needed = stages_in(p, STRUCTURED ? overlap(all, reach(f.view, rows)) : all);
    const int first = max(needed.x, (int)get_group_id(1) * PACKED_STAGES);
    const int end = min(needed.y, ((int)get_group_id(1) + 1) * PACKED_STAGES);
    global uint4* strip =
        (global uint4*)(strips + place_of_strip(p, get_group_id(0), get_num_groups(0), extent));
    for (int index = first; index < end; ++index) {
        Packed fetched[FETCHED(ROWS > COLUMNS ? ROWS : COLUMNS)];
        fetch_stage(f, extent, p.depth_begin + (long)index * STAGE_DEPTH, p.depth_end, fetched);
        barrier(CLK_LOCAL_MEM_FENCE);
        store_stage(f, extent, fetched, (local Packed*)stage);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED for (uint i = 0; i < STAGE_CHUNKS(extent); i += THREADS) {
            const uint chunk = i + get_local_id(0);
            if (chunk < STAGE_CHUNKS(extent))
                strip[(long)index * STAGE_CHUNKS(extent) + chunk] = stage[chunk];
        }
    }
}

kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void pack_left(PRODUCT_PARAMETERS,
                                                                           global Packed* strips) {
    local uint4 stage[STAGE_CHUNKS(ROWS)];
    SELECT_FROM_BATCH(get_group_id(2));
    const Range rows = block_of(rows_of(p, tiles), get_group_id(0), ROWS / PARTS);
    pack_strip(p, factor_of(as, p.a, rows, true), rows, ROWS, stage, strips);
}

kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void pack_right(PRODUCT_PARAMETERS,
                                                                            global Packed* strips) {
    local uint4 stage[STAGE_CHUNKS(COLUMNS)];
    SELECT_FROM_BATCH(get_group_id(2));
    const Range columns = block_of(columns_of(p, tiles), get_group_id(0), COLUMNS);
    pack_strip(p, factor_of(bs, p.b, columns, false), columns, COLUMNS, stage, strips);
}
