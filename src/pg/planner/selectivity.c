/*
 * How many rows emd_within passes.
 *
 * ANALYZE keeps a column's most common signatures, and as the bounds of its histogram an even
 * sample of the rest. Pairs of common values are counted. For the rest, the estimate is the share
 * of sampled pairs within the radius. People mostly ask for radii that no sampled pair reaches;
 * there it follows the tail of a log-normal distribution, fitted to the nearest pairs.
 */
#include "pg/planner/selectivity.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "common/pg_prng.h"
#include "nodes/pathnodes.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "pg/bitsignature/within.h"

#define DEFAULT_SELECTIVITY 0.001
#define MOST_VALUES 512
/* Distances get about this much of the planning time, within limits on their number. */
#define NANOSECONDS_FOR_PAIRS 20000
#define LEAST_PAIRS 64
#define MOST_PAIRS 1024
/* The few nearest pairs may be copies, which say nothing of the others. */
#define DOUBTFUL_PAIRS 3
/* The tail is fitted from there to this part of the pairs. */
#define NEAR_PART 4
#define NEGLIGIBLE_SHARE 1e-6

typedef struct sample {
    int count;
    double total; /* the share of all rows that it stands for, NULLs included */
    rbir_value values[MOST_VALUES];
    double shares[MOST_VALUES];
} sample;

/* What is known of an argument. A constant is its one common value. */
typedef struct argument {
    sample common, rest;
    bool is_constant;
    double rows; /* 0 if unknown */
} argument;

static void add_value(sample *to, Datum value, double share) {
    to->values[to->count] = rbir_value_of(value);
    to->shares[to->count++] = share;
    to->total += share;
}

/* The slots are not freed: the values point into them. */
static void read_statistics(argument *to, HeapTuple statistics) {
    double rest = 1 - ((Form_pg_statistic)GETSTRUCT(statistics))->stanullfrac;
    AttStatsSlot slot;
    int count;

    if (get_attstatsslot(&slot, statistics, STATISTIC_KIND_MCV, InvalidOid,
                         ATTSTATSSLOT_VALUES | ATTSTATSSLOT_NUMBERS))
        for (int i = 0; i < Min(slot.nvalues, MOST_VALUES); i++)
            add_value(&to->common, slot.values[i], slot.numbers[i]);
    rest = Max(0, rest - to->common.total);
    if (!get_attstatsslot(&slot, statistics, STATISTIC_KIND_HISTOGRAM, InvalidOid,
                          ATTSTATSSLOT_VALUES))
        return;
    count = Min(slot.nvalues, MOST_VALUES);
    for (int i = 0; i < count; i++)
        add_value(&to->rest, slot.values[i * slot.nvalues / count], rest / count);
}

static void examine_argument(argument *to, const SupportRequestSelectivity *request, int number) {
    Node *node = list_nth(request->args, number);
    Node *estimated = estimate_expression_value(request->root, node);
    VariableStatData column;

    to->common.count = to->rest.count = 0;
    to->common.total = to->rest.total = to->rows = 0;
    to->is_constant = IsA(estimated, Const);
    if (to->is_constant) {
        if (!((Const *)estimated)->constisnull)
            add_value(&to->common, ((Const *)estimated)->constvalue, 1);
        return;
    }
    examine_variable(request->root, node, request->varRelid, &column);
    if (column.rel)
        to->rows = column.rel->tuples;
    if (HeapTupleIsValid(column.statsTuple) && column.acl_ok)
        read_statistics(to, column.statsTuple);
    ReleaseVariableStats(column);
}

static bool is_sampled(const argument *of) {
    return of->common.count + of->rest.count > 0;
}

#define ST_SORT sort_distances
#define ST_ELEMENT_TYPE double
#define ST_COMPARE(a, b) ((*(a) > *(b)) - (*(a) < *(b)))
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static int affordable_pairs(const rbir_scheme *scheme) {
    return Max(LEAST_PAIRS, Min(NANOSECONDS_FOR_PAIRS / scheme->distance_nanoseconds, MOST_PAIRS));
}

/* Takes the most common values of each side. Also gives the share of pairs that they cover. */
static double common_within(const sample *a, const sample *b, double radius, double *covered) {
    double inside = 0;
    int most, a_count, b_count;

    *covered = 0;
    if (a->count == 0 || b->count == 0)
        return 0;
    most = affordable_pairs(a->values[0].scheme);
    b_count = Min(b->count, Max((int)sqrt(most), most / a->count));
    a_count = Min(a->count, most / b_count);
    for (int i = 0; i < a_count; i++) {
        for (int j = 0; j < b_count; j++) {
            rbir_value x = a->values[i], y = b->values[j];

            *covered += a->shares[i] * b->shares[j];
            if (x.scheme == y.scheme && x.scheme->distance(x.bytes, y.bytes) <= radius)
                inside += a->shares[i] * b->shares[j];
        }
    }
    return inside;
}

