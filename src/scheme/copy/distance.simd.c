/* Counts the bits in which signatures of scheme copy differ. */
#include "scheme/copy/copy.h"

#include "scheme/bits.h"
#include "scheme/block.h"

_Static_assert(RBIR_COPY_HEAD_BYTES == RBIR_BLOCK_ROW_BYTES, "a head is a row of a block");

/* Heads of strangers differ in half their bits. Up to this limit, few blocks need their tails. */
#define NARROW_BITS (RBIR_COPY_BITS * 13 / 64)

static inline int differing_in_half(const uint8_t *a, const uint8_t *b) {
    return rbir_differing_bits(a, b, RBIR_COPY_HEAD_BYTES);
}

double RBIR_THIS_PATH(rbir_copy_distance)(const uint8_t *a, const uint8_t *b) {
    return (double)rbir_differing_bits(a, b, RBIR_COPY_BYTES) / RBIR_COPY_BITS;
}

/* A bit for each row of the block that may differ in at most this many bits. */
static inline unsigned near_rows(const uint8_t *own, const uint8_t *heads, const uint8_t *tails,
                                 int most) {
#ifdef __AVX512VPOPCNTDQ__
    rbir_words counts[RBIR_BLOCK_LOADS];

    for (int load = 0; load < RBIR_BLOCK_LOADS; load++) {
        counts[load] = rbir_differing_in_load(own, heads, load);
        if (most > NARROW_BITS)
            counts[load] += rbir_differing_in_load(own + RBIR_COPY_HEAD_BYTES, tails, load);
    }
    return rbir_rows_within(counts, most);
#else
    (void)own, (void)heads, (void)tails, (void)most;
    return (1U << RBIR_BLOCK_ROWS) - 1;
#endif
}

/* The bounds are the distances themselves, which a float holds exactly. */
int RBIR_THIS_PATH(rbir_copy_filter)(const uint8_t *query, const rbir_sketch_run *run, double limit,
                                     rbir_candidate *candidates) {
    int most = rbir_bits_within(limit, RBIR_COPY_BITS);
    uint8_t own[RBIR_COPY_BYTES];
    rbir_sketch_run rows = *run;
    int listed = 0;

    memcpy(own, query, sizeof own);
    for (int first = 0; first < rows.count; first += RBIR_BLOCK_ROWS) {
        const uint8_t *head = rows.heads + (size_t)first * RBIR_COPY_HEAD_BYTES;
        const uint8_t *tail = rows.tails + (size_t)first * RBIR_COPY_HEAD_BYTES;

        rbir_prefetch_upcoming_block(&rows, head);
        if (most > NARROW_BITS)
            rbir_prefetch_upcoming_block(&rows, tail);
        if (!near_rows(own, head, tail, most))
            continue;
        for (int row = first; row < first + RBIR_BLOCK_ROWS && row < rows.count;
             row++, head += RBIR_COPY_HEAD_BYTES, tail += RBIR_COPY_HEAD_BYTES) {
            int count = differing_in_half(own, head);

            if (count > most)
                continue;
            count += differing_in_half(own + RBIR_COPY_HEAD_BYTES, tail);
            if (count <= most)
                candidates[listed++] = (rbir_candidate){(float)count / RBIR_COPY_BITS, row};
        }
    }
    return listed;
}
