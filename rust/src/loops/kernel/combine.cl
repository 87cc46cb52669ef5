// Combines the partial results of a work-group, in an order that is the same in every run.

// A round's rank is its place in the loop's own order, from 1. The rank 0 stands for no round.
static inline bool wins(double key, uint rank, double other_key, uint other_rank, bool prefers_later) {
    return rank != 0 && (other_rank == 0 || key > other_key || (key == other_key && (rank > other_rank) == prefers_later));
}

#if GROUP > 1
#define IN_PAIRS(step)                                   \
    barrier(CLK_LOCAL_MEM_FENCE);                        \
    for (uint apart = GROUP / 2; apart > 0; apart /= 2) { \
        if (lane < apart) { step; }                      \
        barrier(CLK_LOCAL_MEM_FENCE);                    \
    }
#define RELEASE barrier(CLK_LOCAL_MEM_FENCE)
#else
#define IN_PAIRS(step)
#define RELEASE
#endif

// Leaves in `own` what the expression makes of the values `a` and `b` of all the work-items.
#define FOLD(own, combined)                                                                \
    keys[lane] = own;                                                                      \
    IN_PAIRS(const double a = keys[lane]; const double b = keys[lane + apart]; keys[lane] = combined) \
    own = keys[0];                                                                         \
    RELEASE

// Sets `has_won` in the work-item that has the winning round, or in the first if none has a round.
#define CHOOSE(key, rank, prefers_later)                                                             \
    keys[lane] = key, ranks[lane] = rank;                                                            \
    IN_PAIRS(if (wins(keys[lane + apart], ranks[lane + apart], keys[lane], ranks[lane], prefers_later)) { \
        keys[lane] = keys[lane + apart];                                                             \
        ranks[lane] = ranks[lane + apart];                                                           \
    })                                                                                               \
    has_won = ranks[0] == rank && (rank != 0 || lane == 0);                                          \
    RELEASE
