/*
 * What a signature scheme provides.
 *
 * A signature is a string of bits, one block per bin. Bins are grouped into facets, and weight
 * moves only within a facet. The distance is the least total of flow x ground distance that moves
 * the smaller total weight, divided by that weight.
 */
#ifndef RBIR_SCHEME_SCHEME_H
#define RBIR_SCHEME_SCHEME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "image/picture.h"
#include "scheme/sketch.h"

#define RBIR_MAX_SIGNATURE_BYTES 384
#define RBIR_MAX_BINS 1024
#define RBIR_MAX_FACET_BINS 128

/* Ground distances are fixed-point numbers with this value for 1. */
#define RBIR_GROUND_ONE 65536

/* Stored in every signature and in index pages: never renumber. */
typedef enum rbir_scheme_number {
    RBIR_SCHEME_PAPER = 1,
    RBIR_SCHEME_PHOTO = 2,
    RBIR_SCHEME_COPY = 3,
    RBIR_SCHEME_COLOR = 4,
    RBIR_SCHEME_PDQ = 5,
} rbir_scheme_number;
#define RBIR_LAST_SCHEME RBIR_SCHEME_PDQ

/* Bins first_bin .. first_bin + bins - 1, counted from 0 across facets. */
typedef struct rbir_facet {
    const char *name;
    int first_bin;
    int bins;
} rbir_facet;

/* Functions that take a signature require one that has passed check(). */
typedef struct rbir_scheme {
    rbir_scheme_number number;
    const char *name;
    int bits; /* first bit in the top of the first byte; unused last bits are zero */
    int bytes;

    /* Returns NULL, or what is wrong with the weights, as a sentence. */
    const char *(*check)(const uint8_t *signature);

    /*
     * The workspace has workspace_bytes bytes, aligned to 64, of any content. NULL for pdq, which
     * needs more than the picture shows: see scheme/pdq/pdq.h.
     */
    size_t workspace_bytes;
    void (*extract)(const rbir_picture *picture, void *workspace, uint8_t *signature);

    double (*distance)(const uint8_t *a, const uint8_t *b);
    int distance_nanoseconds; /* roughly, between unrelated photos; for the planner */
    bool uses_solver;         /* distance() is slow, and unsafe on bytes that fail check() */

    /* What an index needs. */
    const rbir_sketcher *sketcher;
    const rbir_sketcher *released_sketcher; /* that of page format 2, if it was another */
    double theta; /* the default unit of a radius: a tenth of the median distance between photos */

    /* The transportation problem that distance() solves. */
    int facet_count;
    rbir_facet (*facet)(int index);
    void (*weights)(const uint8_t *signature, int32_t *weights);
    int32_t (*ground)(int from_bin, int to_bin); /* two bins of one facet */
    int32_t (*bin_color)(int bin);               /* 0xRRGGBB or -1; NULL if no bin has one */
} rbir_scheme;

extern const rbir_scheme rbir_paper_scheme;
extern const rbir_scheme rbir_photo_scheme;
extern const rbir_scheme rbir_copy_scheme;
extern const rbir_scheme rbir_color_scheme;
extern const rbir_scheme rbir_pdq_scheme;

extern const rbir_scheme *const rbir_schemes[RBIR_LAST_SCHEME + 1];

/* Both return NULL for an unknown scheme. */
static inline const rbir_scheme *rbir_scheme_by_number(int number) {
    return number >= 1 && number <= RBIR_LAST_SCHEME ? rbir_schemes[number] : NULL;
}

const rbir_scheme *rbir_scheme_by_name(const char *name, size_t length);

#endif
