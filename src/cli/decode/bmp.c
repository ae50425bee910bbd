/* BMP, through GdkPixbuf. */
#include <gdk-pixbuf/gdk-pixbuf.h>

#include "cli/decode/decoder.h"

static void check_size(G_GNUC_UNUSED GdkPixbufLoader *loader, int width, int height,
                       G_GNUC_UNUSED void *context) {
    decoder_check_size(width, height);
}

static uint32_t little_endian(const uint8_t *bytes, size_t count) {
    uint32_t value = 0;

    while (count-- > 0)
        value = value << 8 | bytes[count];
    return value;
}

/* The library fills missing rows with black. It has checked that the headers are whole. */
static bool is_cut_short(const uint8_t *bytes, size_t size, uint64_t width, uint64_t height) {
    bool is_of_os2 = little_endian(bytes + 14, 4) == 12;
    uint32_t bits = little_endian(bytes + (is_of_os2 ? 24 : 28), 2);
    uint32_t compression = is_of_os2 ? 0 : little_endian(bytes + 30, 4);
    bool has_runs = compression == 1 || compression == 2;
    /* Some programs leave out the last row's padding. */
    uint64_t pixel_bytes =
        has_runs ? little_endian(bytes + 34, 4)
                 : (width * bits + 31) / 32 * 4 * (height - 1) + (width * bits + 7) / 8;

    return little_endian(bytes + 10, 4) + pixel_bytes > size;
}

void decoder_read_bmp(uint8_t *bytes, size_t size, decoder_image *image) {
    GError *error = NULL;
    GdkPixbufLoader *loader = gdk_pixbuf_loader_new_with_type("bmp", &error);

    if (!loader)
        decoder_refuse("GdkPixbuf has no loader for BMP: install the package that has it (on "
                       "Fedora, gdk-pixbuf2-modules-extra)");
    g_signal_connect(loader, "size-prepared", G_CALLBACK(check_size), NULL);
    if (!gdk_pixbuf_loader_write(loader, bytes, size, &error) ||
        !gdk_pixbuf_loader_close(loader, &error))
        decoder_refuse("cannot read BMP image: %s", error->message);

    const GdkPixbuf *pixels = gdk_pixbuf_loader_get_pixbuf(loader);

    if (!pixels ||
        is_cut_short(bytes, size, gdk_pixbuf_get_width(pixels), gdk_pixbuf_get_height(pixels)))
        decoder_refuse("BMP image is cut short");
    image->header.width = gdk_pixbuf_get_width(pixels);
    image->header.height = gdk_pixbuf_get_height(pixels);
    image->header.channels = gdk_pixbuf_get_n_channels(pixels);
    image->pixels = gdk_pixbuf_read_pixels(pixels);
    image->stride = gdk_pixbuf_get_rowstride(pixels);
}
