// The numbers of Scilab's rand, by their place in the stream that follows a seed.

static inline R F(rand_uniform)(uint seed, uint draw) { return (R)lcg_leap(seed, draw + 1) * 0x1p-31f; }

// Doubles round the squared distance as Scilab does. Near 1, singles would lose its logarithm so.
static inline C F(rand_normal_pair)(uint seed, uint attempt) {
    int2 point = lcg_point(seed, attempt);
    R x = (R)point.x * 0x1p-30f, y = (R)point.y * 0x1p-30f, square = x * x + y * y;
    R logarithm = sizeof(R) == 4 && square > 0.5f ? log1p((R)lcg_depth(point) * -0x1p-60f) : log(square);
    return (C)(x, y) * sqrt(-2 * logarithm / square);
}
