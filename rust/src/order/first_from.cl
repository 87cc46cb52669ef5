// The first place from `low` to `high` whose number is not below the one sought.
static inline uint first_from(global const uint *numbers, uint low, uint high, uint sought) {
    while (low < high) {
        const uint middle = hadd(low, high);
        if (numbers[middle] < sought) low = middle + 1;
        else high = middle;
    }
    return low;
}

