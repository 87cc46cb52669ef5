// A work-item takes the numbers that begin in its chunk of the words. The first kernel counts them, and the
// second writes them. READ is the law's function.

// The numbers go to the elements from `first` up to `wanted`.
typedef struct { uint len, lead, first, wanted, parameter; } Sizes;
typedef struct { T factor, term; } Scaling;
// A chunk has the word where the first number at or after its start begins, and the count of the numbers
// before it in its work-group.
typedef struct { uint entry, before; } Chunk;

// A GPU's constant memory serves different addresses one by one.
INLINE void load_cells(local float4 *cells) {
    for (uint k = get_local_id(0); k < CELL_COUNT; k += GROUP) cells[k] = CELLS[k];
    barrier(CLK_LOCAL_MEM_FENCE);
}

// Leaves in `sums` the running totals of the work-items' values.
INLINE void add_up(local uint *sums, uint value) {
    const uint own = get_local_id(0);
    sums[own] = value;
    for (uint step = 1; step < GROUP; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        value += own >= step ? sums[own - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[own] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

#ifdef KERNEL_count_numbers
kernel void count_numbers(global const uint *restrict words, global Chunk *restrict chunks,
                          global uint *restrict totals, global uint *restrict stop, const Sizes s) {
    local float4 cells[CELL_COUNT];
    local uint sums[GROUP];
    load_cells(cells);
    const uint begin = get_global_id(0) * CHUNK_LEN, end = min(begin + CHUNK_LEN, s.len);
    Stream stream = {words, sub_sat(begin, s.lead), s.len};
    uint entry = stream.at, count = 0;
    while (stream.at < end) {
        const bool is_own = stream.at >= begin;
        READ(&stream, s.parameter, cells);
        entry = is_own ? entry : stream.at;
        count += is_own;
    }
    add_up(sums, count);
    chunks[get_global_id(0)] = (Chunk){entry, sums[get_local_id(0)] - count};
    if (get_local_id(0) == 0) totals[get_group_id(0)] = sums[GROUP - 1];
    if (get_global_id(0) == 0) stop[0] = stop[1] = UINT_MAX;
}
#endif

// `stop` gets the element and the first word of the first number that is not wanted, that reaches the end of the
// words, or that ends elsewhere than a later chunk has guessed. The elements from there on are undefined.
#ifdef KERNEL_write_numbers
kernel void write_numbers(global const uint *restrict words, global const Chunk *restrict chunks,
                          global const uint *restrict totals, global uint *stop, const Sizes s,
                          global T *restrict out, const Scaling scaling) {
    local float4 cells[CELL_COUNT];
    local uint sums[GROUP];
    load_cells(cells);
    uint earlier = 0;
    for (uint k = get_local_id(0); k < get_group_id(0); k += GROUP) earlier += totals[k];
    add_up(sums, earlier);

    const uint own = get_global_id(0), end = min((own + 1) * CHUNK_LEN, s.len);
    Stream stream = {words, chunks[own].entry, s.len};
    uint element = s.first + sums[GROUP - 1] + chunks[own].before, start = 0;
    bool holds = true;
    while (holds && stream.at < end) {
        start = stream.at;
        const T number = READ(&stream, s.parameter, cells);
        holds = element < s.wanted && !is_spent(&stream);
        for (uint k = own + 1; holds && k <= stream.at / CHUNK_LEN; k++) holds = chunks[k].entry == stream.at;
        if (holds) out[element++] = scaling.factor * number + scaling.term;
    }
    if (!holds) {
        atomic_min(stop, element);
        atomic_min(stop + 1, start);
    }
}
#endif
