// Level 1, element by element. The work is one of the names tested below.

static INLINE Real rotm_entry(global const Stored* param, Vector at, int index) {
    return parts_of(value_of(param[at.first + index])).x;
}

// `sizes` has the vectors' and a tile's. Axis 1 is the batch.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void map_vectors(
    long8 tiles, long2 sizes, Real2 alpha, Real2 beta, global Stored* xs, Vector x,
    global Stored* ys, Vector y, global Stored* zs, Vector z, global const BatchEntry* batch) {
    const Range block =
        block_of(range_of(tiles.s04, sizes.y, sizes.x), get_group_id(0), GROUP * ITEMS);
#if BATCHED
    const BatchEntry entry = batch[tiles.s1 + get_group_id(1)];
    alpha = entry.alpha;
    x.first += entry.offsets[0];
    y.first += entry.offsets[1];
    if (is_zero(alpha)) return;
#endif
#ifdef ROTM
    const Real flag = rotm_entry(zs, z, 0);
    if (flag == -2) return;
    const Real h11 = flag == 0 ? 1 : rotm_entry(zs, z, 1);
    const Real h21 = flag > 0 ? -1 : rotm_entry(zs, z, 2);
    const Real h12 = flag > 0 ? 1 : rotm_entry(zs, z, 3);
    const Real h22 = flag == 0 ? 1 : rotm_entry(zs, z, 4);
#endif

    // All loads come before any store, which might alias them, so that they are in flight together.
    const long first = block.x + get_local_id(0);
    Value new_x[ITEMS], new_y[ITEMS];
    UNROLLED for (int item = 0; item < ITEMS; ++item) {
        const long i = first + item * GROUP;
        if (i >= block.y) continue;
        const Value a = vector_element(xs, x, i);
#if defined SCAL
        new_x[item] = scaled(alpha, a);
#elif defined COPY
        new_y[item] = a;
#else
        const Value b = vector_element(ys, y, i);
#endif
#if defined SWAP
        new_x[item] = b;
        new_y[item] = a;
#elif defined AXPY
        new_y[item] = scaled(alpha, a) + b;
#elif defined ROT
        new_x[item] = alpha.x * a + scaled(beta, b);
        new_y[item] = alpha.x * b - scaled((Real2)(beta.x, -beta.y), a);
#elif defined ROTM
        new_x[item] = h11 * a + h12 * b;
        new_y[item] = h21 * a + h22 * b;
#elif defined HAD
        new_x[item] = scaled(alpha, times(a, b));
        if (!is_zero(beta)) new_x[item] += scaled(beta, vector_element(zs, z, i));
#endif
    }
    UNROLLED for (int item = 0; item < ITEMS; ++item) {
        const long i = first + item * GROUP;
        if (i >= block.y) continue;
#if defined HAD
        zs[place_in_vector(z, i)] = stored_of(new_x[item]);
#elif !defined COPY && !defined AXPY
        xs[place_in_vector(x, i)] = stored_of(new_x[item]);
#endif
#if !defined HAD && !defined SCAL
        ys[place_in_vector(y, i)] = stored_of(new_y[item]);
#endif
    }
}
