/* The whole launch's answers, seen from a share. `$` stands for a prefix that the program does not
   use. A share's s0 to s2 hold its first group, and s4 to s6 the whole launch's group counts. A
   dimension past the third gets whatever the member answers for it. */
typedef ulong8 $share_t;

size_t $first_group(uint d, $share_t share) {
    return (size_t)(d == 0 ? share.s0 : d == 1 ? share.s1 : d == 2 ? share.s2 : 0);
}

size_t $get_group_id(uint d, $share_t share) {
    return get_group_id(d) + $first_group(d, share);
}

size_t $get_num_groups(uint d, $share_t share) {
    return (size_t)(d == 0 ? share.s4 : d == 1 ? share.s5 : d == 2 ? share.s6 : get_num_groups(d));
}

size_t $get_global_size(uint d, $share_t share) {
    return d < 3 ? $get_num_groups(d, share) * get_local_size(d) : get_global_size(d);
}

size_t $get_global_offset(uint d, $share_t share) {
    return get_global_offset(d) - $first_group(d, share) * get_local_size(d);
}

size_t $position(uint d, $share_t share) {
    return $get_group_id(d, share) * get_local_size(d) + get_local_id(d);
}

size_t $get_global_linear_id($share_t share) {
    size_t row = $position(2, share) * $get_global_size(1, share) + $position(1, share);
    return row * $get_global_size(0, share) + $position(0, share);
}
