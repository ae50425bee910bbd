/* The codes of filter columns' values, and of the conditions on them. */
#include "skgraph/storage/codes.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"

#include "pg/compat.h"

#define SIGN_BIT ((uint64)1 << 63)
#define NULL_CODE PG_UINT64_MAX
#define GREATEST_CODE (NULL_CODE - 1)
/* No time zone has moved its clocks by as much. */
#define ZONE_CHANGE (2 * USECS_PER_DAY)

static bool is_continuous(Oid type) {
    return type == FLOAT4OID || type == FLOAT8OID || type == NUMERICOID || type == DATEOID ||
           type == TIMESTAMPOID || type == TIMESTAMPTZOID;
}

skgraph_columns skgraph_columns_of(Relation relation) {
    int count = IndexRelationGetNumberOfKeyAttributes(relation);
    skgraph_columns columns = {0};

    for (int i = 0; i < count; i++) {
        Oid type = relation->rd_opcintype[i];

        if (OidIsValid(get_opfamily_member(relation->rd_opfamily[i], type, type, SKGRAPH_ORDER)))
            columns.signature = i;
        else
            columns.discrete |= (uint32)!is_continuous(type) << columns.filters++;
    }
    if (columns.filters != count - 1)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("a skgraph index needs exactly one column of type bitsignature"));
    if (columns.filters > SKGRAPH_MAX_FILTERS)
        ereport(ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
                errmsg("a skgraph index can have at most %d filter columns", SKGRAPH_MAX_FILTERS));
    return columns;
}

static uint64 code_of_integer(int64 value) {
    return Min((uint64)value ^ SIGN_BIT, GREATEST_CODE);
}

/* As in SQL, NaN is the greatest number, and the two zeros are equal. */
static uint64 code_of_float(double value) {
    uint64 bits;

    if (isnan(value))
        return GREATEST_CODE;
    memcpy(&bits, &value, sizeof(bits));
    return value < 0 ? ~bits : bits | SIGN_BIT;
}

/* The hash of hash partitioning, which follows the collation and survives pg_upgrade. */
static uint64 code_of_other(Relation relation, int column, Datum value) {
    Oid type = relation->rd_opcintype[column];
    TypeCacheEntry *cached;

    if (IsPolymorphicType(type))
        type = TupleDescAttr(RelationGetDescr(relation), column)->atttypid;
    cached = lookup_type_cache(type, TYPECACHE_HASH_EXTENDED_PROC_FINFO);
    if (!OidIsValid(cached->hash_extended_proc))
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION),
                errmsg("could not identify an extended hash function for type %s",
                       format_type_be(type)));
    return code_of_integer(DatumGetInt64(FunctionCall2Coll(&cached->hash_extended_proc_finfo,
                                                           relation->rd_indcollation[column], value,
                                                           Int64GetDatum(0))));
}

/* Of a value that is compared with this column. Times beyond the types' range become infinite. */
static uint64 code_of(Relation relation, int column, Oid type, Datum value) {
    bool is_zoned = relation->rd_opcintype[column] == TIMESTAMPTZOID;
    int overflow;

    switch (type) {
    case INT2OID:
        return code_of_integer(DatumGetInt16(value));
    case INT4OID:
        return code_of_integer(DatumGetInt32(value));
    case INT8OID:
    case TIMESTAMPTZOID:
        return code_of_integer(DatumGetInt64(value));
    case TIMESTAMPOID:
        return code_of_integer(
            is_zoned ? timestamp2timestamptz_opt_overflow(DatumGetTimestamp(value), &overflow)
                     : DatumGetTimestamp(value));
    case DATEOID:
        return code_of_integer(
            is_zoned ? date2timestamptz_opt_overflow(DatumGetDateADT(value), &overflow)
                     : date2timestamp_opt_overflow(DatumGetDateADT(value), &overflow));
    case FLOAT4OID:
        return code_of_float(DatumGetFloat4(value));
    case FLOAT8OID:
        return code_of_float(DatumGetFloat8(value));
    case NUMERICOID:
        return code_of_float(
            DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, value)));
    default:
        return code_of_other(relation, column, value);
    }
}

void skgraph_encode_row(Relation relation, const skgraph_columns *columns, const Datum *values,
                        const bool *is_null, uint64 *codes) {
    for (int filter = 0; filter < columns->filters; filter++) {
        int i = filter + (filter >= columns->signature);

        codes[filter] =
            is_null[i] ? NULL_CODE : code_of(relation, i, relation->rd_opcintype[i], values[i]);
    }
}

