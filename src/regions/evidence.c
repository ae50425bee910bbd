/*
 * Unrelated pictures share letters, corners and lines all the time, so a count of links does not
 * do. Any one of three things shows a shared part:
 *
 *   detail   links that neither look like lettering nor recur in their picture
 *   a whole  links of any kind, all over the area that the frames have in common
 *   a badge  many links of any kind, packed in a patch that is not a line of text
 */
#include "regions/evidence.h"

#include <stdlib.h>

#include "regions/fixed.h"
#include "regions/pairs.h"

#define ONE 256
/* More would change no decision, and cost quadratic time. */
#define MAX_WEIGHED_LINKS 96
#define RECURRING_BITS 12

/* Weights count bits of agreement between signatures, in 256ths. These are enough. */
#define ENOUGH_DETAIL 45
#define ENOUGH_FOR_WHOLE 64
#define ENOUGH_FOR_BADGE 150

/* A copy in perspective leaves regions unlinked too, but stays within these. */
#define MOST_UNDETAILED_WEIGHT 120
#define MOST_MEAN_WEIGHT 8

typedef struct weights {
    int32_t all;     /* however far a link is from where the map puts it */
    int32_t precise; /* less for each link that is off */
    int32_t detail;  /* the part of that which is neither lettering nor recurring */
    int32_t recurring, recurring_letters;
} weights;

/* Goes from 0 to ONE as part / whole goes from one percentage to the other. */
static int32_t ramp(int32_t part, int32_t whole, int32_t from, int32_t to) {
    return whole > 0 ? rbir_clamp((100 * part - from * whole) * ONE / ((to - from) * whole), 0, ONE)
                     : 0;
}

/* Regions that overlap say the same thing, so a link counts less for lying on a better one. */
static int32_t novelty(const rbir_link *links, int index) {
    rbir_region_pose own = links[index].a;
    int32_t share = ONE;

    for (int before = 0; before < index; before++) {
        rbir_region_pose other = links[before].a;
        int32_t apart = 4 * rbir_sigma_of(rbir_max(own.size, other.size));
        int32_t gap = RBIR_POINT_STEPS * rbir_length(own.x - other.x, own.y - other.y);

        if (gap < apart)
            share = rbir_min(share, gap * ONE / apart + abs(own.size - other.size) * ONE / 12);
    }
    return share;
}

static int32_t precision(const rbir_affine *map, const rbir_link *link) {
    /* A place is only known to a unit, which is coarse for the finest regions of a panorama. */
    int32_t limit = rbir_max(rbir_sigma_of(link->b.size) * 4 / 5, 3 * RBIR_POINT_STEPS / 2);

    return ONE - rbir_min(rbir_miss(map, link->a, link->b), limit) * ONE / limit;
}

static bool recurs(const rbir_layout *layout, const rbir_link *link) {
    rbir_frame_point center = rbir_center_of(link->a);
    int32_t apart = 3 * rbir_sigma_of(link->a.size);

    for (int index = 0; index < layout->count; index++) {
        rbir_placed_region region = layout->regions[index];

        if (rbir_signature_distance(layout->views[region.first_view].signature, link->signature) <=
                RECURRING_BITS &&
            abs(region.x - center.x) + abs(region.y - center.y) > apart)
            return true;
    }
    return false;
}

/* Where much recurs, as in a tiled watermark, some of the rest belongs to that pattern too. */
static int32_t net_detail(weights sums) {
    return sums.detail - sums.recurring / 3 - sums.recurring_letters / 5;
}

/* From plenty of detail on, it no longer searches for recurrences. */
static weights weigh_links(const rbir_placing *placing, int32_t plenty) {
    weights sums = {0};

    for (int index = 0; index < rbir_min(placing->count, MAX_WEIGHED_LINKS); index++) {
        const rbir_link *link = &placing->links[index];
        int32_t weight = (RBIR_LINKING_BITS + 1 - link->distance) * novelty(placing->links, index);
        int32_t precise = weight * precision(&placing->a.map, link) / ONE;
        bool is_lettering = link->signature & RBIR_LETTERING_BIT;

        sums.all += weight;
        sums.precise += precise;
        if (net_detail(sums) <= plenty && recurs(placing->a.own, link))
            *(is_lettering ? &sums.recurring_letters : &sums.recurring) += precise;
        else if (!is_lettering)
            sums.detail += precise;
    }
    return sums;
}

/* A fit to a few chance links needs a stretch, and most copies have none. A tenth costs 27%. */
static int32_t evenness(const rbir_affine *map) {
    int64_t x = map->mirrors ? map->xx + map->yy : map->xx - map->yy;
    int64_t y = map->mirrors ? map->xy - map->yx : map->xy + map->yx;
    int64_t stretch = rbir_square_root(x * x + y * y) * (int64_t)ONE /
                      rbir_exp2(map->growth + rbir_log2(RBIR_AFFINE_ONE));

    return rbir_clamp(ONE - (int32_t)stretch * 23 / 8, ONE * 3 / 10, ONE);
}

static int32_t linked_share(rbir_overlap a, rbir_overlap b, int32_t from, int32_t to) {
    return rbir_max(ramp(a.linked_cells, a.cells, from, to),
                    ramp(b.linked_cells, b.cells, from, to));
}

