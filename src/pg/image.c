/* Runs the image layer inside a backend: its cancelling, its errors and its memory. */
#include "pg/image.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/memutils.h"

#define WORKSPACE_ALIGNMENT 64

/*
 * Serves an interrupt. Many raise no error, and those must not cost the work done so far. One that
 * does stays on the error stack while the decoder unwinds, and rbir_report_reading throws it again.
 */
static bool interrupt_raised_error(void) {
    volatile bool raised = false;

    if (!INTERRUPTS_PENDING_CONDITION())
        return false;
    PG_TRY();
    { CHECK_FOR_INTERRUPTS(); }
    PG_CATCH();
    { raised = true; }
    PG_END_TRY();
    return raised;
}

rbir_reading rbir_reading_of(const bytea *image) {
    return (rbir_reading){.bytes = (const uint8_t *)VARDATA_ANY(image),
                          .size = VARSIZE_ANY_EXHDR(image),
                          .should_stop = interrupt_raised_error};
}

void rbir_report_reading(rbir_status status, const rbir_reading *reading) {
    int code = ERRCODE_INVALID_BINARY_REPRESENTATION;
    const char *hint = NULL;

    switch (status) {
    case RBIR_CANCELLED:
        PG_RE_THROW();
    case RBIR_NO_MEMORY:
        code = ERRCODE_OUT_OF_MEMORY;
        break;
    case RBIR_REGION_OUTSIDE:
        code = ERRCODE_INVALID_PARAMETER_VALUE;
        hint = "Give the box in pixels of the upright image, from its top left corner.";
        break;
    case RBIR_IMAGE_UNSUPPORTED:
        code = ERRCODE_FEATURE_NOT_SUPPORTED;
        hint = "Convert the image to PNG, WebP, GIF or an ordinary JPEG.";
        break;
    case RBIR_IMAGE_OVER_LIMIT:
        code = ERRCODE_PROGRAM_LIMIT_EXCEEDED;
        hint = "Save a smaller copy of the image.";
        break;
    case RBIR_IMAGE_EMPTY:
    case RBIR_IMAGE_UNKNOWN:
        hint = "Pass the bytes of a JPEG, PNG, WebP, GIF or TIFF file.";
        break;
    default:
        hint = "Get the file again, or pass over such files with try_extract_signature().";
        break;
    }
    ereport(ERROR, errcode(code), errmsg("%s", reading->message), hint ? errhint("%s", hint) : 0);
}

void rbir_picture_of(const bytea *image, const rbir_box *region, rbir_picture *picture) {
    rbir_reading reading = rbir_reading_of(image);
    rbir_status status = rbir_read_picture(&reading, region, picture);

    if (status != RBIR_OK)
        rbir_report_reading(status, &reading);
}

static int32 clamped_coordinate(float8 value) {
    return (int32)Max(-1, Min(value, PG_INT32_MAX));
}

rbir_box rbir_covered_pixels(const BOX *box) {
    /* Written so that NaN fails too. */
    if (!(box->low.x < box->high.x && box->low.y < box->high.y))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("region has no area"),
                errhint("Give two opposite corners, as in box '(10,20),(110,220)'."));
    return (rbir_box){clamped_coordinate(floor(box->low.x)), clamped_coordinate(floor(box->low.y)),
                      clamped_coordinate(ceil(box->high.x)), clamped_coordinate(ceil(box->high.y))};
}

void *rbir_workspace(size_t bytes) {
    static char *memory;
    static size_t capacity;

    if (!memory || bytes > capacity) {
        char *larger = MemoryContextAlloc(TopMemoryContext, bytes + WORKSPACE_ALIGNMENT);

        if (memory)
            pfree(memory);
        memory = larger;
        capacity = bytes;
    }
    return memory + -(uintptr_t)memory % WORKSPACE_ALIGNMENT;
}
