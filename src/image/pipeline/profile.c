/* Applies an embedded ICC profile, through lcms2. */
#include "image/pipeline/profile.h"

#include <stdlib.h>
#include <string.h>

#include "image/pipeline/color_memory.h"

/*
 * The perceptual intent and black point compensation give other colors in other versions of the
 * library. This intent, without flags, does not.
 */
#define INTENT INTENT_RELATIVE_COLORIMETRIC

#define UNSEEN_CHANGE 2
#define LIGHTEST_BLACK 120
#define KEPT_TRANSFORMS 8
#define PIXELS_BETWEEN_POLLS 65536

typedef struct rbir_transform {
    uint8_t *profile;
    size_t profile_size;
    bool for_inks;
    cmsHTRANSFORM transform;   /* NULL for a profile that is useless or needless */
    rbir_color_memory *memory; /* the transform lies in it */
    int black;                 /* for inks */
} rbir_transform;

/*
 * Making a transform costs several times a small JPEG's decoding, and a library of photos has few
 * profiles. The one used last comes first.
 */
static _Thread_local rbir_transform kept[KEPT_TRANSFORMS];

static cmsUInt32Number pixel_layout(cmsColorSpaceSignature space, bool for_inks) {
    if (for_inks)
        return space == cmsSigCmykData ? TYPE_CMYK_8_PLANAR | FLAVOR_SH(1) : 0;
    if (space == cmsSigGrayData)
        return TYPE_GRAY_8;
    return space == cmsSigRgbData ? TYPE_RGB_8_PLANAR : 0;
}

/* Most profiles in photos say sRGB, in one of many wordings, and would only add rounding. */
static bool changes_nothing(cmsHTRANSFORM transform) {
    enum { LEVELS = 16, COLORS = LEVELS * LEVELS * LEVELS };
    uint8_t before[3][COLORS];
    uint8_t after[3][COLORS];

    for (int plane = 0, digit = 1; plane < 3; plane++, digit *= LEVELS)
        for (int color = 0; color < COLORS; color++)
            before[plane][color] = (uint8_t)(color / digit % LEVELS * 255 / (LEVELS - 1));
    cmsDoTransform(transform, before, after, COLORS);
    for (int plane = 0; plane < 3; plane++)
        for (int color = 0; color < COLORS; color++)
            if (abs(after[plane][color] - before[plane][color]) > UNSEEN_CHANGE)
                return false;
    return true;
}

/* The level that black comes out as in print. A profile that cannot print has it in all its inks.
 */
static int printed_black(cmsContext context, cmsHPROFILE printer, cmsHPROFILE srgb,
                         cmsHTRANSFORM from_inks) {
    cmsHTRANSFORM to_inks = cmsCreateTransformTHR(context, srgb, TYPE_RGB_8, printer,
                                                  TYPE_CMYK_8_REV, INTENT, cmsFLAGS_NOOPTIMIZE);
    uint8_t color[4] = {0};

    if (to_inks) {
        cmsDoTransform(to_inks, color, color, 1);
        cmsDeleteTransform(to_inks);
    }
    cmsDoTransform(from_inks, color, color, 1);

    int level = (color[0] + 2 * color[1] + color[2]) / 4;

    return level <= LIGHTEST_BLACK ? level : 0;
}

static void make_transform(cmsContext context, void *argument) {
    rbir_transform *entry = argument;
    cmsHPROFILE source =
        cmsOpenProfileFromMemTHR(context, entry->profile, (cmsUInt32Number)entry->profile_size);

    if (!source)
        return;

    cmsUInt32Number layout = pixel_layout(cmsGetColorSpace(source), entry->for_inks);
    cmsHPROFILE srgb = layout ? cmsCreate_sRGBProfileTHR(context) : NULL;

    if (srgb) {
        entry->transform =
            cmsCreateTransformTHR(context, source, layout, srgb, TYPE_RGB_8_PLANAR, INTENT, 0);
        if (entry->transform && entry->for_inks)
            entry->black = printed_black(context, source, srgb, entry->transform);
        cmsCloseProfile(srgb);
    }
    cmsCloseProfile(source);
    if (entry->transform && layout == TYPE_RGB_8_PLANAR && changes_nothing(entry->transform)) {
        cmsDeleteTransform(entry->transform);
        entry->transform = NULL;
    }
}

