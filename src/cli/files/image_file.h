/* Opens an image of any format that the client reads. Safe on any thread. */
#ifndef RBIR_CLI_FILES_IMAGE_FILE_H
#define RBIR_CLI_FILES_IMAGE_FILE_H

#include "cli/files/file.h"
#include "image/image.h"

typedef struct cli_image_file {
    GBytes *original;
    const char *format; /* jpeg, png, webp, gif, tiff, heic, avif, jxl, bmp or raw */
    bool has_exif;
    gint64 taken; /* as cli_taken_by_exif gives it */

    /* The rest is set only for formats that the image layer does not decode. */
    GBytes *decoded;
    rbir_pixels pixels; /* of the first frame; they lie in decoded */
    int frames;         /* 2 if there are several, but their number is unknown */
    bool is_lossy;
    bool is_deep;
} cli_image_file;

void cli_clear_image_file(cli_image_file *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_image_file, cli_clear_image_file)

/*
 * Both fill a zeroed file. They return NULL, or why it is unreadable, for the caller to free. The
 * path's ending tells camera RAW files from the TIFF that many of them look like.
 */
char *cli_read_image_file(const char *path, cli_image_file *file);
char *cli_open_image_bytes(GBytes *bytes, const char *path, cli_image_file *file);

/* For any function of image/image.h. The file must outlast it. */
rbir_reading cli_reading_of(const cli_image_file *file);

bool cli_is_named_like_image(const char *path);

/*
 * Whether a regular file is meant as an image, by its name or else by its first bytes. Videos,
 * sidecars and documents are not.
 */
bool cli_is_meant_as_image(const char *path);

#endif
