/*
 * JPEG, through libjpeg-turbo. The planes are taken as the inverse DCT leaves them and shrunk one
 * by one, which spares enlarging the chroma and converting the colors of every pixel.
 */
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

#include "image/blocks.h"
#include "image/formats/decoders.h"

#ifndef LIBJPEG_TURBO_VERSION
#error "Another libjpeg than libjpeg-turbo gives other signatures. Install libjpeg-turbo's headers."
#endif

/* No other libjpeg has this function, so none can be linked or loaded in its place either. */
__attribute__((used)) static JDIMENSION (*const only_in_turbo)(j_decompress_ptr,
                                                               JDIMENSION) = jpeg_skip_scanlines;

#if JPEG_LIB_VERSION >= 70
#define BLOCK_SIDE(component) ((component)->DCT_h_scaled_size)
#else
#define BLOCK_SIDE(component) ((component)->DCT_scaled_size)
#endif

#define BYTES_BETWEEN_POLLS (1 << 20)
#define MOST_BATCH_ROWS (MAX_SAMP_FACTOR * DCTSIZE)
#define PROFILE_PREFIX "ICC_PROFILE"
#define MARKER_LOSSLESS 0xc3
#define MARKER_LOSSLESS_ARITHMETIC 0xcb

typedef struct jpeg_reader {
    struct jpeg_decompress_struct info; /* first, so that callbacks find the reader */
    struct jpeg_error_mgr errors;
    struct jpeg_source_mgr source;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;

    rbir_decoding *decoding;
    rbir_status status;
    size_t offered; /* bytes of the file that the library has been given */
    bool ran_out;
    rbir_span profile_parts[256]; /* by their number, from 1 */
    int layer_count;
    rbir_layer layers[RBIR_MAX_PLANES];
} jpeg_reader;

static void require(jpeg_reader *reader, rbir_status status) {
    if (status != RBIR_OK) {
        reader->status = status;
        longjmp(reader->escape, 1);
    }
}

static rbir_status library_fault(jpeg_reader *reader) {
    rbir_decoding *decoding = reader->decoding;
    int code = reader->errors.msg_code;
    char cause[JMSG_LENGTH_MAX];

    if (code == JERR_OUT_OF_MEMORY)
        return rbir_fail_no_memory(decoding);
    if (reader->ran_out || code == JWRN_HIT_MARKER)
        return rbir_fail_cut_short(decoding);
    if (code == JERR_SOF_UNSUPPORTED)
        return rbir_fail_unsupported(decoding, "lossless or hierarchical JPEG");
    if (code == JERR_BAD_PRECISION)
        return rbir_fail_unsupported(decoding, "JPEG with other than 8 bits per sample");
    if (code == JERR_EMPTY_IMAGE)
        return rbir_fail_unsupported(decoding, "JPEG without a size in its header");
    if (code == JERR_IMAGE_TOO_BIG)
        return rbir_fail(decoding, RBIR_IMAGE_OVER_LIMIT,
                         "JPEG image is over the limit of %ld pixels a side", JPEG_MAX_DIMENSION);
    reader->errors.format_message((j_common_ptr)&reader->info, cause);
    return rbir_fail_damaged(decoding, cause);
}

static void on_error(j_common_ptr info) {
    jpeg_reader *reader = (jpeg_reader *)info;

    require(reader, library_fault(reader));
}

/* The library makes up what it cannot decode, and only warns. Its other warnings are harmless. */
static void on_message(j_common_ptr info, int level) {
    int first_value = info->err->msg_parm.i[0];

    (void)level;
    switch (info->err->msg_code) {
    case JWRN_HIT_MARKER:
    case JWRN_MUST_RESYNC:
    case JWRN_HUFF_BAD_CODE:
    case JWRN_ARITH_BAD_CODE:
    case JWRN_BOGUS_PROGRESSION:
        on_error(info);
        break;
    case JTRC_SOF:
        /* Only some versions of the library read these, and all must give the same answer. */
        if (first_value == MARKER_LOSSLESS || first_value == MARKER_LOSSLESS_ARITHMETIC)
            ERREXIT(info, JERR_SOF_UNSUPPORTED);
        break;
    default:
        break;
    }
}

