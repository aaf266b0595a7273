// Numbers have 28 bits after the point. Unlike floats, they give the same picture on every device.
#define ONE (1 << 28)

kernel void mandelbrot(global int* counts, int width, int left, int top, int step, int limit) {
    const int column = get_global_id(0);
    const int row = get_global_id(1);
    const long cx = left + column * step, cy = top + row * step;
    long x = 0, y = 0;
    int count = 0;
    while (count < limit && x * x + y * y <= 4L * ONE * ONE) {
        const long next_x = ((x * x - y * y) >> 28) + cx;
        y = (x * y >> 27) + cy;
        x = next_x;
        ++count;
    }
    counts[row * width + column] = count;
}
