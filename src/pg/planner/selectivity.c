/*
 * How many rows emd_within passes.
 *
 * ANALYZE keeps a column's most common signatures, and as the bounds of its histogram an even
 * sample of the rest. The estimate is the share of those that lie within the radius.
 */
#include "pg/within.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "nodes/pathnodes.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#define DEFAULT_SELECTIVITY 0.001
#define MOST_PER_KIND 128
#define MOST_PAIRS 256
/* Below the nearest sample, the share of photos within a radius falls with about this power. */
#define INTRINSIC_DIMENSION 8

typedef struct sample {
    int count;
    bool is_constant;
    double rows;
    rbir_value values[2 * MOST_PER_KIND];
    double shares[2 * MOST_PER_KIND]; /* of all rows, NULLs included */
} sample;

/* Spreads a share evenly, or takes the statistic's own frequencies. Returns the share added. */
static double add_statistic(sample *to, HeapTuple statistics, int kind, double even_share) {
    bool has_numbers = kind == STATISTIC_KIND_MCV;
    AttStatsSlot slot;
    double added = 0;
    int count;

    /* The slot is not freed: the values point into it. */
    if (!get_attstatsslot(&slot, statistics, kind, InvalidOid,
                          ATTSTATSSLOT_VALUES | (has_numbers ? ATTSTATSSLOT_NUMBERS : 0)))
        return 0;
    count = Min(slot.nvalues, MOST_PER_KIND);
    for (int i = 0; i < count; i++) {
        int at = has_numbers ? i : i * slot.nvalues / count;

        to->values[to->count] = rbir_value_of(slot.values[at]);
        to->shares[to->count] = has_numbers ? slot.numbers[at] : even_share / count;
        added += to->shares[to->count++];
    }
    return added;
}

static void take_sample(sample *to, PlannerInfo *root, Node *argument, int relation) {
    Node *estimated = estimate_expression_value(root, argument);
    VariableStatData column;

    to->count = 0;
    to->rows = 0;
    to->is_constant = IsA(estimated, Const);
    if (to->is_constant) {
        if (!((Const *)estimated)->constisnull) {
            to->values[0] = rbir_value_of(((Const *)estimated)->constvalue);
            to->shares[to->count++] = 1;
        }
        return;
    }
    examine_variable(root, argument, relation, &column);
    if (column.rel)
        to->rows = column.rel->tuples;
    if (HeapTupleIsValid(column.statsTuple) && column.acl_ok) {
        double rest = 1 - ((Form_pg_statistic)GETSTRUCT(column.statsTuple))->stanullfrac;

        rest -= add_statistic(to, column.statsTuple, STATISTIC_KIND_MCV, 0);
        add_statistic(to, column.statsTuple, STATISTIC_KIND_HISTOGRAM, Max(rest, 0));
    }
    ReleaseVariableStats(column);
}

static double total_share(const sample *of) {
    double total = 0;

    for (int i = 0; i < of->count; i++)
        total += of->shares[i];
    return total;
}

/* Pairs the samples off by a stride that keeps a value from itself and from its neighbors. */
static double share_within(const sample *a, const sample *b, double radius) {
    int rounds = Min(b->count, Max(1, MOST_PAIRS / a->count));
    double inside = 0, tried = 0, nearest = INFINITY;

    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < a->count; i++) {
            int j = (i + (round + 1) * b->count / (rounds + 1)) % b->count;
            double share = a->shares[i] * b->shares[j], distance;

            if (a->values[i].scheme != b->values[j].scheme)
                continue;
            distance = a->values[i].scheme->distance(a->values[i].bytes, b->values[j].bytes);
            nearest = fmin(nearest, distance);
            inside += distance > radius ? 0 : share;
            tried += share;
        }
    }
    if (tried == 0)
        return DEFAULT_SELECTIVITY;
    if (inside == 0)
        return pow(radius / nearest, INTRINSIC_DIMENSION) / (2 * rounds * a->count);
    return inside / tried * total_share(a) * total_share(b);
}

Selectivity rbir_estimate_within(const SupportRequestSelectivity *request) {
    Const *radius = (Const *)estimate_expression_value(request->root, lthird(request->args));
    sample *samples = palloc(2 * sizeof(sample));
    const sample *a = &samples[0], *b = &samples[1];
    double share, rows;

    if (!IsA(radius, Const))
        return DEFAULT_SELECTIVITY;
    if (radius->constisnull || DatumGetFloat8(radius->constvalue) < 0)
        return 0;
    for (int i = 0; i < 2; i++) {
        take_sample(&samples[i], request->root, list_nth(request->args, i), request->varRelid);
        if (samples[i].is_constant && samples[i].count == 0)
            return 0;
    }
    if (a->is_constant || (!b->is_constant && a->count < b->count)) {
        a = &samples[1];
        b = &samples[0];
    }
    if (a->count == 0 || a->is_constant)
        return DEFAULT_SELECTIVITY;

    /* A signature that is not known yet is likely to resemble the column's. */
    share = share_within(a, b->count > 0 ? b : a, DatumGetFloat8(radius->constvalue));
    rows = Max(a->rows, b->rows);
    share = Max(share, rows > 1 ? 1 / rows : 0);
    CLAMP_PROBABILITY(share);
    pfree(samples);
    return share;
}
