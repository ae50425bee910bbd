/* Cuts a set of rows in two along the direction in which their sketches differ most. */
#include "skgraph/write/bisect.h"

#include "miscadmin.h"

#include "emd/l1.h"

#define SAMPLE_SIZE 256
#define ROUNDS 5
#define PREFETCH_AHEAD 8
#define INTERRUPT_INTERVAL 65536

/* The centroids of the two halves. */
typedef struct pole_pair {
    int bytes;
    uint8 first[RBIR_MAX_SKETCH_BYTES];
    uint8 second[RBIR_MAX_SKETCH_BYTES];
} pole_pair;

static int32 side_of(const pole_pair *poles, const uint8 *sketch) {
    return RBIR_KERNEL(rbir_l1)(sketch, poles->first, poles->bytes) -
           RBIR_KERNEL(rbir_l1)(sketch, poles->second, poles->bytes);
}

static int take_sides(skgraph_member *members, int count, const pole_pair *poles) {
    int negative = 0;

    for (int i = 0; i < count; i++) {
        if (i % INTERRUPT_INTERVAL == 0)
            CHECK_FOR_INTERRUPTS();
        if (i + PREFETCH_AHEAD < count) {
            __builtin_prefetch(members[i + PREFETCH_AHEAD].sketch);
            __builtin_prefetch(members[i + PREFETCH_AHEAD].sketch + poles->bytes - 1);
        }
        members[i].side = side_of(poles, members[i].sketch);
        negative += members[i].side < 0;
    }
    return negative;
}

static const uint8 *farthest_from(const uint8 *point, const skgraph_member *members, int count,
                                  int bytes) {
    const uint8 *farthest = members[0].sketch;
    int greatest = 0;

    for (int i = 0; i < count; i++) {
        int l1 = RBIR_KERNEL(rbir_l1)(point, members[i].sketch, bytes);

        if (l1 > greatest) {
            greatest = l1;
            farthest = members[i].sketch;
        }
    }
    return farthest;
}

int skgraph_bisect(skgraph_member *members, int count, int bytes) {
    pole_pair poles = {.bytes = bytes};
    skgraph_member sample[SAMPLE_SIZE];
    int size = Min(count, SAMPLE_SIZE);

    if (count < 2)
        elog(ERROR, "cannot bisect %d rows", count);
    for (int i = 0; i < size; i++)
        sample[i] = members[(int64)i * count / size];
    memcpy(poles.first, farthest_from(members[0].sketch, sample, size, bytes), bytes);
    memcpy(poles.second, farthest_from(poles.first, sample, size, bytes), bytes);

    /* Two-means, with the first round cut at the median so that an outlier keeps no pole. */
    for (int round = 0; round < ROUNDS; round++) {
        int cut = take_sides(sample, size, &poles);

        if (round == 0 || cut <= 0 || cut >= size)
            cut = size / 2;
        skgraph_cut(sample, size, cut);
        skgraph_find_centroid(sample, cut, bytes, poles.first);
        skgraph_find_centroid(sample + cut, size - cut, bytes, poles.second);
    }
    return take_sides(members, count, &poles);
}

#define ST_SORT sort_by_column
#define ST_ELEMENT_TYPE skgraph_member
#define ST_COMPARE(a, b, column)                                                                   \
    (((a)->codes[*(column)] > (b)->codes[*(column)]) -                                             \
     ((a)->codes[*(column)] < (b)->codes[*(column)]))
#define ST_COMPARE_ARG_TYPE const int
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

bool skgraph_part_by_column(skgraph_member *members, int count, uint32 columns, uint32 turn,
                            skgraph_parting *parting) {
    int varying[SKGRAPH_MAX_FILTERS], choices = 0, first = count / 2, end = count / 2, column;
    uint64 median;

    for (column = 0; columns >> column != 0; column++) {
        bool varies = false;

        for (int i = 1; i < count && !varies && columns >> column & 1; i++)
            varies = members[i].codes[column] != members[0].codes[column];
        if (varies)
            varying[choices++] = column;
    }
    if (choices == 0)
        return false;
    column = varying[turn % choices];
    sort_by_column(members, count, &column);

    median = members[first].codes[column];
    while (first > 0 && members[first - 1].codes[column] == median)
        first--;
    while (end < count && members[end].codes[column] == median)
        end++;
    *parting = first >= count - end ? (skgraph_parting){column, median, first}
                                    : (skgraph_parting){column, median + 1, end};
    return true;
}

/* Selects by the bits of the side, from the top: linear in time for any input, ties included. */
void skgraph_cut(skgraph_member *members, int count, int cut) {
    int32 low = PG_INT32_MAX, high = PG_INT32_MIN;

    for (int i = 0; i < count; i++) {
        low = Min(low, members[i].side);
        high = Max(high, members[i].side);
    }
    while (low < high && cut > 0 && cut < count) {
        int32 pivot = low + (high - low) / 2;
        int below = 0;

        CHECK_FOR_INTERRUPTS();
        for (int i = 0; i < count; i++) {
            skgraph_member member = members[i];

            members[i] = members[below];
            members[below] = member;
            below += member.side <= pivot;
        }
        if (cut <= below) {
            count = below;
            high = pivot;
        } else {
            members += below;
            count -= below;
            cut -= below;
            low = pivot + 1;
        }
    }
}
