#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

#define X ((int)get_global_id(0))
#define Y ((int)get_global_id(1))
#define Z ((int)get_global_id(2))

#define IN_ROW (X < get_image_width(target))
#define IN_PLANE (IN_ROW && Y < get_image_height(target))

// Each writes the source's pixel, with one added to every 8-bit channel, to the target.
#define INCREMENT(name, type, place, is_inside)                                                 \
    kernel void increment_##name(read_only type source, write_only type target) {               \
        if (is_inside) write_imageui(target, place, (read_imageui(source, place) + 1u) & 0xffu); \
    }

INCREMENT(1d, image1d_t, X, IN_ROW)
INCREMENT(1d_buffer, image1d_buffer_t, X, true)  // PoCL 3.1 cannot tell its width.
INCREMENT(1d_array, image1d_array_t, (int2)(X, Y), IN_ROW && Y < get_image_array_size(target))
INCREMENT(2d, image2d_t, (int2)(X, Y), IN_PLANE)
INCREMENT(2d_array, image2d_array_t, (int4)(X, Y, Z, 0), IN_PLANE && Z < get_image_array_size(target))
INCREMENT(3d, image3d_t, (int4)(X, Y, Z, 0), IN_PLANE && Z < get_image_depth(target))

constant sampler_t to_edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void sum_neighbours(read_only image2d_t source, write_only image2d_t target) {
    const float4 sum = read_imagef(source, to_edge, (int2)(X - 1, Y)) +
                       read_imagef(source, to_edge, (int2)(X + 1, Y)) +
                       read_imagef(source, to_edge, (int2)(X, Y - 1)) +
                       read_imagef(source, to_edge, (int2)(X, Y + 1));
    write_imagef(target, (int2)(X, Y), sum);
}

kernel void sample(read_only image2d_t source, sampler_t sampler, global const float* places,
                   global float* reds) {
    reds[X] = read_imagef(source, sampler, (float2)(places[X], 0.5f)).x;
}

kernel void add_to_words(global uint* words, uint term) {
    words[X] += term;
}
