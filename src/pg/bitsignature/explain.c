/* SQL functions that lay open the transportation problem behind a distance. */
#include "pg/signature.h"

#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/tuplestore.h"

#include "emd/transport.h"

static void put_row(FunctionCallInfo fcinfo, Datum *values, bool *nulls) {
    ReturnSetInfo *result = (ReturnSetInfo *)fcinfo->resultinfo;

    tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

/* SQL counts bins from 1. */
static Datum bin_datum(rbir_facet facet, int bin_in_facet) {
    return Int32GetDatum(facet.first_bin + bin_in_facet + 1);
}

static Datum distance_datum(int32_t ground) {
    return Float8GetDatum((double)ground / RBIR_GROUND_ONE);
}

PG_FUNCTION_INFO_V1(rbir_signature_weights);
Datum rbir_signature_weights(PG_FUNCTION_ARGS) {
    rbir_value value = PG_GETARG_SIGNATURE(0);
    const rbir_scheme *scheme = value.scheme;
    int32_t weights[RBIR_MAX_BINS];

    InitMaterializedSRF(fcinfo, 0);
    scheme->weights(value.bytes, weights);
    for (int index = 0; index < scheme->facet_count; index++) {
        rbir_facet facet = scheme->facet(index);
        Datum name = CStringGetTextDatum(facet.name);

        for (int bin = 0; bin < facet.bins; bin++) {
            int32_t color = scheme->bin_color ? scheme->bin_color(facet.first_bin + bin) : -1;
            Datum values[] = {name, bin_datum(facet, bin),
                              color < 0 ? (Datum)0 : CStringGetTextDatum(psprintf("#%06x", color)),
                              Int32GetDatum(weights[facet.first_bin + bin])};
            bool nulls[] = {false, false, color < 0, false};

            put_row(fcinfo, values, nulls);
        }
    }
    return (Datum)0;
}

PG_FUNCTION_INFO_V1(rbir_ground_distances);
Datum rbir_ground_distances(PG_FUNCTION_ARGS) {
    const rbir_scheme *scheme = rbir_scheme_named(PG_GETARG_TEXT_PP(0));

    InitMaterializedSRF(fcinfo, 0);
    for (int index = 0; index < scheme->facet_count; index++) {
        rbir_facet facet = scheme->facet(index);
        Datum name = CStringGetTextDatum(facet.name);

        for (int from = 0; from < facet.bins; from++)
            for (int to = 0; to < facet.bins; to++) {
                int32_t ground = scheme->ground(facet.first_bin + from, facet.first_bin + to);
                Datum values[] = {name, bin_datum(facet, from), bin_datum(facet, to),
                                  distance_datum(ground)};
                bool nulls[lengthof(values)] = {0};

                put_row(fcinfo, values, nulls);
            }
    }
    return (Datum)0;
}

/* The weights are those of all facets. */
static void put_flows(FunctionCallInfo fcinfo, const rbir_scheme *scheme, rbir_facet facet,
                      const int32_t *from_weights, const int32_t *to_weights) {
    int width = RBIR_TRANSPORT_WIDTH(facet.bins);
    int32_t *distances = palloc0(sizeof(int32_t) * width * width);
    int32_t *flows = palloc(sizeof(int32_t) * width * width);
    int32_t supply[RBIR_MAX_FACET_BINS] = {0};
    int32_t demand[RBIR_MAX_FACET_BINS] = {0};
    Datum name = CStringGetTextDatum(facet.name);

    for (int from = 0; from < facet.bins; from++) {
        supply[from] = from_weights[facet.first_bin + from];
        demand[from] = to_weights[facet.first_bin + from];
        for (int to = 0; to < facet.bins; to++)
            distances[from * width + to] =
                scheme->ground(facet.first_bin + from, facet.first_bin + to);
    }
    rbir_transport(&(rbir_ground){width, distances}, supply, demand, flows);

    for (int from = 0; from < facet.bins; from++)
        for (int to = 0; to < facet.bins; to++) {
            int cell = from * width + to;
            Datum values[] = {name, bin_datum(facet, from), bin_datum(facet, to),
                              Int32GetDatum(flows[cell]), distance_datum(distances[cell])};
            bool nulls[lengthof(values)] = {0};

            if (flows[cell] > 0)
                put_row(fcinfo, values, nulls);
        }
    pfree(flows);
    pfree(distances);
}

PG_FUNCTION_INFO_V1(rbir_emd_flows);
Datum rbir_emd_flows(PG_FUNCTION_ARGS) {
    rbir_value a = PG_GETARG_SIGNATURE(0);
    rbir_value b = PG_GETARG_SIGNATURE(1);
    const rbir_scheme *scheme = rbir_common_scheme(a, b);
    int32_t from_weights[RBIR_MAX_BINS];
    int32_t to_weights[RBIR_MAX_BINS];

    InitMaterializedSRF(fcinfo, 0);
    scheme->weights(a.bytes, from_weights);
    scheme->weights(b.bytes, to_weights);
    for (int index = 0; index < scheme->facet_count; index++)
        put_flows(fcinfo, scheme, scheme->facet(index), from_weights, to_weights);
    return (Datum)0;
}
