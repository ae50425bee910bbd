/* Calls the plain C layers as the extension's SQL functions do. */
#include "cli/files/description.h"

#include "cli/base/parallel.h"
#include "compare/summary/mosaic.h"
#include "scheme/color/subject.h"

static void free_cache(void *cache) {
    rbir_free_sample_cache(cache);
}

rbir_reading cli_cached_reading_of(const cli_image_file *file) {
    static GPrivate cache = G_PRIVATE_INIT(free_cache);
    rbir_reading reading = cli_reading_of(file);

    if (!g_private_get(&cache))
        g_private_set(&cache, rbir_new_sample_cache());
    reading.cache = g_private_get(&cache);
    if (reading.cache)
        rbir_clear_sample_cache(reading.cache);
    return reading;
}

GBytes *cli_thumbnail_of(rbir_reading *reading, int size, rbir_picture *picture) {
    rbir_picture unwanted;
    rbir_thumbnail thumbnail;

    if (rbir_read_thumbnail(reading, size, &thumbnail, picture ? picture : &unwanted) != RBIR_OK)
        return NULL;
    return g_bytes_new_with_free_func(thumbnail.bytes, thumbnail.size, free, thumbnail.bytes);
}

GBytes *cli_signature_from_bits(const rbir_scheme *scheme, const uint8_t *bits) {
    uint8_t *value = g_malloc(1 + scheme->bytes);

    value[0] = scheme->number;
    memcpy(value + 1, bits, scheme->bytes);
    return g_bytes_new_take(value, 1 + scheme->bytes);
}

GBytes *cli_signature_of(const rbir_scheme *scheme, const rbir_picture *picture) {
    uint8_t bits[RBIR_MAX_SIGNATURE_BYTES];

    scheme->extract(picture, cli_workspace(scheme->workspace_bytes), bits);
    return cli_signature_from_bits(scheme, bits);
}

GBytes *cli_regions_of(rbir_reading *reading, const rbir_box *region, rbir_region_purpose purpose) {
    rbir_raster gray = {.kind = RBIR_RASTER_GRAY,
                        .detail = RBIR_DETAIL_FAST,
                        .choose_size = purpose == RBIR_REGIONS_TO_STORE ? rbir_choose_size_to_store
                                                                        : rbir_choose_size_to_ask};
    uint8_t set[RBIR_REGIONSET_BYTES(RBIR_ASKED_ENTRIES)];
    GBytes *regions = NULL;

    if (rbir_read_raster(reading, region, &gray) == RBIR_OK) {
        void *workspace = cli_workspace(
            rbir_extract_workspace_bytes((rbir_raster_size){gray.width, gray.height}));

        regions = g_bytes_new(
            set, rbir_extract_regionset(gray.planes, gray.box, purpose, workspace, set));
    }
    free(gray.planes);
    return regions;
}

GBytes *cli_subject_colors_of(rbir_reading *reading) {
    rbir_raster raster = {.kind = RBIR_RASTER_RGBA, .choose_size = rbir_subject_choose_size};
    uint8_t bits[RBIR_MAX_SIGNATURE_BYTES];
    GBytes *signature = NULL;

    if (rbir_read_raster(reading, NULL, &raster) == RBIR_OK) {
        rbir_subject_colors(&raster, cli_workspace(rbir_subject_workspace_bytes), bits);
        signature = cli_signature_from_bits(&rbir_color_scheme, bits);
    }
    free(raster.planes);
    return signature;
}

char *cli_describe(const cli_image_file *file, cli_description *description) {
    rbir_reading reading = cli_cached_reading_of(file);
    rbir_picture picture;
    uint8_t mosaic[RBIR_MOSAIC_BYTES];

    description->thumbnail = cli_thumbnail_of(&reading, CLI_THUMBNAIL_SIZE, &picture);
    if (description->thumbnail)
        description->regions = cli_regions_of(&reading, NULL, RBIR_REGIONS_TO_STORE);
    if (description->regions)
        description->subject_colors = cli_subject_colors_of(&reading);
    if (!description->subject_colors)
        return g_strdup(reading.message);
    description->width = reading.width;
    description->height = reading.height;
    description->sig = cli_signature_of(&rbir_photo_scheme, &picture);
    description->copy_sig = cli_signature_of(&rbir_copy_scheme, &picture);
    rbir_make_mosaic(&picture, mosaic);
    description->mosaic = g_bytes_new(mosaic, sizeof mosaic);
    return NULL;
}

void cli_clear_description(cli_description *description) {
    g_bytes_unref(description->thumbnail);
    g_bytes_unref(description->sig);
    g_bytes_unref(description->copy_sig);
    g_bytes_unref(description->mosaic);
    g_bytes_unref(description->regions);
    g_bytes_unref(description->subject_colors);
    *description = (cli_description){0};
}
