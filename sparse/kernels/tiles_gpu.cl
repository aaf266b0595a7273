// A group has a tile. Its work-items first share the entries, and then the rows. Beside a long row the
// products are also summed in eights and sixty-fours, so that none takes more than a few dozen steps.

#define SPREAD(i) ((i) + (i) / 32)
#define ITEMS (TILE / GROUP)
#define LONG_ROW 32

typedef struct {
    Value ones[SPREAD(TILE)], eights[SPREAD(TILE / 8)], sixty_fours[TILE / 64];
} Products;

static INLINE Value sum_of(local const Products* products, uint begin, uint end) {
    Value sum = 0;
    if (end - begin >= LONG_ROW) {
        for (; begin % 8 != 0; ++begin) sum += products->ones[SPREAD(begin)];
        for (; begin % 64 != 0 && begin + 8 <= end; begin += 8) sum += products->eights[SPREAD(begin / 8)];
        for (; begin + 64 <= end; begin += 64) sum += products->sixty_fours[begin / 64];
        for (; begin + 8 <= end; begin += 8) sum += products->eights[SPREAD(begin / 8)];
    }
    for (; begin < end; begin += 4) {
        Value four[4];
        EACH(i, 4) four[i] = begin + i < end ? products->ones[SPREAD(begin + i)] : real_value(0);
        sum += (four[0] + four[1]) + (four[2] + four[3]);
    }
    return sum;
}

// Ends with a barrier.
static INLINE void sum_in_levels(local Products* products) {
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
static INLINE uint end_of_row(local const ushort* rows, uint begin, uint count) {
    uint last = begin, step = 1;
    for (; last + step < count && rows[last + step] == rows[begin]; step *= 2) last += step;
    for (step /= 2; step > 0; step /= 2) {
        if (last + step < count && rows[last + step] == rows[begin]) last += step;
    }
    return last + 1;
}

// A work-item's part of TILE of the tile's entries, from `first` on. All its loads are in flight together.
static INLINE void multiply_entries(global const char* restrict store, Part part, Tile tile, uint first,
                                    global const Value* restrict xs, Vectors at, int v,
                                    Value products[ITEMS][BLOCK_ROWS]) {
    const long own = (long)tile.first_entry + first + get_local_id(0);
    const int left = tile.entries - first - get_local_id(0);
    uint columns[ITEMS];
    Value a[ITEMS][AREA], x[ITEMS][BLOCK_COLUMNS];
    EACH(item, ITEMS)
    columns[item] = item * GROUP < left ? index_once(STORED(ColumnIndex, indices) + own + item * GROUP) : 0;
    EACH(item, ITEMS) EACH(e, AREA) {
        global const Value* value = STORED(Value, values) + (own + item * GROUP) * AREA + e;
        a[item][e] = item * GROUP >= left ? real_value(0) : AREA == 1 ? value_once(value) : *value;
    }
    EACH(item, ITEMS) EACH(c, BLOCK_COLUMNS)
    x[item][c] = item * GROUP < left ? x_in_block(xs, at, tile.first_column + columns[item], c, v) : real_value(0);
    EACH(item, ITEMS) EACH(r, BLOCK_ROWS) {
        products[item][r] = 0;
        EACH(c, BLOCK_COLUMNS) products[item][r] += entry_product_of(a[item][r * BLOCK_COLUMNS + c], x[item][c]);
    }
}

// The total of the group, for its first work-item.
static INLINE Value total_of_group(Value sum, local Value* room) {
    const uint id = get_local_id(0), neighbours = GROUP < 32 ? GROUP : 32;
    sum = total_of_neighbours(sum, neighbours, room);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id % neighbours == 0) room[id / neighbours] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id == 0) EACH(i, GROUP / neighbours - 1) sum += room[i + 1];
    return sum;
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void tiles(PARAMETERS) {
    local Products products[BLOCK_ROWS];
    local ushort marks[TILE];
    const Tile tile = STORED(Tile, starts)[get_group_id(0)];
    const uint id = get_local_id(0), mark_count = COO ? tile.entries : tile.rows;
    for (int v = 0; v < VECTORS; ++v) {
        Value own[ITEMS][BLOCK_ROWS];
        if (tile.rows == 0) {
            Value sums[BLOCK_ROWS];
            EACH(r, BLOCK_ROWS) sums[r] = 0;
            for (uint first = 0; first < tile.entries; first += TILE) {
                multiply_entries(store, part, tile, first, xs, at, v, own);
                EACH(item, ITEMS) EACH(r, BLOCK_ROWS) sums[r] += own[item][r];
            }
            EACH(r, BLOCK_ROWS) {
                const Value sum = total_of_group(sums[r], products->ones);
                if (id == 0) WRITE_PIECE(tile, r, v, sum);
            }
            continue;
        }

        global const ushort* stored_marks = STORED(ushort, firsts) + (COO ? tile.first_entry : tile.first_row);
        ushort own_marks[ITEMS];
        EACH(item, ITEMS) own_marks[item] = item * GROUP + id < mark_count ? stored_marks[item * GROUP + id] : 0;
        multiply_entries(store, part, tile, 0, xs, at, v, own);
        if (VECTORS > 1) barrier(CLK_LOCAL_MEM_FENCE);
        EACH(item, ITEMS) {
            if (item * GROUP < mark_count) marks[item * GROUP + id] = own_marks[item];
            EACH(r, BLOCK_ROWS) products[r].ones[SPREAD(item * GROUP + id)] = own[item][r];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (tile.longest >= LONG_ROW) sum_in_levels(products);

        for (uint i = id; i < mark_count; i += GROUP) {
            const uint before = i == 0 ? 0 : marks[i - 1];
            if (COO && i > 0 && before == marks[i]) continue;
            const uint begin = COO ? i : before;
            const uint end = COO ? end_of_row(marks, i, tile.entries) : marks[i];
            const uint row = ROW_OF(tile.first_row + (COO ? marks[i] : i));
            EACH(r, BLOCK_ROWS) WRITE_Y(row, r, v, sum_of(products + r, begin, end));
        }
    }
}