static void on_progress(j_common_ptr info) {
    jpeg_reader *reader = (jpeg_reader *)info;

    if (reader->info.input_scan_number > RBIR_MAX_JPEG_SCANS)
        require(reader, rbir_fail(reader->decoding, RBIR_IMAGE_OVER_LIMIT,
                                  "JPEG image is over the limit of %d scans", RBIR_MAX_JPEG_SCANS));
    require(reader, rbir_poll(reader->decoding));
}

/* The file is given in pieces, since the library reports no progress between scans. */
static boolean offer_bytes(j_decompress_ptr info) {
    static const JOCTET end_marker[] = {0xff, JPEG_EOI};
    jpeg_reader *reader = (jpeg_reader *)info;
    const rbir_reading *reading = reader->decoding->reading;

    require(reader, rbir_poll(reader->decoding));
    if (reader->offered >= reading->size) {
        reader->ran_out = true;
        reader->source.next_input_byte = end_marker;
        reader->source.bytes_in_buffer = sizeof end_marker;
        return TRUE;
    }

    size_t left = reading->size - reader->offered;

    reader->source.next_input_byte = reading->bytes + reader->offered;
    reader->source.bytes_in_buffer = left < BYTES_BETWEEN_POLLS ? left : BYTES_BETWEEN_POLLS;
    reader->offered += reader->source.bytes_in_buffer;
    return TRUE;
}

static void skip_bytes(j_decompress_ptr info, long count) {
    jpeg_reader *reader = (jpeg_reader *)info;

    if (count > 0) {
        reader->offered += count - reader->source.bytes_in_buffer;
        reader->source.bytes_in_buffer = 0;
    }
}

static void do_nothing(j_decompress_ptr info) {
    (void)info;
}

static bool has_prefix(rbir_span segment, const char *prefix, size_t least_size) {
    return segment.size >= least_size && memcmp(segment.bytes, prefix, strlen(prefix) + 1) == 0;
}

/* Notes where EXIF and profile segments lie. The library would copy them, in quadratic time. */
static boolean on_metadata(j_decompress_ptr info) {
    jpeg_reader *reader = (jpeg_reader *)info;
    rbir_decoding *decoding = reader->decoding;
    const rbir_reading *reading = decoding->reading;
    size_t at = reader->offered - reader->source.bytes_in_buffer;
    size_t length = reader->ran_out || at + 2 > reading->size
                        ? 0
                        : reading->bytes[at] << 8 | reading->bytes[at + 1];

    skip_bytes(info, length < 2 ? 2 : (long)length);
    if (length < 2 || at + length > reading->size)
        return TRUE;

    rbir_span segment = {reading->bytes + at + 2, length - 2};
    size_t part_header = sizeof PROFILE_PREFIX + 2;

    if (has_prefix(segment, "Exif", sizeof "Exif") && !decoding->exif.bytes)
        decoding->exif = segment;
    else if (has_prefix(segment, PROFILE_PREFIX, part_header))
        reader->profile_parts[segment.bytes[sizeof PROFILE_PREFIX]] =
            (rbir_span){segment.bytes + part_header, segment.size - part_header};
    return TRUE;
}

static rbir_status choose_model(jpeg_reader *reader) {
    rbir_decoding *decoding = reader->decoding;

    switch (reader->info.jpeg_color_space) {
    case JCS_GRAYSCALE:
        decoding->model = RBIR_MODEL_GRAY;
        return RBIR_OK;
    case JCS_RGB:
        decoding->model = RBIR_MODEL_RGB;
        return RBIR_OK;
    case JCS_YCbCr:
        decoding->model = RBIR_MODEL_YCC;
        return RBIR_OK;
    case JCS_CMYK:
        decoding->model =
            reader->info.saw_Adobe_marker ? RBIR_MODEL_CMYK : RBIR_MODEL_CMYK_COUNTING_UP;
        return RBIR_OK;
    case JCS_YCCK:
        decoding->model = RBIR_MODEL_YCCK;
        return RBIR_OK;
    default:
        return rbir_fail_unsupported(decoding, "JPEG with other than 1, 3 or 4 channels");
    }
}

