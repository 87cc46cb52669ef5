// The main diagonal of a sparse matrix of T, stored by rows whose columns rise.
kernel void diagonal(global const uint *restrict starts, global const uint *restrict columns,
                     global const T *restrict values, global T *restrict found, const uint len) {
    const uint row = get_global_id(0);
    if (row >= len) return;
    const uint end = starts[row + 1];
    uint low = starts[row], high = end;
    while (low < high) {
        const uint middle = hadd(low, high);
        if (columns[middle] < row) low = middle + 1;
        else high = middle;
    }
    found[row] = low < end && columns[low] == row ? values[low] : (T)0;
}
