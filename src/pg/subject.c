/* The SQL function that takes the colors of a picture's subject. */
#include "pg/image_memo.h"

#include "pg/signature.h"
#include "scheme/color/color.h"
#include "scheme/color/subject.h"

static bytea *colors_of(const rbir_raster *raster) {
    uint8_t signature[RBIR_COLOR_BINS];

    rbir_subject_colors(raster, rbir_workspace(rbir_subject_workspace_bytes), signature);
    return (bytea *)DatumGetPointer(rbir_signature_datum(&rbir_color_scheme, signature));
}

static Datum subject_colors(FunctionCallInfo fcinfo, bool null_on_fault) {
    static const rbir_raster_function function = {
        .choose_size = rbir_subject_choose_size, .compute = colors_of, .is_rgba = true};
    bytea *image = PG_GETARG_BYTEA_PP(0);
    bytea *signature = rbir_value_of_raster(image, NULL, &function, null_on_fault);

    PG_FREE_IF_COPY(image, 0);
    if (!signature)
        PG_RETURN_NULL();
    PG_RETURN_POINTER(signature);
}

PG_FUNCTION_INFO_V1(rbir_subject_colors_of_image);
Datum rbir_subject_colors_of_image(PG_FUNCTION_ARGS) {
    return subject_colors(fcinfo, false);
}

PG_FUNCTION_INFO_V1(rbir_try_subject_colors);
Datum rbir_try_subject_colors(PG_FUNCTION_ARGS) {
    return subject_colors(fcinfo, true);
}
