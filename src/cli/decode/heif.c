/* HEIC and AVIF, through libheif, with their transparency and their color space. */
#include <lcms2.h>
#include <libheif/heif.h>

#include "cli/decode/decoder.h"
#include "cli/decode/heif_boxes.h"
#include "image/image.h"

static void make_profile(const struct heif_color_profile_nclx *space, decoder_image *image) {
    static const double srgb_curve[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    cmsCIExyY white = {space->color_primary_white_x, space->color_primary_white_y, 1};
    cmsCIExyYTRIPLE primaries = {{space->color_primary_red_x, space->color_primary_red_y, 1},
                                 {space->color_primary_green_x, space->color_primary_green_y, 1},
                                 {space->color_primary_blue_x, space->color_primary_blue_y, 1}};
    cmsToneCurve *curve = cmsBuildParametricToneCurve(NULL, 4, srgb_curve);
    cmsHPROFILE profile =
        cmsCreateRGBProfile(&white, &primaries, (cmsToneCurve *[]){curve, curve, curve});

    if (profile && cmsSaveProfileToMem(profile, NULL, &image->header.profile_size)) {
        uint8_t *bytes = g_malloc0(image->header.profile_size);

        cmsSaveProfileToMem(profile, bytes, &image->header.profile_size);
        image->profile = bytes;
    }
}

static void read_profile(const struct heif_image_handle *handle, decoder_image *image) {
    struct heif_color_profile_nclx *space = NULL;
    size_t size = heif_image_handle_get_raw_color_profile_size(handle);

    if (size > 0) {
        uint8_t *bytes = g_malloc0(size);

        heif_image_handle_get_raw_color_profile(handle, bytes);
        image->profile = bytes;
        image->header.profile_size = (uint32_t)size;
        return;
    }
    heif_image_handle_get_nclx_color_profile(handle, &space);
    if (space && space->color_primaries > heif_color_primaries_unspecified)
        make_profile(space, image);
}

/* The item says in 4 bytes where the block starts. Some writers are wrong about that. */
static void read_exif(const struct heif_image_handle *handle, decoder_image *image) {
    heif_item_id item;

    if (heif_image_handle_get_list_of_metadata_block_IDs(handle, "Exif", &item, 1) != 1)
        return;

    size_t size = heif_image_handle_get_metadata_size(handle, item);
    uint8_t *bytes = g_malloc0(size);

    heif_image_handle_get_metadata(handle, item, bytes);
    for (size_t at = 0; at + 4 <= size; at++)
        if (memcmp(bytes + at, "II*", 4) == 0 || memcmp(bytes + at, "MM\0*", 4) == 0) {
            image->exif = bytes + at;
            image->header.exif_size = (uint32_t)(size - at);
            return;
        }
    g_free(bytes);
}

/* For a file whose EXIF has lost its reference. iOS writes it with big-endian numbers. */
static void search_for_exif(const uint8_t *bytes, size_t size, decoder_image *image) {
    static const char start[] = "MM\0*\0\0\0\b";

    image->exif = memmem(bytes, size, start, sizeof start - 1);
    if (image->exif)
        image->header.exif_size = MIN(bytes + size - image->exif, G_MAXUINT16);
}

static void divide_by_alpha(struct heif_image *image) {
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

static void require(struct heif_error error, bool is_avif) {
    if (error.code == heif_error_Ok)
        return;
    /* Which code a missing plugin gets depends on the release. */
    if (error.code != heif_error_Invalid_input &&
        !heif_have_decoder_for_format(is_avif ? heif_compression_AV1 : heif_compression_HEVC))
        decoder_refuse("libheif has no decoder for %s: install the package %s",
                       is_avif ? "AVIF" : "HEIC",
                       is_avif ? "libheif-plugin-dav1d"
                               : "libheif-plugin-libde265 (on Fedora, libheif-freeworld)");
    decoder_refuse("cannot read %s image with libheif %s: %s", is_avif ? "AVIF" : "HEIC",
                   heif_get_version(), error.message);
}

static struct heif_context *new_context(void) {
    struct heif_context *context = heif_context_alloc();

#if LIBHEIF_HAVE_VERSION(1, 19, 0)
    /* By default a block may have 512 MB, and the 200 megapixels of a phone take 600. */
    struct heif_security_limits *limits = heif_context_get_security_limits(context);

    limits->max_memory_block_size =
        MAX(limits->max_memory_block_size, UINT64_C(8) * RBIR_MAX_IMAGE_PIXELS);
#endif
    return context;
}

void decoder_read_heif(uint8_t *bytes, size_t size, decoder_image *image) {
    bool is_avif = heif_has_compatible_brand(bytes, (int)size, "avif") == 1;

    heif_init(NULL);

    struct heif_context *context = new_context();
    struct heif_error error =
        heif_context_read_from_memory_without_copy(context, bytes, size, NULL);

    image->header.frames = heif_context_get_number_of_top_level_images(context);
    if (error.code != heif_error_Ok && decoder_simplify_references(bytes, size)) {
        context = new_context();
        error = heif_context_read_from_memory_without_copy(context, bytes, size, NULL);
        /* What was attached now counts as an image of its own. */
        image->header.frames = 1;
        search_for_exif(bytes, size, image);
    }
    require(error, is_avif);
    if (heif_has_compatible_brand(bytes, (int)size, "msf1") == 1)
        image->header.frames = MAX(image->header.frames, 2);

    struct heif_image_handle *handle = NULL;
    struct heif_decoding_options *options = heif_decoding_options_alloc();
    struct heif_image *decoded = NULL;
    int stride;

    require(heif_context_get_primary_image_handle(context, &handle), is_avif);
    decoder_check_size(heif_image_handle_get_width(handle), heif_image_handle_get_height(handle));

    bool has_alpha = heif_image_handle_has_alpha_channel(handle);

    options->convert_hdr_to_8bit = true;
    require(heif_decode_image(
                handle, &decoded, heif_colorspace_RGB,
                has_alpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB, options),
            is_avif);
    if (has_alpha && heif_image_handle_is_premultiplied_alpha(handle))
        divide_by_alpha(decoded);
    image->pixels = heif_image_get_plane_readonly(decoded, heif_channel_interleaved, &stride);
    image->stride = stride;
    image->header.width = heif_image_get_width(decoded, heif_channel_interleaved);
    image->header.height = heif_image_get_height(decoded, heif_channel_interleaved);
    image->header.channels = has_alpha ? 4 : 3;
    image->header.is_lossy = true;
    image->header.is_deep = heif_image_handle_get_luma_bits_per_pixel(handle) > 8;
    read_profile(handle, image);
    read_exif(handle, image);
    /* The standard has only the container turn a picture, but some cameras say it only in EXIF. */
    image->header.is_turned_by_exif = !is_avif && decoder_lacks_turns(bytes, size);
}
