/*
 * Sketches: short summaries of signatures that bound their distance from below.
 *
 * A sketch is a head, read for every row that a search visits, and then a tail, read only where
 * the head does not exclude the row. The index clusters rows by the L1 distance between the bytes
 * of their sketches, so like signatures should have like bytes. Sketches are stored in index
 * pages: changing one changes the index's format version.
 */
#ifndef RBIR_SCHEME_SKETCH_H
#define RBIR_SCHEME_SKETCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RBIR_MAX_SKETCH_BYTES 96
#define RBIR_MAX_SKETCH_RUN 512

/* A row of a run that may lie within the limit. */
typedef struct rbir_candidate {
    float bound; /* never above the distance, rounding included */
    int32_t row;
} rbir_candidate;

/* A float that is not above this bound, which is not negative. */
static inline float rbir_float_below(double bound) {
    return (float)(bound * (1 - 1e-7));
}

/*
 * The heads of count rows as they are stored, back to back, and likewise their tails. Neither is
 * aligned, and a filter may load up to RBIR_RUN_OVERREAD bytes past the end of each.
 */
typedef struct rbir_sketch_run {
    const uint8_t *heads;
    const uint8_t *tails;
    int count;
    /* Where the heads of the next run probably lie, or NULL. Only to be prefetched. */
    const uint8_t *upcoming;
    /* The filter need fetch only so many bytes of them: the caller fetches the rest. */
    int upcoming_bytes;
    /* If not NULL, a filter that gives floors puts here a bound that holds for all the rows. */
    float *floor;
    /* The runs are too many for the processor's cache, where they would only displace the rest. */
    bool is_streamed;
} rbir_sketch_run;
#define RBIR_RUN_OVERREAD 256

/*
 * Fetches the next run's counterpart of this head or tail. Runs lie apart in memory, which leaves
 * the processor's own prefetching behind; and fetching a run all at once would stall it.
 */
static inline void rbir_prefetch_upcoming(const rbir_sketch_run *run, const uint8_t *at) {
    const uint8_t *upcoming = (run->upcoming ? run->upcoming : run->heads) + (at - run->heads);

    if (run->is_streamed)
        __builtin_prefetch(upcoming, 0, 0);
    else
        __builtin_prefetch(upcoming, 0, 2);
}

/*
 * A packed head stores two numbers in a byte. In memory each is a multiple of the first of these,
 * but for the first so many, which are light. Those are at most half of the numbers.
 */
#define RBIR_PACKED_ONE 16
#define RBIR_LIGHT_ONE 12

static inline uint8_t rbir_lighten(uint8_t number) {
    return (uint8_t)(number * RBIR_LIGHT_ONE / RBIR_PACKED_ONE);
}

static inline void rbir_pack(const uint8_t *restrict head, int stored_bytes, int light,
                             uint8_t *restrict stored) {
    for (int i = 0; i < stored_bytes; i++)
        stored[i] = (uint8_t)(i < light ? head[i] / RBIR_LIGHT_ONE * RBIR_PACKED_ONE : head[i]) |
                    head[stored_bytes + i] / RBIR_PACKED_ONE;
}

static inline void rbir_unpack(const uint8_t *restrict stored, int stored_bytes, int light,
                               uint8_t *restrict head) {
    for (int i = 0; i < stored_bytes; i++) {
        uint8_t upper = stored[i] - stored[i] % RBIR_PACKED_ONE;

        head[i] = i < light ? rbir_lighten(upper) : upper;
        head[stored_bytes + i] = (uint8_t)(stored[i] * RBIR_PACKED_ONE);
    }
}

typedef struct rbir_sketcher {
    int head_bytes; /* both are multiples of 16; the tail may be empty */
    int tail_bytes;
    bool is_packed;
    int light; /* of the numbers of a packed head: they count less in forming clusters */
    void (*sketch)(const uint8_t *signature, uint8_t *sketch);

    /* A query in the form that the functions below want: prepared_bytes bytes, aligned to 8. */
    size_t prepared_bytes;
    void (*prepare)(const uint8_t *query, void *prepared);
    /* The query's point among sketches, which need not be one. NULL if it is its sketch. */
    void (*locate)(const void *prepared, uint8_t *point);

    /*
     * Lists, in row order, at least the rows whose distance is at most limit (which may be
     * infinite), and returns how many it listed.
     */
    int (*filter)(const void *prepared, const rbir_sketch_run *run, double limit,
                  rbir_candidate *candidates);
    bool gives_floor;

    /*
     * A lower bound on the distance to any row whose head lies at an L1 distance of l1 or more
     * from that of the query's point, where light numbers may count in full. It lets a search
     * skip whole clusters. NULL if there is none.
     */
    double (*bound_of_l1)(const void *prepared, int l1);

    /*
     * The distance is the share of bits that differ, so emd/slices.h can bound it. The filter's
     * bounds are the distances themselves.
     */
    bool counts_bits;
} rbir_sketcher;

#endif
