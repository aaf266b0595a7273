// One step of diffusion on a square plate whose rim is held at its first temperature.
kernel void heat(global const float* now, global float* next, int side, float rate) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    const int i = y * side + x;
    float change = 0.0f;
    if (x > 0 && y > 0 && x < side - 1 && y < side - 1) {
        change = now[i - 1] + now[i + 1] + now[i - side] + now[i + side] - 4.0f * now[i];
    }
    next[i] = now[i] + rate * change;
}
