// Each computes out[i] = in[i + 1] + amount for the tiles of 64 that it is given.

#define OWN_INDEX (tiles.s0 * 64 + get_global_id(0))

kernel void add(long8 tiles, global const uint* in, global uint* out, uint amount) {
    out[OWN_INDEX] = in[OWN_INDEX + 1] + amount;
}

kernel void stage(long8 tiles, global const uint* in, global uint* scratch) {
    scratch[get_global_id(0)] = in[OWN_INDEX + 1];
}

// The thousands say how many tiles ran together.
kernel void add_staged(long8 tiles, global const uint* scratch, global uint* out, uint amount) {
    out[OWN_INDEX] = scratch[get_global_id(0)] + amount + 1000 * (tiles.s4 - tiles.s0);
}
