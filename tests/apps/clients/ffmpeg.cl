// Kernels for FFmpeg's program_opencl and openclsrc filters.

kernel void mirror(write_only image2d_t target, uint frame, read_only image2d_t source) {
    const sampler_t sampler =
        CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST;
    const int2 place = (int2)(get_global_id(0), get_global_id(1));
    const float2 centre = (convert_float2(place) + 0.5f) / convert_float2(get_image_dim(target));
    write_imagef(target, place, read_imagef(source, sampler, centre + (float2)(1, 0)));
}

kernel void ramp(write_only image2d_t target, uint frame) {
    const int2 place = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(target, place, (place.x + 3 * place.y + frame) % 256 / 255.0f);
}
