/* Tells images from other files, and reads them. */
#include "cli/files/image_file.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "cli/files/heif.h"
#include "image/image.h"

bool cli_is_named_like_image(const char *path) {
    static const char *const endings[] = {".jpg",  ".jpeg", ".jpe",  ".jfif", ".png",  ".webp",
                                          ".gif",  ".heic", ".heif", ".hif",  ".avif", ".tif",
                                          ".tiff", ".bmp",  ".jxl",  NULL};
    const char *dot = strrchr(path, '.');
    g_autofree char *ending = g_ascii_strdown(dot ? dot : "", -1);

    return g_strv_contains(endings, ending);
}

bool cli_is_meant_as_image(const char *path) {
    g_autofree char *name = g_path_get_basename(path);

    /* macOS leaves a ._NAME.jpg of attributes beside each file on a foreign disk. */
    if (cli_is_named_like_image(name) && !g_str_has_prefix(name, "._"))
        return true;

    uint8_t head[RBIR_FORMAT_BYTES];
    size_t size = 0;
    FILE *stream = fopen(path, "rb");

    if (stream) {
        size = fread(head, 1, sizeof head, stream);
        fclose(stream);
    }

    const char *format = rbir_format_name(head, size);

    return format && !g_str_equal(format, "pdf");
}

char *cli_read_image_file(const char *path, cli_image_file *file) {
    struct stat status;
    char *bytes;
    gsize size = 0;

    if (stat(path, &status) != 0)
        return g_strdup(g_strerror(errno));
    /* GLib's own message would repeat the path. */
    if (status.st_size <= CLI_MOST_IMAGE_BYTES) {
        if (!g_file_get_contents(path, &bytes, &size, NULL))
            return g_strdup(g_strerror(S_ISDIR(status.st_mode) ? EISDIR : errno));
        file->original = g_bytes_new_take(bytes, size);
    }
    if (!file->original || size > CLI_MOST_IMAGE_BYTES)
        return g_strdup("file is larger than the limit of 1 GB");

    const char *format = rbir_format_name(g_bytes_get_data(file->original, NULL), size);

    if (g_strcmp0(format, "heic") == 0 || g_strcmp0(format, "avif") == 0)
        return cli_convert_heif(file->original, &file->converted);
    return NULL;
}

GBytes *cli_readable_bytes(const cli_image_file *file) {
    return file->converted ? file->converted : file->original;
}

void cli_clear_image_file(cli_image_file *file) {
    g_bytes_unref(file->original);
    g_bytes_unref(file->converted);
}
