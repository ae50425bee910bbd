/* Tells images from other files, and finds each its decoder. */
#include "cli/files/image_file.h"

#include "cli/files/decoded.h"
#include "cli/files/decoder_process.h"
#include "cli/files/exif.h"

static bool has_ending(const char *path, const char *const *endings) {
    const char *dot = strrchr(path, '.');

    for (; dot && *endings; endings++)
        if (g_ascii_strcasecmp(dot + 1, *endings) == 0)
            return true;
    return false;
}

static bool is_named_like_raw(const char *path) {
    static const char *const endings[] = {"3fr", "arw", "cr2", "cr3", "crw", "dcr", "dng", "erf",
                                          "iiq", "kdc", "mef", "mos", "mrw", "nef", "nrw", "orf",
                                          "pef", "raf", "rw2", "rwl", "sr2", "srf", "srw", NULL};

    return has_ending(path, endings);
}

bool cli_is_named_like_image(const char *path) {
    static const char *const endings[] = {"jpg",  "jpeg", "jpe",  "jfif", "png",  "webp",
                                          "gif",  "heic", "heif", "hif",  "avif", "tif",
                                          "tiff", "bmp",  "jxl",  NULL};

    return has_ending(path, endings) || is_named_like_raw(path);
}

bool cli_is_meant_as_image(const char *path) {
    g_autofree char *name = g_path_get_basename(path);

    /* macOS leaves a ._NAME.jpg of attributes beside each file on a foreign disk. */
    if (cli_is_named_like_image(name) && !g_str_has_prefix(name, "._"))
        return true;

    uint8_t head[RBIR_FORMAT_BYTES];
    size_t size = sizeof head;

    g_free(cli_read_head(path, head, &size));

    const char *format = rbir_format_name(head, size);

    return format && !g_str_equal(format, "pdf");
}

static char *decode_apart(cli_image_file *file) {
    char *reason = cli_run_decoder(file->format, file->original, &file->decoded);

    if (reason)
        return reason;

    const cli_decoded *header = g_bytes_get_data(file->decoded, NULL);
    const uint8_t *profile = (const uint8_t *)(header + 1), *exif = profile + header->profile_size;

    file->pixels = (rbir_pixels){.bytes = exif + header->exif_size,
                                 .stride = (size_t)header->width * header->channels,
                                 .width = header->width,
                                 .height = header->height,
                                 .channels = header->channels,
                                 .orientation = header->orientation,
                                 .profile = header->profile_size > 0 ? profile : NULL,
                                 .profile_size = header->profile_size};
    if (header->is_turned_by_exif && header->exif_size > 0)
        file->pixels.orientation =
            cli_orientation_by_exif(exif, header->exif_size, header->width, header->height);
    file->frames = header->frames;
    file->is_lossy = header->is_lossy;
    file->is_deep = header->is_deep;
    file->has_exif = header->exif_size > 0 || header->taken[0];
    file->taken = header->exif_size > 0 ? cli_taken_by_exif(exif, header->exif_size)
                                        : cli_parse_exif_date(header->taken, sizeof header->taken);
    return NULL;
}

static char *open_bytes(GBytes *bytes, const char *path, cli_image_file *file) {
    static const char *const decoded_apart[] = {"heic", "avif", "jxl", "bmp", "raw", NULL};

    file->original = g_bytes_ref(bytes);
    file->frames = 1;

    rbir_reading reading = cli_reading_of(file);
    rbir_status status = rbir_read_header(&reading);
    bool may_be_raw = status == RBIR_IMAGE_UNKNOWN || g_strcmp0(reading.format, "tiff") == 0;

    file->format = may_be_raw && is_named_like_raw(path) ? "raw" : reading.format;
    if (file->format && (g_strv_contains(decoded_apart, file->format) ||
                         (status == RBIR_IMAGE_UNSUPPORTED && g_str_equal(file->format, "tiff"))))
        return decode_apart(file);
    if (status != RBIR_OK)
        return g_strdup(reading.message);
    file->has_exif = reading.exif_size > 0;
    if (file->has_exif)
        file->taken = cli_taken_by_exif(reading.exif, reading.exif_size);
    return NULL;
}

char *cli_open_image_bytes(GBytes *bytes, const char *path, cli_image_file *file) {
    char *reason = open_bytes(bytes, path, file);

    if (!reason && g_str_equal(file->format, "tiff"))
        file->has_exif = cli_read_exif_of_tiff(bytes, &file->taken);
    return reason;
}

char *cli_read_image_file(const char *path, cli_image_file *file) {
    g_autoptr(GBytes) bytes = NULL;
    char *reason = cli_read_file(path, &bytes);

    return reason ? reason : cli_open_image_bytes(bytes, path, file);
}

rbir_reading cli_reading_of(const cli_image_file *file) {
    if (file->decoded)
        return (rbir_reading){
            .pixels = &file->pixels, .is_lossy = file->is_lossy, .is_deep = file->is_deep};
    return (rbir_reading){.bytes = g_bytes_get_data(file->original, NULL),
                          .size = g_bytes_get_size(file->original)};
}

void cli_clear_image_file(cli_image_file *file) {
    g_bytes_unref(file->original);
    g_bytes_unref(file->decoded);
    *file = (cli_image_file){0};
}
