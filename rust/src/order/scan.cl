// Running sums or products. A line of elements is cut into chunks: one kernel takes each chunk's
// total, and the next scans each chunk from the totals before it. No group waits for another, and
// the order of the operations depends on the sizes alone.
//
// T is an element and V a running value. COMBINE joins two of V, and NEUTRAL changes none.

#define PLUS(a, b) ((a) + (b))
#define TIMES(a, b) ((a) * (b))
#define PASTE(a, b) a##b
#define CONVERT(type) PASTE(convert_, type)
#define WIDEN CONVERT(V)
#define NARROW CONVERT(T)
#if IS_COMPLEX
#define NEUTRAL ((V)(PRODUCT, 0))
#define MAGNITUDE(v) fmax(fabs(v.x), fabs(v.y))
#define EXPONENTS int2
#else
#define NEUTRAL ((V)PRODUCT)
#define MAGNITUDE(v) v
#define EXPONENTS int
#endif

#if PRODUCT && IS_FLOAT
// A stretch's product may overflow where the running product does not, so it keeps its exponent apart.
// The product of two values between 1 / MODEST and MODEST is in range.
typedef struct { V value; int exponent; } Total;

static inline Total total_of(V value) {
    if (fabs(MAGNITUDE(value)) < MODEST && fabs(MAGNITUDE(value)) > 1 / MODEST) return (Total){value, 0};
    int exponent;
    frexp(MAGNITUDE(value), &exponent);
    exponent = isfinite(MAGNITUDE(value)) ? exponent : 0;
    return (Total){ldexp(value, (EXPONENTS)(-exponent)), exponent};
}

static inline Total join(Total a, Total b) {
    Total product = total_of(COMBINE(a.value, b.value));
    product.exponent = add_sat(add_sat(a.exponent, b.exponent), product.exponent);
    return product;
}

#define value_of(total) ldexp((total).value, (EXPONENTS)(clamp((total).exponent, -4096, 4096)))
#else
typedef V Total;
#define total_of(value) (value)
#define value_of(total) (total)
#define join(a, b) COMBINE(a, b)
#endif

// The array is `inner` x `len` x the rest, and has `count` elements.
typedef struct { uint inner, len, count, span, chunks, chunk_len; } Sizes;

