/* OpenCL C 1.1, with nothing optional. It uses what shares depend on: a global offset, local memory
   and a barrier. A new SALT keeps a driver's own cache from hiding the time of a build. */
kernel void mirror(global const uint* in, global uint* out, local uint* row, uint factor) {
    size_t item = get_global_id(0), place = get_local_id(0);
    row[place] = in[item] * factor;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[item] = row[get_local_size(0) - 1 - place] + (uint)(2.0f * (float)in[item]);
}

kernel void idle(global uint* out) {
    if (get_global_id(0) > 0) out[0] = SALT;
}
