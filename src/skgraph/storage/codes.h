/*
 * Filter columns. The index keeps a 64-bit code of each value: equal values have equal codes, and
 * the codes of numbers and times are in their order. Unequal values may share a code, so the
 * executor tests every row again.
 */
#ifndef RBIR_SKGRAPH_STORAGE_CODES_H
#define RBIR_SKGRAPH_STORAGE_CODES_H

#include "skgraph/storage/format.h"

#include "access/skey.h"
#include "utils/relcache.h"

typedef enum skgraph_strategy {
    SKGRAPH_ORDER = 1,
    SKGRAPH_WITHIN,
    SKGRAPH_LESS,
    SKGRAPH_LESS_EQUAL,
    SKGRAPH_EQUAL,
    SKGRAPH_GREATER_EQUAL,
    SKGRAPH_GREATER,
} skgraph_strategy;

/* The index's columns, counted from 0. Filter columns are numbered without the signature. */
typedef struct skgraph_columns {
    int signature;
    int filters;
    uint32 discrete; /* a bit for each filter column by which rows are clustered */
} skgraph_columns;

/* The codes that one column must have. */
typedef struct skgraph_condition {
    int column;
    skgraph_range range;
    int count; /* if not 0, only these codes of the range pass; they are sorted */
    const uint64 *codes;
} skgraph_condition;

typedef struct skgraph_filter {
    int count;
    skgraph_condition *conditions;
} skgraph_filter;

/* Raises an error unless exactly one column holds signatures. */
skgraph_columns skgraph_columns_of(Relation relation);

void skgraph_encode_row(Relation relation, const skgraph_columns *columns, const Datum *values,
                        const bool *is_null, uint64 *codes);

/* For a key on a filter column. If no row can pass, the range is empty. */
skgraph_condition skgraph_condition_of(Relation relation, const skgraph_columns *columns,
                                       const ScanKeyData *key);

bool skgraph_lists_code_in(const skgraph_condition *condition, skgraph_range range);

/* Whether some code of this range passes. */
static inline bool skgraph_may_pass(const skgraph_condition *condition, skgraph_range range) {
    return ((range.low <= condition->range.high) & (range.high >= condition->range.low)) &&
           (condition->count == 0 || skgraph_lists_code_in(condition, range));
}

#endif