// Joins each work-item's total with those of up to `reach` work-items before it.
INLINE void scan_group(Total total, uint reach, local Total *totals) {
    const uint item = get_local_id(0);
    for (uint gap = 1; gap < GROUP; gap *= 2) {
        totals[item] = total;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (gap <= min(item, reach)) total = join(totals[item - gap], total);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    totals[item] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
}

// The tile kernels are for `inner` = 1. A group takes one chunk of a `span` of elements, which is
// one line, or several whole lines in one chunk.
static inline uint2 chunk_bounds(uint group, Sizes s) {
    const uint start = group / s.chunks * s.span, begin = start + group % s.chunks * s.chunk_len;
    return (uint2)(begin, min(min(begin + s.chunk_len, start + s.span), s.count));
}

#ifdef KERNEL_tile_totals
kernel void tile_totals(global const T *restrict in, global Total *restrict chunk_totals, const Sizes s) {
    local Total totals[GROUP];
    // Backwards, so that what the scan reads first is still cached.
    const uint group = get_num_groups(0) - 1 - get_group_id(0);
    const uint2 bounds = chunk_bounds(group, s);
    Total total = total_of(NEUTRAL);
    #pragma unroll 4
    for (uint k = bounds.x + get_local_id(0); k < bounds.y; k += GROUP) total = join(total, total_of(WIDEN(in[k])));
    scan_group(total, GROUP, totals);
    if (get_local_id(0) == 0) chunk_totals[group] = totals[GROUP - 1];
}
#endif

#ifdef KERNEL_scan_tiles
kernel void scan_tiles(global const T *restrict in, global const Total *restrict chunk_totals,
                       global T *restrict out, const Sizes s) {
    local T tile[GROUP * RUN];
    local Total totals[GROUP];
    const uint item = get_local_id(0), group = get_group_id(0);
    const uint2 bounds = chunk_bounds(group, s);
    local T *own = tile + item * RUN;

    Total carry = total_of(NEUTRAL);
    for (uint k = group - group % s.chunks + item; k < group; k += GROUP) carry = join(carry, chunk_totals[k]);
    scan_group(carry, GROUP, totals);
    carry = totals[GROUP - 1];

    for (uint first = bounds.x; first < bounds.y; first += GROUP * RUN) {
        #pragma unroll
        for (uint k = 0; k < RUN; k++) tile[k * GROUP + item] = in[min(first + k * GROUP + item, bounds.y - 1)];
        barrier(CLK_LOCAL_MEM_FENCE);

        const uint start = (first + item * RUN) % s.len;
        Total total = item == 0 ? carry : total_of(NEUTRAL);
        uint behind = start;
        #pragma unroll
        for (uint k = 0; k < RUN; k++, behind++) {
            if (behind == s.len) behind = 0;
            const Total next = total_of(WIDEN(own[k]));
            total = behind == 0 ? next : join(total, next);
        }
        scan_group(total, (behind - 1) / RUN, totals);

        total = item == 0 ? carry : totals[item - 1];
        carry = totals[GROUP - 1];
        V running = value_of(total);
        behind = start;
        #pragma unroll
        for (uint k = 0; k < RUN; k++, behind++) {
            if (behind == s.len) behind = 0;
            running = behind == 0 ? WIDEN(own[k]) : COMBINE(running, WIDEN(own[k]));
            own[k] = NARROW(running);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        #pragma unroll
        for (uint k = 0; k < RUN; k++) {
            if (first + k * GROUP + item < bounds.y) out[first + k * GROUP + item] = tile[k * GROUP + item];
        }
    }
}
#endif

// In the lane kernels, each of `span` work-items walks along one chunk of one line, beside those
// on the neighbouring lines.
typedef struct { uint first, steps, chunk; } Lane;

static inline Lane own_lane(Sizes s) {
    const uint item = get_global_id(0), chunk = item / s.inner % s.chunks, slab = item / s.inner / s.chunks;
    const uint done = chunk * s.chunk_len, steps = item < s.span ? min(s.chunk_len, s.len - done) : 0;
    return (Lane){(slab * s.len + done) * s.inner + item % s.inner, steps, chunk};
}

#ifdef KERNEL_lane_totals
kernel void lane_totals(global const T *restrict in, global Total *restrict chunk_totals, const Sizes s) {
    const Lane lane = own_lane(s);
    Total total = total_of(NEUTRAL);
    #pragma unroll 8
    for (uint k = 0; k < lane.steps; k++) total = join(total, total_of(WIDEN(in[lane.first + k * s.inner])));
    if (lane.steps > 0) chunk_totals[get_global_id(0)] = total;
}
#endif

#ifdef KERNEL_scan_totals
// Replaces each of a line's chunk totals by the total up to it. A group takes a line.
kernel void scan_totals(global Total *chunk_totals, const Sizes s) {
    local Total totals[GROUP];
    const uint item = get_local_id(0), line = get_group_id(0), share = (s.chunks + GROUP - 1) / GROUP;
    global Total *own = chunk_totals + line / s.inner * s.inner * s.chunks + line % s.inner;
    const uint begin = item * share, end = min(begin + share, s.chunks);
    Total total = total_of(NEUTRAL);
    #pragma unroll 4
    for (uint k = begin; k < end; k++) total = join(total, own[k * s.inner]);
    scan_group(total, GROUP, totals);
    total = item == 0 ? total_of(NEUTRAL) : totals[item - 1];
    for (uint k = begin; k < end; k++) own[k * s.inner] = total = join(total, own[k * s.inner]);
}
#endif

#ifdef KERNEL_scan_lanes
kernel void scan_lanes(global const T *restrict in, global const Total *restrict chunk_totals,
                       global T *restrict out, const Sizes s) {
    const Lane lane = own_lane(s);
    if (lane.steps == 0) return;
    V running = NEUTRAL;
    if (lane.chunk > 0) running = value_of(chunk_totals[get_global_id(0) - s.inner]);
    for (uint done = 0; done < lane.steps; done += RUN) {
        // All loads come before the stores, so that they are in flight together.
        T batch[RUN];
        #pragma unroll
        for (uint k = 0; k < RUN; k++) batch[k] = in[lane.first + min(done + k, lane.steps - 1) * s.inner];
        #pragma unroll
        for (uint k = 0; k < RUN; k++) {
            running = lane.chunk + done + k == 0 ? WIDEN(batch[k]) : COMBINE(running, WIDEN(batch[k]));
            if (done + k < lane.steps) out[lane.first + (done + k) * s.inner] = NARROW(running);
        }
    }
}
#endif
