/* The SQL functions that make a regionset of an image. */
#include "pg/image_memo.h"

#include "regions/extract.h"

static bytea *extract(const rbir_raster *gray, rbir_region_purpose purpose) {
    size_t needed = rbir_extract_workspace_bytes((rbir_raster_size){gray->width, gray->height});
    bytea *set = palloc(VARHDRSZ + RBIR_REGIONSET_BYTES(RBIR_ASKED_ENTRIES));
    size_t size = rbir_extract_regionset(gray->planes, gray->box, purpose, rbir_workspace(needed),
                                         (uint8_t *)VARDATA(set));

    SET_VARSIZE(set, VARHDRSZ + size);
    return set;
}

static bytea *extract_to_store(const rbir_raster *gray) {
    return extract(gray, RBIR_REGIONS_TO_STORE);
}

static bytea *extract_to_ask(const rbir_raster *gray) {
    return extract(gray, RBIR_REGIONS_TO_ASK);
}

static const rbir_raster_function to_store = {.choose_size = rbir_choose_size_to_store,
                                              .compute = extract_to_store};
static const rbir_raster_function to_ask = {.choose_size = rbir_choose_size_to_ask,
                                            .compute = extract_to_ask};

static Datum regions_of(FunctionCallInfo fcinfo, const rbir_raster_function *function,
                        bool null_on_fault) {
    rbir_box region = PG_NARGS() > 1 ? rbir_covered_pixels(PG_GETARG_BOX_P(1)) : (rbir_box){0};
    bytea *image = PG_GETARG_BYTEA_PP(0);
    bytea *set =
        rbir_value_of_raster(image, PG_NARGS() > 1 ? &region : NULL, function, null_on_fault);

    PG_FREE_IF_COPY(image, 0);
    if (!set)
        PG_RETURN_NULL();
    PG_RETURN_BYTEA_P(set);
}

PG_FUNCTION_INFO_V1(rbir_extract_regions);
Datum rbir_extract_regions(PG_FUNCTION_ARGS) {
    return regions_of(fcinfo, &to_store, false);
}

PG_FUNCTION_INFO_V1(rbir_try_extract_regions);
Datum rbir_try_extract_regions(PG_FUNCTION_ARGS) {
    return regions_of(fcinfo, &to_store, true);
}

PG_FUNCTION_INFO_V1(rbir_region_query);
Datum rbir_region_query(PG_FUNCTION_ARGS) {
    return regions_of(fcinfo, &to_ask, false);
}
