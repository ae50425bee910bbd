/* Sorts pairs of integers through the server's tuplesort. */
#include "index/sorter.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "executor/tuptable.h"
#include "utils/tuplesort.h"

struct rbir_sorter {
    Tuplesortstate *sort;
    TupleTableSlot *input, *output;
    bool is_sorted;
};

rbir_sorter *rbir_begin_sorter(int kilobytes) {
    rbir_sorter *sorter = palloc0(sizeof(rbir_sorter));
    TupleDesc pair = CreateTemplateTupleDesc(2);
    AttrNumber columns[] = {1, 2};
    Oid operators[] = {Int8LessOperator, Int8LessOperator};
    Oid collations[] = {InvalidOid, InvalidOid};
    bool nulls_first[] = {false, false};

    TupleDescInitBuiltinEntry(pair, 1, "first", INT8OID, -1, 0);
    TupleDescInitBuiltinEntry(pair, 2, "second", INT8OID, -1, 0);
    sorter->sort = tuplesort_begin_heap(pair, 2, columns, operators, collations, nulls_first,
                                        kilobytes, NULL, TUPLESORT_NONE);
    sorter->input = MakeSingleTupleTableSlot(pair, &TTSOpsVirtual);
    sorter->output = MakeSingleTupleTableSlot(pair, &TTSOpsMinimalTuple);
    return sorter;
}

void rbir_sort_pair(rbir_sorter *sorter, int64 first, int64 second) {
    TupleTableSlot *slot = ExecClearTuple(sorter->input);

    slot->tts_values[0] = Int64GetDatum(first);
    slot->tts_values[1] = Int64GetDatum(second);
    slot->tts_isnull[0] = slot->tts_isnull[1] = false;
    tuplesort_puttupleslot(sorter->sort, ExecStoreVirtualTuple(slot));
}

bool rbir_next_pair(rbir_sorter *sorter, int64 *first, int64 *second) {
    if (!sorter->is_sorted)
        tuplesort_performsort(sorter->sort);
    sorter->is_sorted = true;
    if (!tuplesort_gettupleslot(sorter->sort, true, false, sorter->output, NULL))
        return false;
    slot_getallattrs(sorter->output);
    *first = DatumGetInt64(sorter->output->tts_values[0]);
    *second = DatumGetInt64(sorter->output->tts_values[1]);
    return true;
}

void rbir_end_sorter(rbir_sorter *sorter) {
    ExecDropSingleTupleTableSlot(sorter->input);
    ExecDropSingleTupleTableSlot(sorter->output);
    tuplesort_end(sorter->sort);
    pfree(sorter);
}
