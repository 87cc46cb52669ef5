// Running sums or products, or with ENDS only the last of each line. If CHUNKED, a line is cut into
// chunks: one kernel takes each chunk's total, and the next scans each chunk from the totals before
// it. No group waits for another, and the order of the operations depends on the sizes alone.
//
// A kernel that meets a huge term writes `token` to `alarm`. Lines are then summed term by term.

// The array is `inner` x `len` x the rest, and has `count` elements.
typedef struct { ulong token; uint inner, len, count, span, chunks, chunk_len; } Sizes;

#define SCAN(name) kernel void name(global const T *restrict in, global Total *restrict chunk_totals, \
    global V *restrict chunk_ends, global ulong *restrict alarm, global T *restrict out, const Sizes s)

// Joins each work-item's total with those of up to `reach` work-items before it, as Sklansky's adder
// does. Unlike with other trees, a neutral total then leaves the result of its neighbour as it is.
INLINE void scan_group(Total total, uint reach, local Total *totals) {
    const uint item = get_local_id(0);
    totals[item] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint gap = 1; gap < GROUP; gap *= 2) {
        const uint back = (item & (gap - 1)) + 1;
        if ((item & gap) && back <= reach) totals[item] = total = join(totals[item - back], total);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// A line's chunk totals lie `step` apart, and each work-item takes a share of them.
typedef struct { global const Total *totals; uint step, count, share; } Chunks;

INLINE Chunks chunks_from(global const Total *first, Sizes s) {
    return (Chunks){first, s.inner, s.chunks, (s.chunks + GROUP - 1) / GROUP};
}

// Of the first `count` chunks in a work-item's share.
INLINE Total total_in_share(Chunks line, uint item, uint count) {
    const uint begin = item * line.share, end = min(begin + count, line.count);
    Total total = NOTHING;
    #pragma unroll 4
    for (uint k = begin; k < end; k++) total = join(total, line.totals[k * line.step]);
    return total;
}

// `totals` has the scan of all the shares.
INLINE Course course_of_share(Chunks line, uint item, local const Total *totals) {
    const V start = item == 0 ? NEUTRAL : value_of(totals[item - 1]);
    return course(start, after(start, total_in_share(line, item, line.share)), value_of(totals[item]));
}

// Takes a whole line in Scilab's order, and gives its last value.
INLINE V walk(global const T *in, global T *out, uint first, uint step, uint len) {
    V running = NEUTRAL;
    for (uint done = 0; done < len; done += RUN) {
        // All loads come before the stores, so that they are in flight together.
        T batch[RUN];
        UNROLLED for (uint k = 0; k < RUN; k++) batch[k] = in[first + min(done + k, len - 1) * step];
        UNROLLED for (uint k = 0; k < RUN; k++) if (done + k < len) {
            running = done + k == 0 ? WIDEN(batch[k]) : COMBINE(running, WIDEN(batch[k]));
            if (!ENDS) out[first + (done + k) * step] = NARROW(running);
        }
    }
    return running;
}

// The tile kernels are for `inner` = 1. A group takes one chunk of a `span` of elements, which is
// one line, or several whole lines in one chunk. They share their text, since the scan must reach
// the very total that was found for its chunk.
#if defined KERNEL_tile_totals || defined KERNEL_scan_tiles
#ifdef KERNEL_tile_totals
#define SCANS 0
SCAN(tile_totals) {
#else
#define SCANS 1
SCAN(scan_tiles) {
#endif
    local T tile[GROUP * RUN];
    local Total totals[GROUP];
    local int saw_huge;
    // The totals go backwards, so that what the scan reads first is still cached.
    const uint item = get_local_id(0), group = SCANS ? get_group_id(0) : get_num_groups(0) - 1 - get_group_id(0);
    const uint chunk = group % s.chunks, span = group / s.chunks * s.span, begin = span + chunk * s.chunk_len;
    const uint end = min(min(begin + s.chunk_len, span + s.span), s.count), period = CHUNKED ? UINT_MAX : s.len;
    const bool is_alarmed = WARY && SCANS && CHUNKED && *alarm == s.token;
    local T *own = tile + item * RUN;
    if (item == 0) saw_huge = is_alarmed;
    // Each tile travels from global memory while the one before it is scanned.
    T fetched[RUN];
#define FETCH(first) UNROLLED for (uint k = 0, at = (first) + item; k < RUN; k++, at += GROUP) \
    fetched[k] = at < end ? in[at] : NARROW(NEUTRAL);
    FETCH(begin)

#if SCANS && CHUNKED
    const Chunks chunks = chunks_from(chunk_totals + group - chunk, s);
    scan_group(total_in_share(chunks, item, chunks.share), GROUP, totals);
    const Course share = course_of_share(chunks, chunk / chunks.share, totals);
    const Total before = total_in_share(chunks, chunk / chunks.share, chunk % chunks.share);
    const V start = follow(share, before);
    const Course whole = course(start, after(start, chunk_totals[group]), follow(share, join(before, chunk_totals[group])));
#define RUNNING(total) follow(whole, total)
#else
#define RUNNING value_of
#endif

    Total carry = NOTHING;
    for (uint first = begin; first < end; first += GROUP * RUN) {
        UNROLLED for (uint k = 0; k < RUN; k++) tile[k * GROUP + item] = fetched[k];
        FETCH(first + GROUP * RUN)
        barrier(CLK_LOCAL_MEM_FENCE);

        const uint place = (first - span + item * RUN) % period;
        // The last `behind` elements up to the run's end belong to one line.
        uint behind = CHUNKED ? place + RUN : (place + RUN - 1) % period + 1;
        V run[RUN];
        bool is_wild = false;
        UNROLLED for (uint k = 0; k < RUN; k++) {
            run[k] = CHUNKED || k + behind >= RUN ? WIDEN(own[k]) : NEUTRAL;
            is_wild |= is_huge(own[k]);
        }
        if (is_wild && !(SCANS && CHUNKED)) atomic_or(&saw_huge, 1);
        scan_group(with_run(item == 0 && behind > RUN ? carry : NOTHING, run), (behind - 1) / RUN, totals);

#if SCANS
        V running = RUNNING(item == 0 ? carry : totals[item - 1]);
        UNROLLED for (uint k = 0; k < RUN; k++) run[k] = WIDEN(own[k]);
        if (!ENDS && behind > RUN) {
            scan_run(run, running, RUNNING(totals[item]));
        } else {
            behind = place;
            UNROLLED for (uint k = 0; k < RUN; k++, behind++) {
                if (behind == period) behind = 0;
                run[k] = running = behind == 0 ? run[k] : COMBINE(running, run[k]);
                const uint at = first + item * RUN + k;
                if (ENDS && behind == period - 1 && at < end) out[at / period] = NARROW(running);
            }
        }
#endif
        carry = totals[GROUP - 1];
#if SCANS && !ENDS
        UNROLLED for (uint k = 0; k < RUN; k++) own[k] = NARROW(run[k]);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED for (uint k = 0; k < RUN; k++) {
            if (first + k * GROUP + item < end && !is_alarmed) out[first + k * GROUP + item] = tile[k * GROUP + item];
        }
#elif SCANS
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }

#if !SCANS
    if (item == 0) chunk_totals[group] = carry;
    if (item == 0 && saw_huge) *alarm = s.token;
#elif WARY
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (ulong line = begin + (ulong)item * s.len; saw_huge && chunk == 0 && line < end; line += (ulong)GROUP * s.len)
        walk(in, out, line, 1, s.len);
#endif
}
#endif

// In the lane kernels, each of `span` work-items goes along one chunk of one line, beside those
// on the neighbouring lines.
typedef struct { uint first, steps, chunk; } Lane;

INLINE Lane own_lane(Sizes s) {
    const uint item = get_global_id(0), chunk = item / s.inner % s.chunks, slab = item / s.inner / s.chunks;
    const uint done = chunk * s.chunk_len, steps = item < s.span ? min(s.chunk_len, s.len - done) : 0;
    return (Lane){(slab * s.len + done) * s.inner + item % s.inner, steps, chunk};
}

// Reads the run that follows `done` of the lane's elements, and gives the total up to its end.
INLINE Total take_run(V *run, Total total, global const T *in, Lane lane, uint done, uint step) {
    UNROLLED for (uint k = 0; k < RUN; k++) run[k] = WIDEN(in[lane.first + min(done + k, lane.steps - 1) * step]);
    UNROLLED for (uint k = 0; k < RUN; k++) run[k] = done + k < lane.steps ? run[k] : NEUTRAL;
    return with_run(total, run);
}

#ifdef KERNEL_lane_totals
SCAN(lane_totals) {
    const Lane lane = own_lane(s);
    Total total = NOTHING;
    bool is_wild = false;
    for (uint done = 0; done < lane.steps; done += RUN) {
        V run[RUN];
        total = take_run(run, total, in, lane, done, s.inner);
        UNROLLED for (uint k = 0; k < RUN; k++) is_wild |= is_huge(run[k]);
    }
    if (lane.steps > 0) chunk_totals[get_global_id(0)] = total;
    if (is_wild) *alarm = s.token;
}
#endif

#ifdef KERNEL_scan_totals
// Finds the running value at the end of each of a line's chunks. A group takes a line.
SCAN(scan_totals) {
    local Total totals[GROUP];
    const uint item = get_local_id(0), line = get_group_id(0), first = line / s.inner * s.inner * s.chunks + line % s.inner;
    const Chunks chunks = chunks_from(chunk_totals + first, s);
    scan_group(total_in_share(chunks, item, chunks.share), GROUP, totals);
#if ENDS
    if (item == 0) out[line] = NARROW(value_of(totals[GROUP - 1]));
#else
    const uint begin = item * chunks.share, end = min(begin + chunks.share, s.chunks);
    const Course own = course_of_share(chunks, item, totals);
    Total total = NOTHING;
    #pragma unroll 4
    for (uint k = begin; k < end; k++) {
        total = join(total, chunk_totals[first + k * s.inner]);
        chunk_ends[first + k * s.inner] = follow(own, total);
    }
#endif
}
#endif

#ifdef KERNEL_scan_lanes
SCAN(scan_lanes) {
    const Lane lane = own_lane(s);
    const uint item = get_global_id(0);
    if (lane.steps == 0) return;
    if (!CHUNKED || (WARY && *alarm == s.token)) {
        if (lane.chunk > 0) return;
        const V last = walk(in, out, lane.first, s.inner, s.len);
        if (ENDS) out[item] = NARROW(last);
        return;
    }
    V running = lane.chunk == 0 ? NEUTRAL : chunk_ends[item - s.inner];
    const Course whole = course(running, after(running, chunk_totals[item]), chunk_ends[item]);
    Total total = NOTHING;
    for (uint done = 0; done < lane.steps; done += RUN) {
        V run[RUN];
        total = take_run(run, total, in, lane, done, s.inner);
        const V next = follow(whole, total);
        scan_run(run, running, next);
        UNROLLED for (uint k = 0; k < RUN; k++) {
            if (done + k < lane.steps) out[lane.first + (done + k) * s.inner] = NARROW(run[k]);
        }
        running = next;
    }
}
#endif
