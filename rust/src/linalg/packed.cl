// c = alpha*a*b + beta*c on a CPU, where a group is one work-item. It computes a TILE_M x TILE_N tile
// over one chunk of k. Slabs of the factors, TILE_K deep, are packed in the order in which they are
// read, with real and imaginary parts apart, and a few vectors of sums stay in registers through a slab.

#pragma OPENCL FP_CONTRACT ON

#if IS_DOUBLE
typedef double8 Vector;
#define WIDTH 8
#else
typedef float16 Vector;
#define WIDTH 16
#endif
// Six vectors of sums take 12 of the 16 registers that AVX2 has.
#define HELD (6 / PARTS)
#define EACH_HELD UNROLLED for (uint x = 0; x < HELD; x++)
#define EACH_PART UNROLLED for (uint part = 0; part < PARTS; part++)

// Copies a factor in strips of `width` rows. Past the last row any element will do, as those sums are
// not stored.
INLINE void pack(local REAL *to, uint width, global const T *from, bool along_k, uint ld, uint rows, uint depth, bool adjoint) {
    for (uint first = 0; first < rows; first += width, to += TILE_K * PARTS * width) {
        for (uint k = 0; k < depth; k++) UNROLLED for (uint i = 0; i < width; i++) {
            const ulong row = min(first + i, rows - 1);
            const T stored = from[along_k ? row * ld + k : row + (ulong)k * ld], value = adjoint ? CONJUGATE(stored) : stored;
            to[(k * PARTS + PARTS - 1) * width + i] = LAST_PART(value);
            to[k * PARTS * width + i] = FIRST_PART(value);
        }
    }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1)))
void packed(global const T *a, global const T *b, global T *c, const Target target, const uint4 factors, const uint2 depths) {
    local Vector a_slab[TILE_M / WIDTH][TILE_K][PARTS], sums[TILE_N][PARTS][TILE_M / WIDTH];
    local REAL b_slab[TILE_N / HELD][TILE_K][PARTS][HELD];
    BEGIN_TILE
    const uint rows = min(target.m - top, (uint)TILE_M), columns = min(target.n - left, (uint)TILE_N);
    for (int done = 0; done < depth; done += TILE_K) {
        const uint steps = min(depth - done, TILE_K);
        pack((local REAL *)a_slab, WIDTH, a + (A_ALONG_K ? done : (ulong)done * a_ld), A_ALONG_K, a_ld, rows, steps, A_ADJOINT);
        pack((local REAL *)b_slab, HELD, b + (B_ALONG_K ? done : (ulong)done * b_ld), B_ALONG_K, b_ld, columns, steps, B_ADJOINT);
        for (uint strip = 0; strip * HELD < columns; strip++) for (uint y = 0; y * WIDTH < rows; y++) {
            Vector held[HELD][PARTS];
            EACH_HELD EACH_PART held[x][part] = done > 0 ? sums[strip * HELD + x][part][y] : (Vector)0;
            for (uint k = 0; k < steps; k++) EACH_HELD {
                EACH_PART held[x][part] += a_slab[y][k][part] * b_slab[strip][k][0][x];
#if PARTS == 2
                held[x][0] -= a_slab[y][k][1] * b_slab[strip][k][1][x];
                held[x][1] += a_slab[y][k][0] * b_slab[strip][k][1][x];
#endif
            }
            EACH_HELD EACH_PART sums[strip * HELD + x][part][y] = held[x][part];
        }
    }
    for (uint x = 0; x < columns; x++) {
        const uint j = left + x;
        for (uint i = max(top, wanted_rows(target, j).x); i < top + rows; i++) {
            global T *const cell = c + (i + (ulong)j * target.ld);
            T sum = FROM_PARTS(((local REAL *)sums[x][0])[i - top], ((local REAL *)sums[x][PARTS - 1])[i - top]);
            if (!MIRRORED && target.kept != 0) sum += target.kept * *cell;
            store(c, cell, target, i, j, true, MIRRORED, sum);
        }
    }
}
