/*
 * The second check. Pairs that agree propose a map, the map links more regions whatever their
 * words, and these refine the map. The best placing decides.
 */
#include "regions/match.h"

#include <string.h>

#include "regions/evidence.h"
#include "regions/fixed.h"
#include "regions/pairs.h"

#define MAX_PAIRS (RBIR_MAX_REGION_ENTRIES * RBIR_MAX_ENTRIES_PER_WORD)
/* Only the pairs with the nearest signatures propose maps, and only so many maps are tried. */
#define MAX_SEEDS 128
#define MAX_PLACINGS 6
#define MIN_LINKS 3
/* Signatures this near seldom lie on each other by chance. */
#define SURE_BITS 11

typedef struct matching {
    rbir_region_pair pairs[MAX_PAIRS];
    rbir_keyed order[2 * MAX_PAIRS];
    int seed_count;
    rbir_proposal seeds[MAX_SEEDS];
    bool agree[MAX_SEEDS][MAX_SEEDS];
    int support[MAX_SEEDS]; /* 0 once a seed has been tried */
    rbir_layout a, b;
    rbir_link found[RBIR_MAX_REGION_ENTRIES], links[RBIR_MAX_REGION_ENTRIES];
} matching;

size_t rbir_match_workspace_bytes(void) {
    return sizeof(matching);
}

/* Counts a few at a time, since a loop that stops at the word would mispredict for each word. */
static int skip_lower_words(const rbir_regionset *set, int index, uint32_t word) {
    enum { STRIDE = 8 };

    while (index + STRIDE <= set->count) {
        int lower = 0;

#pragma GCC unroll 8
        for (int ahead = 0; ahead < STRIDE; ahead++)
            lower += rbir_regionset_word(set, index + ahead) < word;
        index += lower;
        if (lower < STRIDE)
            return index;
    }
    while (index < set->count && rbir_regionset_word(set, index) < word)
        index++;
    return index;
}

static int find_pairs(const rbir_regionset *a, const rbir_regionset *b, rbir_region_pair *pairs) {
    int count = 0;

    for (int in_a = 0, in_b = 0; in_a < a->count; in_a++) {
        uint32_t word = rbir_regionset_word(a, in_a);

        in_b = skip_lower_words(b, in_b, word);
        for (int index = in_b; index < b->count && index < in_b + RBIR_MAX_ENTRIES_PER_WORD &&
                               rbir_regionset_word(b, index) == word;
             index++) {
            rbir_region_entry first = rbir_regionset_entry(a, in_a);
            rbir_region_entry second = rbir_regionset_entry(b, index);
            int distance = rbir_signature_distance(first.signature, second.signature);

            if (distance <= RBIR_AGREEING_BITS)
                pairs[count++] = (rbir_region_pair){first.pose, second.pose, distance};
        }
    }
    return count;
}

static void choose_seeds(matching *work, int pair_count) {
    for (int index = 0; index < pair_count; index++)
        work->order[index] = (rbir_keyed){work->pairs[index].distance, index};
    rbir_sort_keyed(work->order, pair_count, work->order + pair_count);
    work->seed_count = pair_count < MAX_SEEDS ? pair_count : MAX_SEEDS;
    for (int seed = 0; seed < work->seed_count; seed++) {
        rbir_region_pair pair = work->pairs[work->order[seed].item];

        work->seeds[seed] =
            rbir_propose(rbir_unpack_pose(pair.a_pose), rbir_unpack_pose(pair.b_pose));
        work->support[seed] = 0;
        work->agree[seed][seed] = true;
        for (int other = 0; other < seed; other++) {
            bool agree = rbir_proposals_agree(&work->seeds[other], &work->seeds[seed]);

            work->agree[seed][other] = work->agree[other][seed] = agree;
            work->support[seed] += agree;
            work->support[other] += agree;
        }
    }
}

/* Takes the seed that most others agree with, and those others. Returns their number. */
static int take_seeds(matching *work, int least_support) {
    int best = 0, count = 0;

    for (int seed = 1; seed < work->seed_count; seed++)
        if (work->support[seed] > work->support[best])
            best = seed;
    if (work->support[best] < least_support)
        return 0;
    for (int seed = 0; seed < work->seed_count; seed++)
        if (work->agree[best][seed]) {
            work->links[count++] = (rbir_link){.a = work->seeds[seed].a, .b = work->seeds[seed].b};
            work->support[seed] = 0;
        }
    return count;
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

/* Starts from count links in work->links. Returns false if they lead nowhere. */
static bool grow_placing(matching *work, int count, rbir_placing *placing) {
    static const int slacks[] = {24, 12, 6};
    rbir_affine map;

    if (!rbir_fit_affine(work->links, count, &map))
        return false;
    for (size_t round = 0; round < sizeof slacks / sizeof slacks[0]; round++) {
        count = rbir_link_regions(&work->a, &work->b, &map, slacks[round], work->found);
        count = drop_stray_links(work->links, keep_best_links(work, count));
        if (count < MIN_LINKS || !rbir_fit_affine(work->links, count, &map))
            return false;
    }
    *placing = (rbir_placing){{&work->a, &work->b, map, false},
                              {&work->b, &work->a, rbir_invert_affine(&map), true},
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

static void match_in_order(const rbir_regionset *a, const rbir_regionset *b, matching *work,
                           rbir_shared_part *part) {
    int count = find_pairs(a, b, work->pairs), least_support = 1;
    int32_t needed = RBIR_ENOUGH_EVIDENCE;

    if (!rbir_pairs_may_match(work->pairs, count))
        return;
    choose_seeds(work, count);
    rbir_lay_out_regions(a, work->order, &work->a);
    rbir_lay_out_regions(b, work->order, &work->b);
    for (int tried = 0; tried < MAX_PLACINGS && (count = take_seeds(work, least_support)) > 0;
         tried++) {
        rbir_placing placing;

        if (!grow_placing(work, count, &placing))
            continue;

        rbir_evidence evidence = rbir_weigh_evidence(&placing);

        if (evidence.strength < needed)
            continue;
        *part = (rbir_shared_part){true, placing.a.map.mirrors, placing.count,
                                   shared_box(&placing, &placing.a, evidence, a->frame),
                                   shared_box(&placing, &placing.b, evidence, b->frame)};
        /* Only a placing with about as many seeds is likely to be better. */
        needed = evidence.strength + 1;
        least_support = (count + 1) / 2;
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

bool rbir_match(const rbir_regionset *a, const rbir_regionset *b, void *workspace,
                rbir_shared_part *part) {
    int order = compare_sets(a, b);

    *part = (rbir_shared_part){0};
    match_in_order(order > 0 ? b : a, order > 0 ? a : b, workspace, part);

    rbir_box leading = part->a_box;

    if (order > 0)
        part->a_box = part->b_box;
    if (order >= 0)
        part->b_box = leading;
    return part->is_shared;
}
