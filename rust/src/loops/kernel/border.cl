// Copies the elements of an array that lie outside a box. Slab a has those that are outside it along axis a,
// and inside it along every later axis.

typedef struct { uint extents[4], start[4], width[4]; } Box;

kernel void copy_border(global const T *restrict from, global T *restrict to, const Box box) {
    uint item = get_global_id(0);
    for (int slab = 0; slab < 4; slab++) {
        uint rest = item, offset = 0, stride = 1, len = 1;
        for (int axis = 0; axis < 4; axis++) {
            const uint start = box.start[axis], width = box.width[axis], extent = box.extents[axis];
            const uint count = axis < slab ? extent : axis == slab ? extent - width : width;
            const uint k = rest % max(count, 1u);
            offset += stride * (axis < slab ? k : axis > slab ? start + k : k < start ? k : k + width);
            rest /= max(count, 1u), stride *= extent, len *= count;
        }
        if (item < len) {
            to[offset] = from[offset];
            return;
        }
        item -= len;
    }
}