/* A file of several scans has all its coefficients in memory at once. */
static int64_t coefficient_bytes(j_decompress_ptr info) {
    int64_t blocks = 0;

    for (int i = 0; i < info->num_components && jpeg_has_multiple_scans(info); i++)
        blocks += (int64_t)info->comp_info[i].width_in_blocks * info->comp_info[i].height_in_blocks;
    return blocks * (int64_t)sizeof(JBLOCK);
}

static void note_quantization(j_decompress_ptr info, rbir_reading *reading) {
    reading->is_lossy = true;
    for (int i = 0; i < rbir_min(2, info->num_components); i++) {
        int number = info->comp_info[i].quant_tbl_no;

        if (number < NUM_QUANT_TBLS && info->quant_tbl_ptrs[number])
            memcpy(reading->quantization[i], info->quant_tbl_ptrs[number]->quantval,
                   sizeof reading->quantization[i]);
    }
}

static void read_header(jpeg_reader *reader) {
    j_decompress_ptr info = &reader->info;
    rbir_decoding *decoding = reader->decoding;

    jpeg_set_marker_processor(info, JPEG_APP0 + 1, on_metadata);
    jpeg_set_marker_processor(info, JPEG_APP0 + 2, on_metadata);
    jpeg_read_header(info, TRUE);
    if (info->data_precision != 8)
        ERREXIT(info, JERR_BAD_PRECISION);
    require(reader, choose_model(reader));
    for (int part = 0; part < 256; part++)
        require(reader, rbir_append_profile(decoding, reader->profile_parts[part]));
    note_quantization(info, decoding->reading);
    decoding->can_scale = true;
    require(reader, rbir_begin_pixels(decoding, info->image_width, info->image_height,
                                      coefficient_bytes(info)));
}

/* A file that ends between two scans draws no warning, so see what the scans have covered. */
static bool has_all_scans(const jpeg_reader *reader) {
    const struct jpeg_decompress_struct *info = &reader->info;

    for (int i = 0; i < info->num_components; i++) {
        if (!info->comp_info[i].quant_table)
            return false;
        for (int k = 0; k < DCTSIZE2 && reader->ran_out && info->progressive_mode; k++)
            if (info->coef_bits[i][k] != 0)
                return false;
    }
    /* Arithmetic coding reads on past the end as if nothing were missing. */
    return !(reader->ran_out && info->arith_code);
}

/* Components that are sampled alike share a layer. */
static void open_layers(jpeg_reader *reader) {
    j_decompress_ptr info = &reader->info;
    const jpeg_component_info *components = info->comp_info;

    for (int i = 0; i < info->num_components; i++) {
        const jpeg_component_info *component = &components[i];
        int side = BLOCK_SIDE(component);

        if (i == 0 || component->h_samp_factor != components[i - 1].h_samp_factor ||
            component->v_samp_factor != components[i - 1].v_samp_factor)
            reader->layers[reader->layer_count++] = (rbir_layer){
                .samples = {.columns = {info->max_h_samp_factor * DCTSIZE,
                                        component->h_samp_factor * side, 0, 1,
                                        (int32_t)component->downsampled_width},
                            .rows = {info->max_v_samp_factor * DCTSIZE,
                                     component->v_samp_factor * side, 0, 1,
                                     (int32_t)component->downsampled_height},
                            .first_plane = i},
                .batch = component->v_samp_factor * side,
            };
        reader->layers[reader->layer_count - 1].samples.planes++;
    }
    for (int i = 0; i < reader->layer_count; i++)
        require(reader, rbir_open_layer(&reader->layers[i], reader->decoding));
}

