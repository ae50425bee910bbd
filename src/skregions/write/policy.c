/*
 * Which runs are merged, and when.
 *
 * A search pays for every run, and an insert for every time that its postings are written again.
 * Merging ten runs of about one size at a time writes a posting four times on its way to a million
 * rows: into a list, and into runs of a thousand, ten thousand and a hundred thousand.
 */
#include "skregions/write/policy.h"

#include "miscadmin.h"

#include "skregions/options.h"
#include "skregions/write/merge.h"

#define FAN_IN 10
/* VACUUM's steps write as much as sorting a list does, and an insert's this part of that. */
#define SHORT_STEP_PART 8
#define LEAST_STEP_PAGES 4

/* Beyond either, inserts are outrunning the merges. They then wait, and take several steps. */
#define MOST_FULL_LISTS 2
#define MOST_RUNS (SKREGIONS_MAX_RUNS / 2)
#define MOST_STEPS 32

/* VACUUM rewrites a run if this part of it is dead, or if the smaller runs make up this part. */
#define DEAD_PART 5
#define GATHERED_PART 2

typedef struct plan {
    uint32 output; /* of a merge under way, or SKREGIONS_NO_RUN for one of these inputs */
    int count;
    uint32 inputs[SKREGIONS_MAX_RUNS];
} plan;

static bool is_idle(const skregions_run *run) {
    return run->state == SKREGIONS_SORTED && run->target == SKREGIONS_NO_RUN;
}

/* The borders lie between the usual sizes, which are a list's times a power of FAN_IN. */
static int tier_of(const skregions_index *index, const skregions_run *run) {
    uint64 border = 3 * skregions_list_postings(index->relation);
    int tier = 0;

    for (; run->postings >= border; border *= FAN_IN)
        tier++;
    return tier;
}

static int tier_of_merge(const skregions_index *index, uint32 output) {
    int tier = 0;

    SKREGIONS_EACH_RUN (run, &index->meta)
        if (run->target == output)
            tier = Max(tier, tier_of(index, run));
    return tier;
}

static bool can_grow(const skregions_run *run) {
    return is_idle(run) && run->postings <= SKREGIONS_MAX_RUN_POSTINGS / FAN_IN &&
           run->rows <= SKREGIONS_MAX_RUN_ROWS / FAN_IN;
}

static bool plan_tier(const skregions_index *index, int tier, plan *next) {
    next->count = 0;
    SKREGIONS_EACH_RUN (run, &index->meta)
        if (can_grow(run) && tier_of(index, run) == tier && next->count < FAN_IN)
            next->inputs[next->count++] = run->id;
    return next->count == FAN_IN;
}

/* Small work comes first, so that a long merge does not let small runs pile up. */
static bool plan_step(const skregions_index *index, plan *next) {
    int top = 0;

    SKREGIONS_EACH_RUN (run, &index->meta) {
        if (run->state == SKREGIONS_FULL_LIST) {
            next->output = run->target;
            next->inputs[0] = run->id;
            next->count = 1;
            return true;
        }
        top = Max(top, tier_of(index, run));
    }
    for (int tier = 0; tier <= top; tier++) {
        SKREGIONS_EACH_RUN (run, &index->meta) {
            next->output = run->target;
            if (run->target != SKREGIONS_NO_RUN && tier_of_merge(index, run->target) == tier)
                return true;
        }
        next->output = SKREGIONS_NO_RUN;
        if (plan_tier(index, tier, next))
            return true;
    }
    return false;
}

static bool take_due_step(skregions_index *index, uint32 part) {
    uint32 pages = skregions_list_postings(index->relation) / SKREGIONS_POSTINGS / part;
    plan next;

    if (!plan_step(index, &next))
        return false;
    if (next.output == SKREGIONS_NO_RUN)
        next.output = skregions_begin_merge(index, next.inputs, next.count);
    skregions_continue_merge(index, next.output, Max(pages, LEAST_STEP_PAGES));
    return true;
}

static bool is_behind(const skregions_index *index) {
    int full_lists = 0;

    SKREGIONS_EACH_RUN (run, &index->meta)
        full_lists += run->state == SKREGIONS_FULL_LIST;
    return full_lists > MOST_FULL_LISTS || index->meta.header.count > MOST_RUNS;
}

void skregions_help_merge(skregions_index *index) {
    plan next;

    if (!plan_step(index, &next) || !skregions_lock_merging(index, is_behind(index)))
        return;
    for (int steps = 1; take_due_step(index, SHORT_STEP_PART); steps++) {
        if (!is_behind(index) || steps == MOST_STEPS)
            break;
        CHECK_FOR_INTERRUPTS();
    }
    skregions_unlock_merging(index);
}

bool skregions_merge_some(skregions_index *index) {
    return take_due_step(index, 1);
}

static bool is_worth_purging(const skregions_run *run) {
    return run->dead_rows > 0 && (uint64)run->dead_rows * DEAD_PART >= run->rows;
}

static int compare_sizes(const void *a, const void *b) {
    const skregions_run *first = a, *second = b;

    return (first->postings > second->postings) - (first->postings < second->postings);
}

/* The largest run that is worth rewriting, with all smaller ones. That leaves few runs. */
static bool plan_gathering(const skregions_index *index, plan *next) {
    skregions_run runs[SKREGIONS_MAX_RUNS];
    uint64 postings = 0, rows = 0;
    int count = 0;

    SKREGIONS_EACH_RUN (run, &index->meta)
        if (is_idle(run))
            runs[count++] = *run;
    qsort(runs, count, sizeof(skregions_run), compare_sizes);
    next->count = 0;
    for (int i = 0; i < count && postings + runs[i].postings <= SKREGIONS_MAX_RUN_POSTINGS &&
                    rows + runs[i].rows <= SKREGIONS_MAX_RUN_ROWS;
         i++) {
        if (is_worth_purging(&runs[i]) || (i > 0 && postings * GATHERED_PART >= runs[i].postings))
            next->count = i + 1;
        next->inputs[i] = runs[i].id;
        postings += runs[i].postings;
        rows += runs[i].rows;
    }
    return next->count > 0;
}

static bool plan_purge(const skregions_index *index, plan *next) {
    next->count = 1;
    SKREGIONS_EACH_RUN (run, &index->meta) {
        next->inputs[0] = run->id;
        if (is_idle(run) && is_worth_purging(run))
            return true;
    }
    return false;
}

bool skregions_begin_cleanup(skregions_index *index, bool may_gather) {
    plan next;

    if (!(may_gather && plan_gathering(index, &next)) && !plan_purge(index, &next))
        return false;
    skregions_begin_merge(index, next.inputs, next.count);
    return true;
}
