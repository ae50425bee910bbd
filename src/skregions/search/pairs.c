/* Collects the pairs that a query forms with the rows of one run, and picks the candidates. */
#include "skregions/search/pairs.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "regions/sort.h"

#define FIRST_CAPACITY 1024
/* A reading costs as much as rechecking some hundred rows, and spares thousands. */
#define MOST_FURTHER_READINGS 16

void skregions_begin_pairs(skregions_pairs *pairs, const skregions_query *query, uint32 rows) {
    size_t bytes = Min((size_t)work_mem * 1024, MaxAllocSize);

    *pairs = (skregions_pairs){.query = query,
                               .rows = rows,
                               .end_row = rows,
                               .counts = palloc0(rows),
                               .kept = palloc(FIRST_CAPACITY * sizeof(skregions_pair)),
                               .capacity = FIRST_CAPACITY,
                               .limit = bytes / (sizeof(skregions_pair) + 2 * sizeof(rbir_keyed))};
}

void skregions_keep_pair(skregions_pairs *pairs, uint32 row, rbir_region_pair pair) {
    pairs->counts[row]++;
    if (pairs->kept_count == pairs->capacity) {
        if (pairs->capacity >= pairs->limit) {
            pairs->has_lost_pairs = true;
            return;
        }
        pairs->capacity = Min(2 * pairs->capacity, pairs->limit);
        pairs->kept = repalloc(pairs->kept, pairs->capacity * sizeof(skregions_pair));
    }
    pairs->kept[pairs->kept_count++] = (skregions_pair){row, pair};
}

/*
 * Opens the counts of the next undecided rows whose pairs fit, and closes all others. For the last
 * reading, rows that do not fit become candidates, which costs their recheck and nothing else.
 */
static bool plan_reading(skregions_pairs *pairs) {
    bool is_last = ++pairs->readings == MOST_FURTHER_READINGS;
    uint32 room = pairs->capacity, row;

    memset(pairs->counts, RBIR_MANY_REGION_PAIRS, pairs->rows);
    pairs->first_row = pairs->readings == 1 ? 0 : pairs->end_row;
    for (row = pairs->first_row; row < pairs->rows; row++) {
        uint32 count = pairs->totals[row];

        if (count < RBIR_MIN_REGION_PAIRS)
            continue;
        if (count == RBIR_MANY_REGION_PAIRS || (count > room && is_last)) {
            pairs->candidates[pairs->candidate_count++] = row;
        } else if (count <= room) {
            pairs->counts[row] = 0;
            room -= count;
        } else {
            break;
        }
    }
    pairs->end_row = row;
    pairs->kept_count = 0;
    return room < pairs->capacity;
}

static void check_kept_pairs(skregions_pairs *pairs) {
    const skregions_pair *kept = pairs->kept;
    rbir_keyed *by_row = palloc(2 * sizeof(rbir_keyed) * pairs->kept_count);
    uint32 count = 0;

    for (uint32 i = 0; i < pairs->kept_count; i++) {
        by_row[count] = (rbir_keyed){kept[i].row, (int32)i};
        count += pairs->counts[kept[i].row] >= RBIR_MIN_REGION_PAIRS;
    }
    rbir_sort_keyed(by_row, (int)count, by_row + count);
    if (!pairs->candidates)
        pairs->candidates = palloc(count * sizeof(uint32));
    for (uint32 at = 0; at < count;) {
        rbir_region_pair of_row[RBIR_MANY_REGION_PAIRS];
        uint32 row = by_row[at].key;
        int size = 0;

        CHECK_FOR_INTERRUPTS();
        for (; at < count && by_row[at].key == row; at++)
            of_row[size++] = kept[by_row[at].item].pair;
        if (rbir_pairs_may_match(of_row, size))
            pairs->candidates[pairs->candidate_count++] = row;
    }
    pfree(by_row);
}

bool skregions_pick_candidates(skregions_pairs *pairs) {
    if (pairs->has_lost_pairs && !pairs->totals) {
        pairs->totals = pairs->counts;
        pairs->counts = palloc(pairs->rows);
        pairs->candidates = palloc(pairs->rows * sizeof(uint32));
    } else {
        check_kept_pairs(pairs);
    }
    return !pairs->totals || !plan_reading(pairs);
}
