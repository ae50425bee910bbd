/* Scheme photo: its extraction, and the transportation problem that its distance solves. */
#include "scheme/photo/photo.h"

#include <string.h>

#include "scheme/photo/colors.h"
#include "scheme/photo/theme.h"
#include "feature/weights.h"
#include "scheme/scheme.h"

enum { COLOR, REGION_COLOR, PATTERN, THEME };

_Static_assert(RBIR_PHOTO_COLORS == RBIR_PHOTO_FACET_BINS, "the colors must fill a facet");
_Static_assert(2 * RBIR_PATTERN_KINDS == RBIR_PHOTO_FACET_BINS, "the patterns must fill a facet");
_Static_assert(RBIR_THEMES == RBIR_PHOTO_FACET_BINS, "the themes must fill a facet");

static void count_pattern_kinds(const rbir_photo_pyramid *pyramid, uint16_t *kinds) {
    const int side = RBIR_SIDE >> RBIR_COARSE_PATTERN_LEVEL;
    uint16_t counts[2 * RBIR_NEIGHBOR_SETS];

    RBIR_KERNEL(rbir_count_patterns)(pyramid, RBIR_COARSE_PATTERN_LEVEL, counts);
    memset(kinds, 0, RBIR_PHOTO_FACET_BINS * sizeof *kinds);
    for (int i = 0; i < 2 * RBIR_NEIGHBOR_SETS; i++)
        kinds[i / RBIR_NEIGHBOR_SETS * RBIR_PATTERN_KINDS +
              rbir_pattern_kinds[i % RBIR_NEIGHBOR_SETS]] +=
            counts[i] * (UINT16_MAX / (side * side));
}

static void photo_extract(const rbir_picture *picture, void *workspace, uint8_t *signature) {
    rbir_photo_workspace *space = workspace;
    uint16_t shares[RBIR_PHOTO_FACETS][RBIR_PHOTO_FACET_BINS];
    rbir_regions regions;

    RBIR_KERNEL(rbir_find_regions)(picture, &space->regions, &regions);
    RBIR_KERNEL(rbir_count_colors)(picture, &regions, shares[COLOR], shares[REGION_COLOR]);
    RBIR_KERNEL(rbir_build_photo_pyramid)(picture, &space->pyramid);
    count_pattern_kinds(&space->pyramid, shares[PATTERN]);
    RBIR_KERNEL(rbir_find_themes)(&space->pyramid, &space->cells, shares[THEME]);

    for (ptrdiff_t facet = 0; facet < RBIR_PHOTO_FACETS; facet++) {
        uint8_t *weights = signature + facet * RBIR_PHOTO_FACET_BINS;

        /* Roots keep a large background from outweighing the subject. */
        if (facet != THEME)
            RBIR_KERNEL(rbir_take_roots)(shares[facet], RBIR_PHOTO_FACET_BINS);
        RBIR_KERNEL(rbir_apportion)
        (shares[facet], RBIR_PHOTO_FACET_BINS, RBIR_PHOTO_TOTAL, weights);
    }
}

static const char *photo_check(const uint8_t *signature) {
    for (int first = 0; first < RBIR_PHOTO_BINS; first += RBIR_PHOTO_FACET_BINS) {
        int total = 0;

        for (int bin = 0; bin < RBIR_PHOTO_FACET_BINS; bin++)
            total += signature[first + bin];
        if (total != RBIR_PHOTO_TOTAL)
            return "The weights of each facet must total 255.";
    }
    return NULL;
}

void rbir_photo_embed(const uint8_t *signature, int32_t *terms) {
    for (ptrdiff_t group = 0; group < RBIR_PHOTO_BINS / RBIR_PHOTO_GROUP; group++) {
        ptrdiff_t first = group * RBIR_PHOTO_GROUP;
        rbir_photo_tree tree = rbir_photo_trees[first / RBIR_PHOTO_FACET_BINS];
        int total = 0;

        for (ptrdiff_t bin = first; bin < first + RBIR_PHOTO_GROUP; bin++) {
            terms[bin] = tree.leaf * signature[bin];
            total += signature[bin];
        }
        terms[(ptrdiff_t)RBIR_PHOTO_BINS + group] = tree.branch * total;
    }
}

void rbir_photo_colors(const uint8_t *signature, uint8_t *weights) {
    memcpy(weights, signature, RBIR_PHOTO_COLORS);
}

static double photo_distance(const uint8_t *a, const uint8_t *b) {
    return RBIR_KERNEL(rbir_photo_distance)(a, b);
}

static rbir_facet photo_facet(int index) {
    return (rbir_facet){rbir_photo_trees[index].facet, index * RBIR_PHOTO_FACET_BINS,
                        RBIR_PHOTO_FACET_BINS};
}

static void photo_weights(const uint8_t *signature, int32_t *weights) {
    for (int bin = 0; bin < RBIR_PHOTO_BINS; bin++)
        weights[bin] = signature[bin];
}

/* The way up from one bin and down to the other. The cost is divided by all facets' weight. */
static int32_t photo_ground(int from_bin, int to_bin) {
    const int32_t unit = RBIR_GROUND_ONE * RBIR_PHOTO_FACETS * RBIR_PHOTO_TOTAL / RBIR_PHOTO_SCALE;
    rbir_photo_tree tree = rbir_photo_trees[from_bin / RBIR_PHOTO_FACET_BINS];
    int up = (from_bin != to_bin ? tree.leaf : 0) +
             (from_bin / RBIR_PHOTO_GROUP != to_bin / RBIR_PHOTO_GROUP ? tree.branch : 0);

    return 2 * up * unit;
}

static int32_t photo_bin_color(int bin) {
    const uint8_t *rgb = rbir_photo_palette[bin % RBIR_PHOTO_COLORS];

    return bin / RBIR_PHOTO_FACET_BINS <= REGION_COLOR ? rgb[0] << 16 | rgb[1] << 8 | rgb[2] : -1;
}

const rbir_scheme rbir_photo_scheme = {
    .number = RBIR_SCHEME_PHOTO,
    .name = "photo",
    .bits = 8 * RBIR_PHOTO_BINS,
    .bytes = RBIR_PHOTO_BINS,
    .check = photo_check,
    .workspace_bytes = RBIR_PHOTO_WORKSPACE_BYTES,
    .extract = photo_extract,
    .distance = photo_distance,
    .distance_nanoseconds = 20,
    .sketcher = &rbir_photo_sketcher,
    .released_sketcher = &rbir_released_photo_sketcher,
    .theta = 0.033,
    .facet_count = RBIR_PHOTO_FACETS,
    .facet = photo_facet,
    .weights = photo_weights,
    .ground = photo_ground,
    .bin_color = photo_bin_color,
};