static Timestamp local_time(TimestampTz moment) {
    return DatumGetTimestamp(
        DirectFunctionCall1(timestamptz_timestamp, TimestampTzGetDatum(moment)));
}

/* The local times that may equal a moment. Where the clocks change, their order is not its own. */
static skgraph_range local_range(TimestampTz moment) {
    if (moment < MIN_TIMESTAMP + 8 * ZONE_CHANGE || moment > END_TIMESTAMP - 8 * ZONE_CHANGE)
        return (skgraph_range){0, GREATEST_CODE};

    Timestamp before = local_time(moment - ZONE_CHANGE), after = local_time(moment + ZONE_CHANGE);

    if (after - before == 2 * ZONE_CHANGE && local_time(moment) - before == ZONE_CHANGE)
        before = after = before + ZONE_CHANGE;
    return (skgraph_range){code_of_integer(before), code_of_integer(after)};
}

/* The codes of the rows that may stand in the key's relation to this value. */
static skgraph_range range_of(Relation relation, const ScanKeyData *key, Datum value) {
    int column = key->sk_attno - 1;
    Oid own_type = relation->rd_opcintype[column];
    Oid type = OidIsValid(key->sk_subtype) ? key->sk_subtype : own_type;
    uint64 code = code_of(relation, column, type, value);
    skgraph_range equal = type == TIMESTAMPTZOID && own_type != type
                              ? local_range(DatumGetTimestampTz(value))
                              : (skgraph_range){code, code};
    bool is_unique =
        type != NUMERICOID && equal.low == equal.high && equal.low > 0 && equal.low < GREATEST_CODE;

    switch (key->sk_strategy) {
    case SKGRAPH_LESS:
    case SKGRAPH_LESS_EQUAL:
        return (skgraph_range){0, equal.high - (is_unique && key->sk_strategy == SKGRAPH_LESS)};
    case SKGRAPH_GREATER:
    case SKGRAPH_GREATER_EQUAL:
        return (skgraph_range){equal.low + (is_unique && key->sk_strategy == SKGRAPH_GREATER),
                               GREATEST_CODE};
    default:
        return equal;
    }
}

#define ST_SORT sort_codes
#define ST_ELEMENT_TYPE uint64
#define ST_COMPARE(a, b) ((*(a) > *(b)) - (*(a) < *(b)))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "miscadmin.h"
#include "lib/sort_template.h"

static void take_array(skgraph_condition *condition, Relation relation, const ScanKeyData *key) {
    ArrayType *array = DatumGetArrayTypeP(key->sk_argument);
    ArrayIterator elements = array_create_iterator(array, 0, NULL);
    uint64 *codes = palloc(ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)) * sizeof(uint64));
    bool are_points = true, is_null;
    Datum value;

    while (array_iterate(elements, &value, &is_null)) {
        if (is_null)
            continue;

        skgraph_range range = range_of(relation, key, value);

        skgraph_widen_range(&condition->range, range);
        are_points &= range.low == range.high;
        codes[condition->count++] = range.low;
    }
    array_free_iterator(elements);
    if (!are_points)
        condition->count = 0;
    sort_codes(codes, condition->count);
    condition->codes = codes;
}

skgraph_condition skgraph_condition_of(Relation relation, const skgraph_columns *columns,
                                       const ScanKeyData *key) {
    int column = key->sk_attno - 1;
    skgraph_condition condition = {.column = column - (column > columns->signature),
                                   .range = SKGRAPH_EMPTY_RANGE};

    if (key->sk_flags & SK_SEARCHNULL)
        condition.range = (skgraph_range){NULL_CODE, NULL_CODE};
    else if (key->sk_flags & SK_SEARCHNOTNULL)
        condition.range = (skgraph_range){0, GREATEST_CODE};
    else if (key->sk_flags & SK_ISNULL)
        return condition;
    else if (key->sk_flags & SK_SEARCHARRAY)
        take_array(&condition, relation, key);
    else
        condition.range = range_of(relation, key, key->sk_argument);
    return condition;
}

bool skgraph_lists_code_in(const skgraph_condition *condition, skgraph_range range) {
    const uint64 *first = condition->codes;

    /* The caller has seen to it that the last code is not below the range. */
    for (int count = condition->count; count > 1; count -= count / 2)
        first += first[count / 2 - 1] < range.low ? count / 2 : 0;
    return *first <= range.high;
}
