// Finds points on a rising grid, for the kernels that interpolate. The modes mirror `Outside`.
#ifndef KNOT_MODES
#define KNOT_MODES
enum { FILL, CLAMP, EXTEND, WRAP, TANGENT, SLOPE };
#endif

typedef struct {
    // The interval, from 0.
    int k;
    // The point to evaluate at, which CLAMP, TANGENT and WRAP move onto the grid.
    R t;
    // The interval's ends.
    R left, right;
    bool outside;
} F(kn_place);

// A point on a knot belongs to the interval on its left, as in Scilab's search.
F(kn_place) F(kn_locate)(global const R *restrict x, const int n, R t, const int mode) {
    const R first = x[0], last = x[n - 1];
    const bool outside = !(first <= t && t <= last);
    if (outside && mode == WRAP) {
        const R turns = (t - first) / (last - first);
        t = (turns >= 0 ? first : last) + (turns - trunc(turns)) * (last - first);
    }
    if (mode != EXTEND && mode != SLOPE) t = t < first ? first : t > last ? last : t;

    // On an evenly spaced grid the first guess is right, or next to it.
    const float share = (float)(t - first) / (float)(last - first);
    int low = min(convert_int_sat(fmax(share, 0.0f) * (n - 1)), n - 2), high = low + 1;
    R left = x[low], right = x[high];
    if (t <= left || t > right) {
        if (t <= left) {
            high = low;
            low = low > 0 && t > x[low - 1] ? low - 1 : 0;
        } else {
            low = min(high, n - 2);
            high = t <= x[low + 1] ? low + 1 : n - 1;
        }
        while (high - low > 1) {
            const int middle = low + (high - low) / 2;
            if (t <= x[middle]) high = middle; else low = middle;
        }
        left = x[low], right = x[low + 1];
    }
    const F(kn_place) place = {low, t, left, right, outside};
    return place;
}

R F(kn_linear)(const F(kn_place) at, const R t, const R left, const R right, const int mode, const R fill) {
    if (mode == SLOPE) return left + (t - at.left) * ((left - right) / (at.left - at.right));
    const R weight = (at.t - at.left) / (at.right - at.left);
    return t != t ? t : at.outside && mode == FILL ? fill : left * (1 - weight) + right * weight;
}
