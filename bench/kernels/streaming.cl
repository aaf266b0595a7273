kernel void copy(global const float* in, global float* out) {
    const size_t i = get_global_id(0);
    out[i] = in[i];
}

kernel void saxpy(int n, float a, global const float* x, global float* y) {
    const int i = get_global_id(0);
    if (i < n) y[i] = a * x[i] + y[i];
}

kernel void triad(global float* restrict a, global const float* restrict b,
                  global const float* restrict c, float scale, uint n) {
    const uint i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    if (i >= n) return;
    a[i] = b[i] + scale * c[i];
}

// Lays one RGBA image over another, by the top one's alpha.
kernel void blend(global const float4* top, global const float4* bottom, global float4* out) {
    const size_t i = get_global_id(0);
    const float4 pixel = top[i];
    out[i] = clamp(mix(bottom[i], pixel, pixel.w), 0.1f, 0.9f);
}

kernel void rgba_to_grey(global const uchar4* rgba, global uchar* grey, int width, int height) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    if (x < width && y < height) {
        const uint4 pixel = convert_uint4(rgba[y * width + x]);
        grey[y * width + x] = (77 * pixel.x + 150 * pixel.y + 29 * pixel.z + 128) >> 8;
    }
}

// Abramowitz and Stegun's formula 26.2.17.
float normal_cdf(float d) {
    const float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
    const float series =
        k * (0.31938153f +
             k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    const float tail = 0.39894228f * exp(-0.5f * d * d) * series;
    return d > 0.0f ? 1.0f - tail : tail;
}

kernel void black_scholes(global const float* spot, global const float* strike,
                          global const float* years, global float* call, global float* put,
                          float rate, float volatility, int n) {
    const int i = get_global_id(0);
    if (i >= n) return;
    const float s = spot[i], k = strike[i], t = years[i];
    const float deviation = volatility * sqrt(t);
    const float d1 = (log(s / k) + (rate + 0.5f * volatility * volatility) * t) / deviation;
    const float n1 = normal_cdf(d1);
    const float n2 = normal_cdf(d1 - deviation);
    const float discounted = k * exp(-rate * t);
    call[i] = s * n1 - discounted * n2;
    put[i] = discounted * (1.0f - n2) - s * (1.0f - n1);
}