static void forget(rbir_transform *entry) {
    rbir_free_color_memory(entry->memory);
    free(entry->profile);
    *entry = (rbir_transform){0};
}

static bool is_same_profile(const rbir_transform *a, const rbir_transform *b) {
    return a->profile_size == b->profile_size && a->for_inks == b->for_inks &&
           memcmp(a->profile, b->profile, a->profile_size) == 0;
}

/* Brings the profile's transform to the front. Returns false if memory ran out. */
static bool keep_transform(const rbir_decoding *decoding, bool for_inks) {
    rbir_transform wanted = {decoding->profile, decoding->profile_size, for_inks, NULL, NULL, 0};
    int place = 0;

    while (place < KEPT_TRANSFORMS && !is_same_profile(&kept[place], &wanted))
        place++;
    if (place < KEPT_TRANSFORMS) {
        wanted = kept[place];
    } else {
        wanted.profile = malloc(wanted.profile_size);
        if (!wanted.profile)
            return false;
        memcpy(wanted.profile, decoding->profile, wanted.profile_size);
        wanted.memory = rbir_run_in_color_memory(make_transform, &wanted);
        if (!wanted.memory) {
            forget(&wanted);
            return false;
        }
        forget(&kept[--place]);
    }
    memmove(kept + 1, kept, place * sizeof kept[0]);
    kept[0] = wanted;
    return true;
}

/* Without a profile, each ink takes away its share of one primary, and black of all three. */
static void mix_inks(uint8_t *planes, size_t pixels) {
    const uint8_t *black = planes + 3 * pixels;

    for (uint8_t *plane = planes; plane < black; plane += pixels)
        for (size_t i = 0; i < pixels; i++)
            plane[i] = (uint8_t)((plane[i] * black[i] + 127) / 255);
}

/* Close enough to sRGB's curve from a level to light, and exact in integers. */
static int64_t light_of(int level) {
    return (int64_t)level * (level + 16);
}

/*
 * No ink is quite black, so editors squeeze a picture's light into the range that print has when
 * they convert it. This stretches it back.
 */
static void restore_black(int printed, uint8_t *planes, size_t pixels) {
    int64_t black = light_of(printed);
    int64_t white = light_of(255);
    uint8_t restored[256];

    for (int level = 0, to = 0; level < 256; level++) {
        while (light_of(to) * (white - black) < (light_of(level) - black) * white)
            to++;
        restored[level] = (uint8_t)to;
    }
    for (size_t i = 0; i < 3 * pixels; i++)
        planes[i] = restored[planes[i]];
}

rbir_status rbir_find_transform(rbir_decoding *decoding) {
    if (!decoding->profile)
        return RBIR_OK;
    if (!keep_transform(decoding, decoding->model >= RBIR_MODEL_CMYK))
        return rbir_fail_no_memory(decoding);
    if (kept[0].transform) {
        decoding->transform = &kept[0];
        decoding->transform_is_for_gray =
            cmsGetTransformInputFormat(kept[0].transform) == TYPE_GRAY_8;
    }
    return RBIR_OK;
}

rbir_status rbir_convert_to_srgb(rbir_decoding *decoding, uint8_t *planes, size_t pixels) {
    bool for_inks = decoding->model >= RBIR_MODEL_CMYK;

    if (!decoding->transform) {
        if (for_inks)
            mix_inks(planes, pixels);
        return RBIR_OK;
    }

    cmsHTRANSFORM transform = decoding->transform->transform;
    rbir_status status = RBIR_OK;

    for (size_t done = 0; done < pixels && status == RBIR_OK; done += PIXELS_BETWEEN_POLLS) {
        size_t count = pixels - done < PIXELS_BETWEEN_POLLS ? pixels - done : PIXELS_BETWEEN_POLLS;

        cmsDoTransformLineStride(transform, planes + done, planes + done, (cmsUInt32Number)count, 1,
                                 0, 0, (cmsUInt32Number)pixels, (cmsUInt32Number)pixels);
        status = rbir_poll(decoding);
    }
    if (for_inks)
        restore_black(decoding->transform->black, planes, pixels);
    return status;
}
