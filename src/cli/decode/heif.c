/* Turns HEIC and AVIF into PNG, with their transparency and their color space. */
#include "cli/files/heif.h"

#include <lcms2.h>
#include <libheif/heif.h>
#include <png.h>

#include "cli/files/image_file.h"

typedef struct heif_context heif_context;
typedef struct heif_image_handle heif_image_handle;
typedef struct heif_image heif_image;
typedef struct heif_decoding_options heif_decoding_options;
typedef struct heif_color_profile_nclx heif_color_profile_nclx;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(heif_context, heif_context_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(heif_image_handle, heif_image_handle_release)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(heif_image, heif_image_release)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(heif_decoding_options, heif_decoding_options_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(heif_color_profile_nclx, heif_nclx_color_profile_free)

static GBytes *profile_of_primaries(const heif_color_profile_nclx *space) {
    static const double srgb_curve[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    cmsCIExyY white = {space->color_primary_white_x, space->color_primary_white_y, 1};
    cmsCIExyYTRIPLE primaries = {{space->color_primary_red_x, space->color_primary_red_y, 1},
                                 {space->color_primary_green_x, space->color_primary_green_y, 1},
                                 {space->color_primary_blue_x, space->color_primary_blue_y, 1}};
    cmsToneCurve *curve = cmsBuildParametricToneCurve(NULL, 4, srgb_curve);
    cmsHPROFILE profile =
        cmsCreateRGBProfile(&white, &primaries, (cmsToneCurve *[]){curve, curve, curve});
    cmsUInt32Number size = 0;
    void *bytes = NULL;

    if (profile) {
        cmsSaveProfileToMem(profile, NULL, &size);
        bytes = g_malloc0(size);
        cmsSaveProfileToMem(profile, bytes, &size);
        cmsCloseProfile(profile);
    }
    cmsFreeToneCurve(curve);
    return g_bytes_new_take(bytes, size);
}

/* An ICC profile, or no bytes for sRGB. */
static GBytes *profile_of(const heif_image_handle *handle) {
    g_autoptr(heif_color_profile_nclx) space = NULL;
    size_t size = heif_image_handle_get_raw_color_profile_size(handle);

    if (size > 0) {
        void *bytes = g_malloc0(size);

        heif_image_handle_get_raw_color_profile(handle, bytes);
        return g_bytes_new_take(bytes, size);
    }
    heif_image_handle_get_nclx_color_profile(handle, &space);
    if (space && space->color_primaries > heif_color_primaries_unspecified)
        return profile_of_primaries(space);
    return g_bytes_new(NULL, 0);
}

/* PNG has no premultiplied colors. */
static void divide_by_alpha(heif_image *image) {
    int stride;
    uint8_t *pixels = heif_image_get_plane(image, heif_channel_interleaved, &stride);
    int width = heif_image_get_width(image, heif_channel_interleaved);

    for (int y = heif_image_get_height(image, heif_channel_interleaved); y-- > 0;)
        for (int x = 0; x < width; x++) {
            uint8_t *pixel = pixels + (size_t)y * stride + 4 * x;

            for (int channel = 0; channel < 3 && pixel[3] > 0; channel++)
                pixel[channel] = MIN(255, (pixel[channel] * 255 + pixel[3] / 2) / pixel[3]);
        }
}

static void append_bytes(png_structp writer, png_bytep bytes, size_t size) {
    g_byte_array_append(png_get_io_ptr(writer), bytes, (guint)size);
}

static void ignore_warning(G_GNUC_UNUSED png_structp writer, G_GNUC_UNUSED const char *message) {
}

static void write_png(png_structp writer, png_infop info, const heif_image *image,
                      GBytes *profile) {
    int stride;
    const uint8_t *pixels = heif_image_get_plane_readonly(image, heif_channel_interleaved, &stride);
    int height = heif_image_get_height(image, heif_channel_interleaved);
    bool has_alpha = heif_image_get_chroma_format(image) == heif_chroma_interleaved_RGBA;

    /* Compressing would take longer than decoding did, and the PNG is not kept. */
    png_set_compression_level(writer, 0);
    png_set_filter(writer, 0, PNG_FILTER_NONE);
    /* A damaged profile is left out. */
    png_set_benign_errors(writer, true);
    png_set_IHDR(writer, info, heif_image_get_width(image, heif_channel_interleaved), height, 8,
                 has_alpha ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (g_bytes_get_size(profile) > 0)
        png_set_iCCP(writer, info, "ICC", PNG_COMPRESSION_TYPE_BASE,
                     g_bytes_get_data(profile, NULL), (png_uint_32)g_bytes_get_size(profile));
    png_write_info(writer, info);
    for (int y = 0; y < height; y++)
        png_write_row(writer, pixels + (size_t)y * stride);
    png_write_end(writer, NULL);
}

static bool encode_png(const heif_image *image, GBytes *profile, GByteArray *file) {
    png_structp writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, ignore_warning);
    png_infop info = png_create_info_struct(writer);
    volatile bool is_written = false;

    if (info && setjmp(png_jmpbuf(writer)) == 0) {
        png_set_write_fn(writer, file, append_bytes, NULL);
        write_png(writer, info, image, profile);
        is_written = true;
    }
    png_destroy_write_struct(&writer, &info);
    return is_written;
}

static void *start_libheif(G_GNUC_UNUSED void *argument) {
    heif_init(NULL);
    return NULL;
}

static char *refusal(struct heif_error error) {
    return g_strchomp(g_strdup_printf("cannot read HEIC or AVIF image: %s", error.message));
}

char *cli_convert_heif(GBytes *heif, GBytes **png) {
    static GOnce once = G_ONCE_INIT;

    g_once(&once, start_libheif, NULL);

    g_autoptr(heif_context) context = heif_context_alloc();
    g_autoptr(heif_decoding_options) options = heif_decoding_options_alloc();
    g_autoptr(heif_image_handle) handle = NULL;
    g_autoptr(heif_image) image = NULL;
    struct heif_error error = heif_context_read_from_memory_without_copy(
        context, g_bytes_get_data(heif, NULL), g_bytes_get_size(heif), NULL);

    if (error.code == heif_error_Ok)
        error = heif_context_get_primary_image_handle(context, &handle);
    if (error.code != heif_error_Ok)
        return refusal(error);

    bool has_alpha = heif_image_handle_has_alpha_channel(handle);
    int width = heif_image_handle_get_width(handle);
    int height = heif_image_handle_get_height(handle);

    if ((double)width * height * (has_alpha ? 4 : 3) > CLI_MOST_IMAGE_BYTES)
        return g_strdup_printf("image of %d x %d pixels is over the limit", width, height);
    options->convert_hdr_to_8bit = true;
    error = heif_decode_image(
        handle, &image, heif_colorspace_RGB,
        has_alpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB, options);
    if (error.code != heif_error_Ok)
        return refusal(error);
    if (has_alpha && heif_image_handle_is_premultiplied_alpha(handle))
        divide_by_alpha(image);

    g_autoptr(GBytes) profile = profile_of(handle);
    g_autoptr(GByteArray) file = g_byte_array_new();

    if (!encode_png(image, profile, file))
        return g_strdup("cannot convert HEIC or AVIF image to PNG");
    *png = g_byte_array_free_to_bytes(g_steal_pointer(&file));
    return NULL;
}
