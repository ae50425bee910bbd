/* Filters a run of format 2's photo sketches: every head, and then the tails of the rows left. */
#include "scheme/photo/released_sketch.h"

#include "emd/l1.h"
#include "scheme/block.h"

#define GROUPS RBIR_RELEASED_GROUPS
_Static_assert(GROUPS == RBIR_BLOCK_ROW_BYTES, "a head is a row of a block");

/* Half of the next run's heads are fetched among this one's, and more while its tails arrive. */
#define LINE_BYTES 64
#define LINES_PER_BLOCK 2

static int greatest_l1(double steps) {
    return steps < 0 ? -1 : steps < INT16_MAX ? (int)steps : INT16_MAX;
}

/* A bit for each row of the block whose head is near enough. */
static inline unsigned near_heads(const uint8_t *own, const uint8_t *heads, int most) {
#ifdef __AVX2__
    rbir_words distances[RBIR_BLOCK_LOADS];

    for (int load = 0; load < RBIR_BLOCK_LOADS; load++)
        distances[load] =
            rbir_word_l1(rbir_spread_row(own), rbir_load_words(heads + load * sizeof(rbir_words)));
    return rbir_rows_within(distances, most);
#else
    unsigned rows = 0;

    for (size_t row = 0; row < RBIR_BLOCK_ROWS; row++)
        rows |= (unsigned)(rbir_block_l1(own, heads + row * GROUPS, GROUPS) <= most) << row;
    return rows;
#endif
}

static inline uint8_t greater(uint8_t a, uint8_t b) {
    return a > b ? a : b;
}

static inline uint8_t apart(uint8_t a, uint8_t b) {
    return greater(a, b) - (a < b ? a : b);
}

static inline int whole_l1(const rbir_released_query *prepared, const uint8_t *head,
                           const uint8_t *tail) {
    static const uint8_t zeros[GROUPS];
    uint8_t distances[GROUPS];

#pragma GCC unroll 1
    for (int i = 0; i < GROUPS; i++)
        distances[i] =
            greater(apart(prepared->head[i], head[i]), apart(prepared->tail[i], tail[i]));
    return rbir_block_l1(distances, zeros, GROUPS);
}

int RBIR_THIS_PATH(rbir_released_filter)(const rbir_released_query *prepared,
                                         const rbir_sketch_run *run, double limit,
                                         rbir_candidate *candidates) {
    const rbir_sketch_run rows = *run;
    double steps = limit / prepared->unit;
    int most_by_head = greatest_l1(steps + prepared->head_slack);
    int most = greatest_l1(steps + prepared->slack);
    uint64_t left[RBIR_MAX_SKETCH_RUN / 64] = {0};
    const uint8_t *upcoming = rows.upcoming ? rows.upcoming : rows.heads;
    int fetched = 0, survivors = 0, count = 0;

    for (int first = 0; first < rows.count; first += RBIR_BLOCK_ROWS) {
        const uint8_t *heads = rows.heads + (size_t)first * GROUPS;

        for (int line = 0; line < LINES_PER_BLOCK; line++, fetched += LINE_BYTES)
            __builtin_prefetch(upcoming + fetched);
        left[first / 64] |= (uint64_t)near_heads(prepared->head, heads, most_by_head) << first % 64;
    }
    for (int first = 0; first < rows.count; first += 64) {
        uint64_t bits = left[first / 64];

        if (rows.count - first < 64)
            bits &= ((uint64_t)1 << (rows.count - first)) - 1;
        for (; bits; bits &= bits - 1) {
            candidates[survivors].row = first + __builtin_ctzll(bits);
            __builtin_prefetch(rows.tails + (size_t)candidates[survivors++].row * GROUPS);
        }
    }
    for (; fetched < rows.upcoming_bytes; fetched += LINE_BYTES)
        __builtin_prefetch(upcoming + fetched);

    for (int i = 0; i < survivors; i++) {
        int row = candidates[i].row;
        size_t at = (size_t)row * GROUPS;
        int l1 = whole_l1(prepared, rows.heads + at, rows.tails + at);

        candidates[count] = (rbir_candidate){(float)l1, row};
        count += l1 <= most;
    }
    for (int i = 0; i < count; i++) {
        double l1 = candidates[i].bound - prepared->slack;

        candidates[i].bound = l1 > 0 ? rbir_float_below(l1 * prepared->unit) : 0;
    }
    return count;
}