static void read_batch(jpeg_reader *reader) {
    JSAMPROW rows[RBIR_MAX_PLANES][MOST_BATCH_ROWS];
    JSAMPARRAY planes[RBIR_MAX_PLANES] = {rows[0], rows[1], rows[2], rows[3]};

    for (int i = 0; i < reader->layer_count; i++) {
        const rbir_layer *layer = &reader->layers[i];

        for (int plane = 0; plane < layer->samples.planes; plane++)
            for (int32_t row = 0; row < layer->batch; row++)
                rows[layer->samples.first_plane + plane][row] = rbir_layer_row(layer, plane, row);
    }
    jpeg_read_raw_data(&reader->info, planes, MOST_BATCH_ROWS);
    for (int i = 0; i < reader->layer_count; i++)
        require(reader, rbir_add_batch(&reader->layers[i]));
}

static void read_channel(jpeg_reader *reader, int channel, jvirt_barray_ptr array) {
    j_decompress_ptr info = &reader->info;
    rbir_decoding *decoding = reader->decoding;
    rbir_blocks *blocks = &decoding->blocks[channel];
    const jpeg_component_info *component = &info->comp_info[channel];
    int32_t span[] = {info->max_h_samp_factor / component->h_samp_factor,
                      info->max_v_samp_factor / component->v_samp_factor};

    if (!component->quant_table || span[0] == 3 || span[1] == 3 ||
        span[0] * component->h_samp_factor != info->max_h_samp_factor ||
        span[1] * component->v_samp_factor != info->max_v_samp_factor ||
        (channel == RBIR_Y && span[0] * span[1] > 1))
        return;

    int16_t *values =
        malloc(sizeof(JBLOCK) * component->width_in_blocks * component->height_in_blocks);

    if (!values)
        require(reader, rbir_fail_no_memory(decoding));
    rbir_lay_blocks(blocks, decoding->reading, span, component->quant_table->quantval);
    blocks->values = values;
    for (JDIMENSION row = 0; row < component->height_in_blocks; row++)
        rbir_store_blocks(
            blocks, decoding->orientation, (int32_t)row,
            **info->mem->access_virt_barray((j_common_ptr)info, array, row, 1, FALSE));
}

static void read_blocks(jpeg_reader *reader) {
    if (reader->decoding->model != RBIR_MODEL_YCC && reader->decoding->model != RBIR_MODEL_GRAY)
        return;

    jvirt_barray_ptr *arrays = jpeg_read_coefficients(&reader->info);

    for (int channel = 0; channel < reader->info.num_components; channel++)
        read_channel(reader, channel, arrays[channel]);
}

static void read_file(jpeg_reader *reader) {
    j_decompress_ptr info = &reader->info;

    if (setjmp(reader->escape))
        return;
    jpeg_create_decompress(info);
    info->src = &reader->source;
    info->progress = &reader->progress;
    info->mem->max_memory_to_use = 0; /* whatever the environment variable JPEGMEM says */
    read_header(reader);
    if (reader->decoding->blocks) {
        read_blocks(reader);
        return;
    }

    /* These settings give the same samples in every version of the library, and on every CPU. */
    info->dct_method = JDCT_ISLOW;
    info->do_block_smoothing = FALSE;
    info->raw_data_out = TRUE;
    info->scale_num = 1;
    info->scale_denom = 1U << reader->decoding->scale;
    jpeg_start_decompress(info);
    open_layers(reader);
    while (info->output_scanline < info->output_height)
        read_batch(reader);
    if (!has_all_scans(reader))
        reader->status = rbir_fail_cut_short(reader->decoding);
}

rbir_status rbir_decode_jpeg(rbir_decoding *decoding) {
    jpeg_reader reader = {
        .source = {.init_source = do_nothing,
                   .fill_input_buffer = offer_bytes,
                   .skip_input_data = skip_bytes,
                   .resync_to_restart = jpeg_resync_to_restart,
                   .term_source = do_nothing},
        .progress = {.progress_monitor = on_progress},
        .decoding = decoding,
    };

    reader.info.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = on_error;
    reader.errors.emit_message = on_message;
    read_file(&reader);
    jpeg_destroy_decompress(&reader.info);
    for (int i = 0; i < reader.layer_count; i++)
        rbir_close_layer(&reader.layers[i]);
    return reader.status;
}