/*
 * Spreads the affordable pairs over both samples. Equal values are left out: the query, or the
 * other side of a self-join, may be the very row that was sampled.
 */
static int draw_distances(const sample *a, const sample *b, double *distances) {
    int all = a->count * b->count, count = 0;
    int wanted = Min(all, affordable_pairs(a->values[0].scheme));
    pg_prng_state random;

    pg_prng_seed(&random, 1);
    for (int n = 0; n < wanted; n++) {
        int at = (int)((n + (wanted < all ? pg_prng_double(&random) : 0)) * all / wanted);
        rbir_value x = a->values[at / b->count], y = b->values[at % b->count];

        if (x.scheme == y.scheme && memcmp(x.bytes, y.bytes, x.scheme->bytes) != 0)
            distances[count++] = x.scheme->distance(x.bytes, y.bytes);
    }
    return count;
}

/* A normal distribution's share falls with about exp(-depth^2). */
static double depth_of(int rank, int count) {
    return sqrt(log((count + 1.0) / (rank + 1.0)));
}

/* From the distances in order, for a radius that takes in no more than the doubtful pairs. */
static double extrapolate(const double *distances, int count, double radius) {
    int near = DOUBTFUL_PAIRS, far = count / NEAR_PART;
    double slope, depth;

    if (radius == 0 || distances[far] == distances[near])
        return 0;
    slope = (depth_of(near, count) - depth_of(far, count)) / log(distances[far] / distances[near]);
    depth = depth_of(near, count) + slope * log(distances[near] / radius);
    return exp(-depth * depth);
}

static double sampled_within(const sample *a, const sample *b, double radius) {
    double distances[MOST_PAIRS], share;
    int count = draw_distances(a, b, distances);
    int inside = 0;

    for (int i = 0; i < count; i++)
        inside += distances[i] <= radius;
    if (inside > DOUBTFUL_PAIRS || count / NEAR_PART <= DOUBTFUL_PAIRS)
        return count > 0 ? (double)inside / count : 0;
    sort_distances(distances, count);
    share = extrapolate(distances, count, radius);
    /* One query's few distances give a shaky fit. With none inside, it is no denser than usual. */
    if (inside == 0 && b->count == 1 && a->count > 1 && share > NEGLIGIBLE_SHARE)
        return fmin(share, sampled_within(a, a, radius));
    return share;
}

static const sample *sample_of_rest(const argument *of) {
    return of->rest.count > 0 ? &of->rest : &of->common;
}

static double share_within(const argument *a, const argument *b, double radius) {
    double all = (a->common.total + a->rest.total) * (b->common.total + b->rest.total);
    double covered, inside = common_within(&a->common, &b->common, radius, &covered);

    return inside +
           Max(0, all - covered) * sampled_within(sample_of_rest(a), sample_of_rest(b), radius);
}

static double estimate(const argument *a, const argument *b, const Const *radius) {
    double rows = Max(a->rows, b->rows);
    double one_each = rows > 1 ? 1 / rows : DEFAULT_SELECTIVITY;
    double limit, share;

    if ((a->is_constant && !is_sampled(a)) || (b->is_constant && !is_sampled(b)))
        return 0;
    /* Whoever searches within a radius expects few rows, and a guess of many brings on JIT. */
    if (!IsA(radius, Const) || !is_sampled(a) || a->is_constant)
        return Min(one_each, DEFAULT_SELECTIVITY);
    limit = radius->constisnull ? -1 : rbir_radius_of(radius->constvalue);
    if (limit < 0)
        return 0;

    /* A signature that is not known yet is likely to resemble the column's. */
    if (!is_sampled(b))
        return share_within(a, a, limit);
    /* In a self-join, each row finds itself. */
    share = share_within(a, b, limit);
    return b->is_constant ? share : Max(share, one_each);
}

Selectivity rbir_estimate_within(const SupportRequestSelectivity *request) {
    Const *radius = (Const *)estimate_expression_value(request->root, lthird(request->args));
    argument *arguments = palloc(2 * sizeof(argument));
    int column;
    double share;

    for (int i = 0; i < 2; i++)
        examine_argument(&arguments[i], request, i);
    column = arguments[0].is_constant || !is_sampled(&arguments[0]);
    share = estimate(&arguments[column], &arguments[1 - column], radius);
    CLAMP_PROBABILITY(share);
    pfree(arguments);
    return share;
}