/* How far the links fill the overlap, and the overlap holds one of the two pictures. */
static int32_t wholeness(const rbir_placing *placing, rbir_overlap a, rbir_overlap b) {
    int32_t a_held = ramp(a.inside, placing->a.own->count, 50, 90);
    int32_t b_held = ramp(b.inside, placing->b.own->count, 50, 90);
    int32_t share = linked_share(a, b, 38, 55);

    share = share * rbir_max(a_held, b_held) / ONE;
    share = share * ramp(placing->count, rbir_min(a.expected, b.expected) + 1, 10, 35) / ONE;

    /* Two photos in one template: where they lie, nothing is linked. */
    int32_t contrary = (int32_t)rbir_square_root((uint64_t)a.contrary * b.contrary);

    return share * (ONE - ramp(contrary, 100, 16, 28)) / ONE;
}

static int64_t area_of(rbir_box box) {
    return (int64_t)(box.right - box.left) * (box.bottom - box.top);
}

/* The links lie in a quarter of this picture, or all of the other picture in half of it. */
static bool is_small_in(const rbir_placed_side *side, const rbir_placing *placing) {
    int64_t whole = (int64_t)side->own->corner.x * side->own->corner.y;

    return 4 * area_of(rbir_box_of_links(side, placing->links, placing->count)) <= whole ||
           2 * area_of(rbir_box_of_other_frame(side)) <= whole;
}

/* Whether the links spread at least half as far across as along, whichever way they run. */
static bool is_compact(const rbir_link *links, int count) {
    int64_t x = 0, y = 0, xx = 0, xy = 0, yy = 0;

    for (int index = 0; index < count; index++) {
        rbir_region_pose pose = links[index].a;

        x += pose.x;
        y += pose.y;
        xx += pose.x * pose.x;
        xy += pose.x * pose.y;
        yy += pose.y * pose.y;
    }
    xx = (xx - x * x / count) / count;
    xy = (xy - x * y / count) / count;
    yy = (yy - y * y / count) / count;
    return 25 * (xx * yy - xy * xy) >= 4 * (xx + yy) * (xx + yy);
}

/* How many regions could have been linked where the links lie. */
static int regions_among_links(const rbir_placing *placing) {
    return rbir_min(rbir_regions_among_links(&placing->a, placing->links, placing->count),
                    rbir_regions_among_links(&placing->b, placing->links, placing->count));
}

static bool is_badge(const rbir_placing *placing, int among) {
    return 2 * placing->count >= among && is_compact(placing->links, placing->count) &&
           (is_small_in(&placing->a, placing) || is_small_in(&placing->b, placing));
}

/*
 * The detail, less what one watermark or frame on two different photos would explain. The links of
 * such an overlay enclose photographic regions that differ.
 */
static int32_t detail_beyond_overlay(const rbir_placing *placing, weights sums, int enclosed,
                                     int among) {
    int32_t conflict = ramp(enclosed, 100, 20, 60), detail = net_detail(sums);
    int32_t mean_weight = sums.precise / rbir_min(placing->count, MAX_WEIGHED_LINKS);

    /* Most of the links are lettering, or recur. */
    if (conflict > 0) {
        sums = weigh_links(placing, INT32_MAX);

        int32_t drawn = rbir_max(0, (sums.precise - sums.detail) / ONE - MOST_UNDETAILED_WEIGHT);

        detail = rbir_min(net_detail(sums), sums.detail - drawn * conflict);
    }
    /* They agree so well that a copy would have left little unlinked. */
    detail -= 3 * rbir_max(0, enclosed - 2 * placing->count) *
              rbir_max(0, mean_weight - MOST_MEAN_WEIGHT * ONE);
    /* They are few and far between. */
    return detail - rbir_max(0, among - 5 * placing->count) * ONE / 3;
}

rbir_evidence rbir_weigh_evidence(const rbir_placing *placing) {
    weights sums = weigh_links(placing, 2 * ENOUGH_DETAIL * ONE);
    int32_t detail = net_detail(sums) / ENOUGH_DETAIL;
    int32_t whole = (sums.all + sums.precise + sums.detail) / 2 / ENOUGH_FOR_WHOLE;
    int32_t badge = sums.precise / ENOUGH_FOR_BADGE;

    if (detail < RBIR_ENOUGH_EVIDENCE && whole < RBIR_ENOUGH_EVIDENCE)
        return (rbir_evidence){detail, false};

    rbir_overlap a = rbir_survey_overlap(&placing->a, placing->links, placing->count);
    rbir_overlap b = rbir_survey_overlap(&placing->b, placing->links, placing->count);
    int among = regions_among_links(placing), enclosed = rbir_min(a.enclosed, b.enclosed);

    detail = detail_beyond_overlay(placing, sums, enclosed, among) / ENOUGH_DETAIL;
    whole = whole * wholeness(placing, a, b) / ONE * evenness(&placing->a.map) / ONE;

    int32_t strength = rbir_max(whole, detail);

    if (badge > strength && is_badge(placing, among))
        strength = badge;
    return (rbir_evidence){strength, linked_share(a, b, 0, 65) == ONE};
}
