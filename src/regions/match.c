/*
 * The second check. Pairs that agree propose a map, the map links more regions whatever their
 * words, and these refine the map. The best placing decides.
 */
#include "regions/match.h"

#include <string.h>

#include "regions/evidence.h"
#include "regions/seeds.h"

#define MAX_PLACINGS 6
#define ROUNDS 3
#define MIN_LINKS 3
/* Signatures this near seldom lie on each other by chance. */
#define SURE_BITS 11

typedef struct laid_out_set {
    rbir_box frame;
    int count;
    uint8_t entries[RBIR_MAX_REGION_ENTRIES * RBIR_REGION_ENTRY_BYTES];
    rbir_layout layout;
} laid_out_set;

/*
 * The last two sets that passed the first check are kept with their answer. A search matches one
 * query with many rows, and often asks twice about each: whether it matches, and where.
 */
typedef struct matching {
    laid_out_set a, b;
    rbir_shared_part answer;
    rbir_seeds seeds;
    rbir_keyed order[2 * RBIR_MAX_REGION_ENTRIES];
    rbir_link found[RBIR_MAX_REGION_ENTRIES], links[RBIR_MAX_REGION_ENTRIES];
} matching;

size_t rbir_match_workspace_bytes(void) {
    return sizeof(matching);
}

/* Moves the found links to work->links, the best first, and one for each place in b. */
static int keep_best_links(matching *work, int count) {
    int kept = 0;

    for (int index = 0; index < count; index++) {
        rbir_link link = work->found[index];

        work->order[index] =
            (rbir_keyed){(link.b.y * RBIR_POSE_UNITS + link.b.x) * 64 + link.distance, index};
    }
    rbir_sort_keyed(work->order, count, work->order + count);
    for (uint32_t index = 0, place = UINT32_MAX; index < (uint32_t)count; index++) {
        rbir_keyed link = work->order[index];

        if (link.key / 64 != place)
            work->order[kept++] = (rbir_keyed){link.key % 64, link.item};
        place = link.key / 64;
    }
    rbir_sort_keyed(work->order, kept, work->order + kept);
    for (int index = 0; index < kept; index++)
        work->links[index] = work->found[work->order[index].item];
    return kept;
}

/*
 * A search of the whole frame links a few regions by chance. Far from the rest, one of them would
 * bend the map and swell the box, so doubtful links count only near the sure ones.
 */
static int drop_stray_links(rbir_link *links, int count) {
    int sure = 0;

    while (sure < count && links[sure].distance <= SURE_BITS)
        sure++;
    if (sure < MIN_LINKS)
        return count;

    rbir_box box = rbir_box_of_links(&(rbir_placed_side){.is_b = false}, links, sure);
    int32_t margin = (box.right - box.left + box.bottom - box.top) / 8;
    int kept = sure;

    for (int index = sure; index < count; index++) {
        rbir_frame_point at = rbir_center_of(links[index].a);

        if (at.x >= box.left - margin && at.x <= box.right + margin && at.y >= box.top - margin &&
            at.y <= box.bottom + margin)
            links[kept++] = links[index];
    }
    return kept;
}

/* Least squares would let a few links that are far off pull the map away from all the rest. */
static int drop_outliers(matching *work, int count, const rbir_affine *map) {
    int kept = 0;

    if (count <= 2 * MIN_LINKS)
        return count;
    for (int index = 0; index < count; index++)
        work->order[index] =
            (rbir_keyed){rbir_miss(map, work->links[index].a, work->links[index].b), index};
    rbir_sort_keyed(work->order, count, work->order + count);
    for (int index = 0; index < count; index++) {
        rbir_link link = work->links[index];
        int32_t miss = rbir_miss(map, link.a, link.b);

        if (miss <= 3 * (int32_t)work->order[count / 2].key || miss <= rbir_sigma_of(link.b.size))
            work->links[kept++] = link;
    }
    return kept;
}

/* Starts from count links in work->links. Returns false if they lead nowhere. */
static bool grow_placing(matching *work, int count, rbir_placing *placing) {
    rbir_affine map;

    if (!rbir_fit_affine(work->links, count, &map))
        return false;
    for (int round = 0; round < ROUNDS; round++) {
        count = rbir_link_regions(&work->a.layout, &work->b.layout, &map, work->found);
        count = drop_stray_links(work->links, keep_best_links(work, count));
        count = drop_outliers(work, count, &map);
        if (count < MIN_LINKS || !rbir_fit_affine(work->links, count, &map))
            return false;
    }
    *placing = (rbir_placing){{&work->a.layout, &work->b.layout, map, false},
                              {&work->b.layout, &work->a.layout, rbir_invert_affine(&map), true},
                              work->links,
                              count};
    return true;
}

