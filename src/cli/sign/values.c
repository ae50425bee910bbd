/* Computes the values of one image, in the text forms of their types. */
#include "cli/sign/values.h"

#include "cli/base/parallel.h"
#include "cli/files/description.h"
#include "scheme/copy/copy.h"
#include "scheme/pdq/pdq.h"

/* What several values start from is read once. */
typedef struct source {
    rbir_reading reading;
    bool has_picture, has_pdq;
    rbir_picture picture;
    rbir_pdq pdq;
} source;

static bool read_for(source *from, const rbir_scheme *scheme) {
    if (scheme == &rbir_pdq_scheme) {
        from->has_pdq = from->has_pdq || rbir_read_pdq(&from->reading, NULL, &from->pdq) == RBIR_OK;
        return from->has_pdq;
    }
    from->has_picture =
        from->has_picture || rbir_read_picture(&from->reading, NULL, &from->picture) == RBIR_OK;
    return from->has_picture;
}

/* Takes the binary form, which may be NULL. Its first byte is a scheme's number, or a version. */
static json_t *text_of(GBytes *binary, bool is_signature) {
    static const char digits[] = "0123456789abcdef";
    g_autoptr(GBytes) owned = binary;
    size_t size;

    if (!owned)
        return NULL;

    const uint8_t *bytes = g_bytes_get_data(owned, &size);
    g_autoptr(GString) text = g_string_sized_new(2 * size + 16);

    if (is_signature)
        g_string_printf(text, "%s:", rbir_scheme_by_number(bytes[0])->name);
    else
        g_string_printf(text, "%d:", bytes[0]);
    for (size_t i = 1; i < size; i++) {
        g_string_append_c(text, digits[bytes[i] >> 4]);
        g_string_append_c(text, digits[bytes[i] & 15]);
    }
    return json_stringn_nocheck(text->str, text->len);
}

static json_t *signature_of(const source *from, const rbir_scheme *scheme) {
    return text_of(scheme == &rbir_pdq_scheme ? cli_signature_from_bits(scheme, from->pdq.hashes[0])
                                              : cli_signature_of(scheme, &from->picture),
                   true);
}

static json_t *variants_of(const source *from, const rbir_scheme *scheme) {
    uint8_t copies[RBIR_MAX_COPY_VARIANTS][RBIR_COPY_BYTES];
    bool is_pdq = scheme == &rbir_pdq_scheme;
    int count =
        is_pdq ? RBIR_PDQ_ORIENTATIONS
               : rbir_copy_variants(&from->picture, cli_workspace(scheme->workspace_bytes), copies);
    json_t *list = json_array();

    for (int i = 0; i < count; i++)
        json_array_append_new(
            list, text_of(cli_signature_from_bits(scheme, is_pdq ? from->pdq.hashes[i] : copies[i]),
                          true));
    return list;
}

/* Returns NULL if the reading fails. */
static json_t *value_of(source *from, const cli_wanted_value *wanted) {
    switch (wanted->kind) {
    case CLI_SIGNATURE:
        return read_for(from, wanted->scheme) ? signature_of(from, wanted->scheme) : NULL;
    case CLI_VARIANTS:
        return read_for(from, wanted->scheme) ? variants_of(from, wanted->scheme) : NULL;
    case CLI_STORED_REGIONS:
        return text_of(cli_regions_of(&from->reading, NULL, RBIR_REGIONS_TO_STORE), false);
    case CLI_REGION_QUERY:
        return text_of(cli_regions_of(&from->reading, NULL, RBIR_REGIONS_TO_ASK), false);
    case CLI_SUBJECT_COLORS:
        return text_of(cli_subject_colors_of(&from->reading), true);
    case CLI_PDQ_QUALITY:
        return read_for(from, &rbir_pdq_scheme) ? json_integer(from->pdq.quality) : NULL;
    }
    return NULL;
}

char *cli_compute_values(const cli_image_file *file, const GArray *wanted, json_t *object) {
    source from = {.reading = cli_cached_reading_of(file)};

    for (guint i = 0; i < wanted->len; i++) {
        const cli_wanted_value *each = &g_array_index(wanted, cli_wanted_value, i);
        json_t *value = value_of(&from, each);

        if (!value)
            return g_strdup(from.reading.message);
        json_object_set_new(object, each->name, value);
    }
    return NULL;
}
