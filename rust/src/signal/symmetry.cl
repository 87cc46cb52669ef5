// Writes `stamp` if some element differs from the conjugate of its mirror image. T is the element
// type. Bit k of `mirrored` says whether dimension k is reversed.
typedef struct { uint len, probe, mirrored, dims[RANK]; } Question;

// Each pair is compared from its first element only.
bool differs(global const T *values, const Question q, const uint k) {
    uint rest = k, stride = 1, image = 0;
#pragma unroll
    for (uint axis = 0; axis < RANK; axis++) {
        const uint dim = q.dims[axis], at = rest % dim;
        image += stride * (at && (q.mirrored >> axis & 1) ? dim - at : at);
        stride *= dim;
        rest /= dim;
    }
    if (image < k) return false;
    const T a = values[k], b = values[image];
#if IS_COMPLEX
    return (image != k && a.x != b.x) || a.y != -b.y;
#else
    return image != k && a != b;
#endif
}

kernel void find_asymmetry(global const T *restrict values, global ulong *restrict verdict, const ulong stamp,
                           const Question q) {
    // The verdict may lie in the host's memory, so few work-items write it.
    local uint finders;
    // One pair settles it for most data.
    const bool is_plain = differs(values, q, q.probe);
    if (is_plain && get_global_id(0) == 0) *verdict = stamp;
    if (get_local_id(0) == 0) finders = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = get_global_id(0); k < q.len && !is_plain; k += get_global_size(0)) {
        if (differs(values, q, k)) {
            if (atomic_inc(&finders) == 0) *verdict = stamp;
            break;
        }
    }
}