static int32_t to_pixels(int32_t steps, int32_t from, int32_t to, int64_t longer_side) {
    int64_t all = RBIR_POSE_UNITS * RBIR_POINT_STEPS;
    int64_t pixel = from + (steps * longer_side + all / 2) / all;

    return pixel < from ? from : pixel > to ? to : (int32_t)pixel;
}

static rbir_box shared_box(const rbir_placing *placing, const rbir_placed_side *side,
                           rbir_evidence evidence, rbir_box frame) {
    int64_t width = (int64_t)frame.right - frame.left, height = (int64_t)frame.bottom - frame.top;
    int64_t longer = width > height ? width : height;
    rbir_box box = evidence.fills_overlap ? rbir_box_of_other_frame(side)
                                          : rbir_box_of_links(side, placing->links, placing->count);

    return (rbir_box){to_pixels(box.left, frame.left, frame.right, longer),
                      to_pixels(box.top, frame.top, frame.bottom, longer),
                      to_pixels(box.right, frame.left, frame.right, longer),
                      to_pixels(box.bottom, frame.top, frame.bottom, longer)};
}

static void find_best_placing(matching *work, rbir_shared_part *part) {
    int least_support = 1;
    int32_t needed = RBIR_ENOUGH_EVIDENCE;

    *part = (rbir_shared_part){0};
    rbir_choose_seeds(&work->seeds);
    for (int tried = 0; tried < MAX_PLACINGS; tried++) {
        int count = rbir_take_seeds(&work->seeds, least_support, work->links);
        rbir_placing placing;

        if (count == 0)
            return;

        if (!grow_placing(work, count, &placing))
            continue;
        rbir_discard_seeds(&work->seeds, &placing.a.map);

        rbir_evidence evidence = rbir_weigh_evidence(&placing);

        if (evidence.strength < needed)
            continue;
        *part = (rbir_shared_part){true, placing.a.map.mirrors, placing.count,
                                   shared_box(&placing, &placing.a, evidence, work->a.frame),
                                   shared_box(&placing, &placing.b, evidence, work->b.frame)};
        /* About a third of the links of a placing are pairs, and a better one has more. */
        needed = evidence.strength + 1;
        least_support = 1 + placing.count / 4;
    }
}

/* Any total order would do. The smaller set leads, since each of its regions costs a search. */
static int compare_sets(const rbir_regionset *a, const rbir_regionset *b) {
    if (a->count != b->count)
        return a->count - b->count;

    int order = memcmp(a->entries, b->entries, (size_t)a->count * RBIR_REGION_ENTRY_BYTES);
    const int32_t first[] = {a->frame.left, a->frame.top, a->frame.right, a->frame.bottom};
    const int32_t second[] = {b->frame.left, b->frame.top, b->frame.right, b->frame.bottom};

    for (int side = 0; side < 4 && order == 0; side++)
        order = (first[side] > second[side]) - (first[side] < second[side]);
    return order;
}

/* Returns false if the set was there already. */
static bool lay_out(const rbir_regionset *set, rbir_keyed *scratch, laid_out_set *kept) {
    if (compare_sets(set, &(rbir_regionset){kept->frame, kept->count, kept->entries}) == 0)
        return false;
    kept->frame = set->frame;
    kept->count = set->count;
    memcpy(kept->entries, set->entries, (size_t)set->count * RBIR_REGION_ENTRY_BYTES);
    rbir_lay_out_regions(set, scratch, &kept->layout);
    return true;
}

static rbir_shared_part match_in_order(const rbir_regionset *a, const rbir_regionset *b,
                                       matching *work) {
    if (!rbir_find_pairs(a, b, &work->seeds))
        return (rbir_shared_part){0};

    bool a_is_new = lay_out(a, work->order, &work->a), b_is_new = lay_out(b, work->order, &work->b);

    if (a_is_new || b_is_new)
        find_best_placing(work, &work->answer);
    return work->answer;
}

bool rbir_match(const rbir_regionset *a, const rbir_regionset *b, void *workspace,
                rbir_shared_part *part) {
    int order = compare_sets(a, b);

    *part = match_in_order(order > 0 ? b : a, order > 0 ? a : b, workspace);

    rbir_box leading = part->a_box;

    if (order > 0)
        part->a_box = part->b_box;
    if (order >= 0)
        part->b_box = leading;
    return part->is_shared;
}
