// Between an image and the matrix of its patches, which has a line for each tap of each channel,
// and in each line a place for each pixel of the output.

typedef struct {
    long image, taps, padding, stride, dilation, output;
} Axis;

// The matrix holds `positions` places of each line, from `first_position` on.
typedef struct {
    Axis down, across;
    long channels, flips, first_position, positions, tile_size, image_offset, patches_offset;
} Patches;

// Axis 0 has tiles of positions, axis 1 the channels, and axis 2 the images.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void im2col(long8 tiles, Patches p,
                                                                      global const Stored* image,
                                                                      global Stored* patches) {
    const Range positions = range_of(tiles.s04, p.tile_size, p.positions);
    const long position = positions.x + get_global_id(0);
    if (position >= positions.y) return;
    const long plane = (tiles.s2 + get_group_id(2)) * p.channels + tiles.s1 + get_group_id(1);
    const long taps = p.down.taps * p.across.taps;
    const long top = (p.first_position + position) / p.across.output;
    const long left = p.first_position + position - top * p.across.output;
    image += p.image_offset + plane * p.down.image * p.across.image;
    patches += p.patches_offset + plane * taps * p.positions + position;
    for (long u = 0; u < p.down.taps; ++u) {
        const long y = top * p.down.stride - p.down.padding + u * p.down.dilation;
        for (long v = 0; v < p.across.taps; ++v) {
            const long x = left * p.across.stride - p.across.padding + v * p.across.dilation;
            const long tap = u * p.across.taps + v;
            const bool is_inside = y >= 0 && y < p.down.image && x >= 0 && x < p.across.image;
            patches[(p.flips ? taps - 1 - tap : tap) * p.positions] =
                is_inside ? image[y * p.across.image + x] : (Stored)0;
        }
    }
}

// The output index at which a tap falls on this pixel, or -1.
static INLINE long output_for(Axis axis, long pixel, long tap) {
    const long distance = pixel + axis.padding - tap * axis.dilation;
    const long index = axis.stride == 1 ? distance : distance / axis.stride;
    return distance >= 0 && index * axis.stride == distance && index < axis.output ? index : -1;
}

// Axis 0 has tiles of pixels, and axis 1 the channels.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void col2im(
    long8 tiles, Patches p, global Stored* image, global const Stored* patches) {
    const Range pixels = range_of(tiles.s04, p.tile_size, p.down.image * p.across.image);
    const long pixel = pixels.x + get_global_id(0);
    if (pixel >= pixels.y) return;
    const long plane = tiles.s1 + get_group_id(1), taps = p.down.taps * p.across.taps;
    const long y = pixel / p.across.image, x = pixel - y * p.across.image;
    image += p.image_offset + plane * p.down.image * p.across.image + pixel;
    patches += p.patches_offset + plane * taps * p.positions;
    Value sum = value_of(*image);
    for (long u = 0; u < p.down.taps; ++u) {
        const long top = output_for(p.down, y, u);
        for (long v = 0; top >= 0 && v < p.across.taps; ++v) {
            const long left = output_for(p.across, x, v), tap = u * p.across.taps + v;
            if (left < 0) continue;
            sum += value_of(patches[(p.flips ? taps - 1 - tap : tap) * p.positions +
                                    top * p.across.output + left]);
        }
    }
    *image = stored_of(sum);
}
