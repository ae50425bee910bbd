/* The SQL functions that make and read signatures of scheme color. */
#include "pg/signature.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "scheme/color/color.h"

#define COLOR_DIGITS 6

static uint32_t parse_color(Datum datum) {
    const char *color = TextDatumGetCString(datum);
    size_t length = strlen(color);

    if (length != 1 + COLOR_DIGITS || color[0] != '#' ||
        strspn(color + 1, "0123456789abcdefABCDEF") != COLOR_DIGITS)
        ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
                errmsg("invalid color \"%s\"", rbir_excerpt(color, length)),
                strchr(color, ':') ? errhint("To convert a signature, cast it to bitsignature.")
                : color[0] == '{'  ? errhint("To give several colors, cast them to text[].")
                                   : errhint("Write a color as #rrggbb, for example #c0392b."));
    return (uint32_t)strtoul(color + 1, NULL, 16);
}

/* Returns the length of a list of colors or of weights. */
static int check_list(ArrayType *array, const char *name) {
    if (ARR_NDIM(array) == 0)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("array of %s must not be empty", name));
    if (ARR_NDIM(array) > 1)
        ereport(ERROR, errcode(ERRCODE_ARRAY_SUBSCRIPT_ERROR),
                errmsg("array of %s must be one-dimensional", name));
    if (ARR_DIMS(array)[0] > RBIR_MAX_MIXED_COLORS)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("array of %d %s exceeds the limit of %d", ARR_DIMS(array)[0], name,
                       RBIR_MAX_MIXED_COLORS));
    if (array_contains_nulls(array))
        ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
                errmsg("array of %s must not contain nulls", name));
    return ARR_DIMS(array)[0];
}

/* Scales the weights so that the largest is the largest amount. */
static uint32_t *amounts_of(ArrayType *array, int colors) {
    int count = check_list(array, "weights");
    const float8 *weights = (const float8 *)ARR_DATA_PTR(array);
    uint32_t *amounts = palloc(sizeof(uint32_t) * count);
    float8 largest = 0;

    if (count != colors)
        ereport(ERROR, errcode(ERRCODE_ARRAY_SUBSCRIPT_ERROR),
                errmsg("number of weights (%d) differs from number of colors (%d)", count, colors));
    for (int i = 0; i < count; i++) {
        if (!isfinite(weights[i]) || weights[i] < 0)
            ereport(
                ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("weight of a color must be finite and not negative, not %g", weights[i]));
        largest = Max(largest, weights[i]);
    }
    if (largest == 0)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("weights of colors must not all be zero"));

    for (int i = 0; i < count; i++)
        amounts[i] = (uint32_t)rint(weights[i] / largest * RBIR_MAX_COLOR_AMOUNT);
    return amounts;
}

/* Without amounts, the colors count alike. */
static Datum mix_colors(const Datum *colors, const uint32_t *amounts, int count) {
    rbir_color_mix mix = {0};
    uint8_t bytes[RBIR_COLOR_BINS];

    for (int i = 0; i < count; i++) {
        CHECK_FOR_INTERRUPTS();
        rbir_add_color(&mix, parse_color(colors[i]), amounts ? amounts[i] : RBIR_MAX_COLOR_AMOUNT);
    }
    rbir_color_of_mix(&mix, bytes);
    return rbir_signature_datum(&rbir_color_scheme, bytes);
}

PG_FUNCTION_INFO_V1(rbir_color_signature_of_color);
Datum rbir_color_signature_of_color(PG_FUNCTION_ARGS) {
    return mix_colors(&PG_GETARG_DATUM(0), NULL, 1);
}

PG_FUNCTION_INFO_V1(rbir_color_signature_of_colors);
Datum rbir_color_signature_of_colors(PG_FUNCTION_ARGS) {
    ArrayType *array = PG_GETARG_ARRAYTYPE_P(0);
    int count = check_list(array, "colors");
    Datum *colors;

    deconstruct_array(array, TEXTOID, -1, false, TYPALIGN_INT, &colors, NULL, &count);
    return mix_colors(colors, PG_NARGS() > 1 ? amounts_of(PG_GETARG_ARRAYTYPE_P(1), count) : NULL,
                      count);
}

PG_FUNCTION_INFO_V1(rbir_color_signature_of_photo);
Datum rbir_color_signature_of_photo(PG_FUNCTION_ARGS) {
    rbir_value photo = PG_GETARG_SIGNATURE(0);
    uint8_t bytes[RBIR_COLOR_BINS];

    rbir_require_scheme(photo, RBIR_SCHEME_PHOTO, "color_signature");
    rbir_color_of_photo(photo.bytes, bytes);
    return rbir_signature_datum(&rbir_color_scheme, bytes);
}

/* The color is mostly the same for every row. */
static uint64_t bins_near(FmgrInfo *function, uint32_t color) {
    struct {
        uint32_t color;
        uint64_t bins;
    } *last = function->fn_extra;

    if (!last || last->color != color) {
        last = function->fn_extra =
            last ? last : MemoryContextAlloc(function->fn_mcxt, sizeof *last);
        last->color = color;
        last->bins = rbir_bins_near(color);
    }
    return last->bins;
}

PG_FUNCTION_INFO_V1(rbir_color_share);
Datum rbir_color_share(PG_FUNCTION_ARGS) {
    rbir_value value = PG_GETARG_SIGNATURE(0);
    uint64_t near = bins_near(fcinfo->flinfo, parse_color(PG_GETARG_DATUM(1)));
    uint8_t of_photo[RBIR_COLOR_BINS];
    int weight = 0;

    if (value.scheme == &rbir_photo_scheme) {
        rbir_color_of_photo(value.bytes, of_photo);
        value = (rbir_value){&rbir_color_scheme, of_photo};
    }
    rbir_require_scheme(value, RBIR_SCHEME_COLOR, "color_share");
    for (; near != 0; near &= near - 1)
        weight += value.bytes[__builtin_ctzll(near)];
    PG_RETURN_FLOAT8((double)weight / RBIR_COLOR_TOTAL);
}
