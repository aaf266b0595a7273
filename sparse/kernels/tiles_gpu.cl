// A group has a tile. Its work-items first share the entries, and then the rows. The products are also
// summed in eights and sixty-fours, so that no row takes more than a few dozen steps.

#define SPREAD(i) ((i) + (i) / 32)

typedef struct {
    Value ones[SPREAD(TILE)], eights[SPREAD(TILE / 8)], sixty_fours[TILE / 64];
} Products;

static INLINE Value sum_of(local const Products* products, uint begin, uint end) {
    Value sum = 0;
    if (end - begin >= 24) {
        for (; begin % 8 != 0; ++begin) sum += products->ones[SPREAD(begin)];
        for (; begin % 64 != 0 && begin + 8 <= end; begin += 8) sum += products->eights[SPREAD(begin / 8)];
        for (; begin + 64 <= end; begin += 64) sum += products->sixty_fours[begin / 64];
        for (; begin + 8 <= end; begin += 8) sum += products->eights[SPREAD(begin / 8)];
    }
    for (; begin < end; ++begin) sum += products->ones[SPREAD(begin)];
    return sum;
}

// Ends with a barrier.
static INLINE void sum_in_levels(local Products* products) {
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_local_id(0); i < TILE / 8 * BLOCK_ROWS; i += GROUP) {
        local Products* own = products + i / (TILE / 8);
        Value sum = 0;
        EACH(j, 8) sum += own->ones[SPREAD(i % (TILE / 8) * 8 + j)];
        own->eights[SPREAD(i % (TILE / 8))] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_local_id(0); i < TILE / 64 * BLOCK_ROWS; i += GROUP) {
        local Products* own = products + i / (TILE / 64);
        Value sum = 0;
        EACH(j, 8) sum += own->eights[SPREAD(i % (TILE / 64) * 8 + j)];
        own->sixty_fours[i % (TILE / 64)] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// Where the row of entry `begin` ends.
static INLINE uint end_of_row(global const ushort* rows, uint begin, uint count) {
    uint last = begin, step = 1;
    for (; last + step < count && rows[last + step] == rows[begin]; step *= 2) last += step;
    for (step /= 2; step > 0; step /= 2) {
        if (last + step < count && rows[last + step] == rows[begin]) last += step;
    }
    return last + 1;
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void tiles(PARAMETERS) {
    local Products products[BLOCK_ROWS];
    const Tile tile = STORED(Tile, starts)[get_group_id(0)];
    const uint id = get_local_id(0);
    global const Value* values = STORED(Value, values) + (long)tile.first_entry * AREA;
    global const ColumnIndex* indices = STORED(ColumnIndex, indices) + tile.first_entry;
    global const ushort* marks = STORED(ushort, firsts) + (COO ? tile.first_entry : tile.first_row);
    for (int v = 0; v < VECTORS; ++v) {
        Value own[TILE / GROUP][BLOCK_ROWS];
        EACH(item, TILE / GROUP) {
            const uint e = item * GROUP + id;
            EACH(r, BLOCK_ROWS) own[item][r] = 0;
            if (e < tile.entries)
                add_entry(values + e * AREA, xs, at, tile.first_column + indices[e], v, own[item]);
        }
        if (VECTORS > 1) barrier(CLK_LOCAL_MEM_FENCE);
        EACH(item, TILE / GROUP) EACH(r, BLOCK_ROWS)
        products[r].ones[SPREAD(item * GROUP + id)] = own[item][r];
        sum_in_levels(products);

        if (tile.carry >= 0 && id < BLOCK_ROWS)
            CARRY(tile.carry, v, id) = sum_of(products + id, 0, TILE);
        for (uint i = id; tile.carry < 0 && i < (COO ? tile.entries : tile.rows); i += GROUP) {
            const uint before = i == 0 ? 0 : marks[i - 1];
            if (COO && i > 0 && before == marks[i]) continue;
            const uint begin = COO ? i : before;
            const uint end = COO ? end_of_row(marks, i, tile.entries) : marks[i];
            const uint row = ROW_OF(tile.first_row + (COO ? marks[i] : i));
            EACH(r, BLOCK_ROWS) WRITE_Y(row, r, v, sum_of(products + r, begin, end));
        }
    }
}
