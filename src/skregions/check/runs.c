/* skregions_runs: the parts that an index consists of. */
#include "skregions/method.h"

#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/tuplestore.h"

#include "index/inspect.h"
#include "skregions/storage/pages.h"

PG_FUNCTION_INFO_V1(skregions_runs);
Datum skregions_runs(PG_FUNCTION_ARGS) {
    static const char *const states[] = {[SKREGIONS_OPEN_LIST] = "open list",
                                         [SKREGIONS_FULL_LIST] = "full list",
                                         [SKREGIONS_SORTED] = "sorted",
                                         [SKREGIONS_PLANNED] = "planned",
                                         [SKREGIONS_MERGING] = "merging"};
    ReturnSetInfo *result = (ReturnSetInfo *)fcinfo->resultinfo;
    rbir_inspection inspection =
        rbir_begin_inspection(PG_GETARG_OID(0), skregions_build, "skregions");
    skregions_index index;

    InitMaterializedSRF(fcinfo, 0);
    skregions_open(&index, inspection.index, NULL);
    SKREGIONS_EACH_RUN (run, &index.meta) {
        Datum values[] = {Int64GetDatum(run->id),       CStringGetTextDatum(states[run->state]),
                          Int64GetDatum(run->rows),     Int64GetDatum(run->dead_rows),
                          Int64GetDatum(run->postings), Int64GetDatum(run->pages),
                          Int64GetDatum(run->target)};
        bool nulls[lengthof(values)] = {[6] = run->target == SKREGIONS_NO_RUN};

        tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
    }
    rbir_end_inspection(&inspection);
    return (Datum)0;
}
