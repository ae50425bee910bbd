/* Finds the pairs of two sets, and hands out groups of them that agree. */
#include "regions/seeds.h"

/* The pairs with the nearest signatures become seeds. Lettering is this many bits behind. */
#define LETTERING_HANDICAP 8
/*
 * A map starts from near neighbors. Distant seeds may agree roughly and yet belong to another map,
 * as the bars of an app do beside a photo that has been scrolled.
 */
#define SEEDS_PER_MAP 5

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

bool rbir_find_pairs(const rbir_regionset *a, const rbir_regionset *b, rbir_seeds *seeds) {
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

            if (distance > RBIR_AGREEING_BITS)
                continue;

            bool is_lettering = (first.signature | second.signature) & RBIR_LETTERING_BIT;

            seeds->order[count] = (rbir_keyed){distance + is_lettering * LETTERING_HANDICAP, count};
            seeds->pairs[count++] = (rbir_region_pair){first.pose, second.pose, distance};
        }
    }
    seeds->pair_count = count;
    return rbir_pairs_may_match(seeds->pairs, count);
}

void rbir_choose_seeds(rbir_seeds *seeds) {
    rbir_sort_keyed(seeds->order, seeds->pair_count, seeds->order + seeds->pair_count);
    seeds->count = rbir_min(seeds->pair_count, RBIR_MAX_SEEDS);
    for (int seed = 0; seed < seeds->count; seed++) {
        rbir_region_pair pair = seeds->pairs[seeds->order[seed].item];

        seeds->proposals[seed] =
            rbir_propose(rbir_unpack_pose(pair.a_pose), rbir_unpack_pose(pair.b_pose));
        seeds->support[seed] = 0;
        seeds->agree[seed][seed] = true;
        for (int other = 0; other < seed; other++) {
            bool agree = rbir_proposals_agree(&seeds->proposals[other], &seeds->proposals[seed]);

            seeds->agree[seed][other] = seeds->agree[other][seed] = agree;
            seeds->support[seed] += agree;
            seeds->support[other] += agree;
        }
    }
}

int rbir_take_seeds(rbir_seeds *seeds, int least_support, rbir_link *links) {
    int best = 0, count = 0;

    for (int seed = 1; seed < seeds->count; seed++)
        if (seeds->support[seed] > seeds->support[best])
            best = seed;
    if (seeds->support[best] < least_support)
        return 0;
    for (int seed = 0; seed < seeds->count; seed++) {
        rbir_region_pose at = seeds->proposals[seed].a, center = seeds->proposals[best].a;

        if (seeds->agree[best][seed])
            seeds->order[count++] =
                (rbir_keyed){rbir_length(at.x - center.x, at.y - center.y), seed};
    }
    rbir_sort_keyed(seeds->order, count, seeds->order + count);
    count = rbir_min(count, SEEDS_PER_MAP);
    for (int index = 0; index < count; index++) {
        int seed = seeds->order[index].item;

        links[index] = (rbir_link){.a = seeds->proposals[seed].a, .b = seeds->proposals[seed].b};
        seeds->support[seed] = 0;
    }
    return count;
}

void rbir_discard_seeds(rbir_seeds *seeds, const rbir_affine *map) {
    for (int seed = 0; seed < seeds->count; seed++) {
        const rbir_proposal *proposal = &seeds->proposals[seed];

        if (rbir_miss(map, proposal->a, proposal->b) < 2 * rbir_sigma_of(proposal->b.size))
            seeds->support[seed] = 0;
    }
}
