// For rows that no part has visited yet.
kernel void scale_rows(PARAMETERS) {
    if (get_global_id(0) >= at.rows) return;
    EACH(v, VECTORS) write_y(ys, at, 0, beta, 0, get_global_id(0), 0, v, 0);
}
