/* Counts the bits in which signatures of scheme pdq differ. */
#include "scheme/pdq/pdq.h"

#include "scheme/bits.h"
#include "scheme/block.h"

_Static_assert(RBIR_PDQ_BYTES == RBIR_BLOCK_ROW_BYTES, "a signature is a row of a block");

double RBIR_THIS_PATH(rbir_pdq_distance)(const uint8_t *a, const uint8_t *b) {
    return (double)rbir_differing_bits(a, b, RBIR_PDQ_BYTES) / RBIR_PDQ_BITS;
}

static inline bool may_have_near_row(const uint8_t *own, const uint8_t *block, int most) {
#ifdef __AVX512VPOPCNTDQ__
    rbir_words counts[RBIR_BLOCK_LOADS];

    for (int load = 0; load < RBIR_BLOCK_LOADS; load++)
        counts[load] = rbir_differing_in_load(own, block, load);
    return rbir_rows_within(counts, most);
#else
    (void)own, (void)block, (void)most;
    return true;
#endif
}

/* The bounds are the distances themselves, which a float holds exactly. */
int RBIR_THIS_PATH(rbir_pdq_filter)(const uint8_t *query, const rbir_sketch_run *run, double limit,
                                    rbir_candidate *candidates) {
    int most = rbir_bits_within(limit, RBIR_PDQ_BITS);
    uint8_t own[RBIR_PDQ_BYTES];
    rbir_sketch_run rows = *run;
    int listed = 0;

    memcpy(own, query, sizeof own);
    for (int first = 0; first < rows.count; first += RBIR_BLOCK_ROWS) {
        const uint8_t *head = rows.heads + (size_t)first * RBIR_PDQ_BYTES;

        rbir_prefetch_upcoming_block(&rows, head);
        if (!may_have_near_row(own, head, most))
            continue;
        for (int row = first; row < first + RBIR_BLOCK_ROWS && row < rows.count;
             row++, head += RBIR_PDQ_BYTES) {
            int count = rbir_differing_bits(own, head, RBIR_PDQ_BYTES);

            if (count <= most)
                candidates[listed++] = (rbir_candidate){(float)count / RBIR_PDQ_BITS, row};
        }
    }
    return listed;
}
