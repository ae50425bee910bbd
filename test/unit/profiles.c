/* ICC profiles for tests. */
#include "profiles.h"

#include <stdlib.h>

#include <lcms2.h>

static test_metadata with_profile(cmsHPROFILE profile) {
    cmsUInt32Number size = 0;

    test_require(cmsSaveProfileToMem(profile, NULL, &size));

    test_file file = {malloc(size), size};

    test_require(cmsSaveProfileToMem(profile, file.bytes, &size));
    cmsCloseProfile(profile);
    return (test_metadata){.profile = file};
}

test_metadata test_curve_profile(bool is_gray) {
    const cmsCIExyY white = {0.3127, 0.329, 1};
    const cmsCIExyYTRIPLE primaries = {{0.68, 0.32, 1}, {0.265, 0.69, 1}, {0.15, 0.06, 1}};
    cmsToneCurve *curve = cmsBuildGamma(NULL, 1.75);
    cmsToneCurve *const curves[] = {curve, curve, curve};
    cmsHPROFILE profile = is_gray ? cmsCreateGrayProfile(cmsD50_xyY(), curve)
                                  : cmsCreateRGBProfile(&white, &primaries, curves);

    cmsFreeToneCurve(curve);
    return with_profile(profile);
}

/* Made-up inks that darken toward a black that is not quite black, as on paper. */
static cmsInt32Number color_of_inks(const cmsUInt16Number *inks, cmsUInt16Number *lab,
                                    void *space) {
    bool has_black = *(cmsColorSpaceSignature *)space == cmsSigCmykData;
    int cyan = has_black ? inks[0] : 0xffff - inks[0];
    int magenta = has_black ? inks[1] : 0xffff - inks[1];
    int yellow = has_black ? inks[2] : 0xffff - inks[2];
    int light = 0xffff - (3 * cyan + 4 * magenta + yellow) / 10;

    lab[0] = (cmsUInt16Number)(light - (has_black ? light / 256 * inks[3] / 400 : 0));
    lab[1] = (cmsUInt16Number)(0x8080 + (magenta - cyan) / 5);
    lab[2] = (cmsUInt16Number)(0x8080 + (2 * yellow - cyan - magenta) / 8);
    return TRUE;
}

test_metadata test_table_profile(bool is_cmyk) {
    cmsColorSpaceSignature space = is_cmyk ? cmsSigCmykData : cmsSigRgbData;
    cmsUInt32Number channels = is_cmyk ? 4 : 3;
    cmsHPROFILE profile = cmsCreateProfilePlaceholder(NULL);
    cmsPipeline *pipeline = cmsPipelineAlloc(NULL, channels, 3);
    cmsStage *table = cmsStageAllocCLut16bit(NULL, 5, channels, 3, NULL);

    cmsSetProfileVersion(profile, 4.3);
    cmsSetDeviceClass(profile, cmsSigOutputClass);
    cmsSetColorSpace(profile, space);
    cmsSetPCS(profile, cmsSigLabData);
    test_require(cmsStageSampleCLut16bit(table, color_of_inks, &space, 0));
    cmsPipelineInsertStage(pipeline, cmsAT_END, cmsStageAllocToneCurves(NULL, channels, NULL));
    cmsPipelineInsertStage(pipeline, cmsAT_END, table);
    cmsPipelineInsertStage(pipeline, cmsAT_END, cmsStageAllocToneCurves(NULL, 3, NULL));
    test_require(cmsWriteTag(profile, cmsSigAToB0Tag, pipeline));
    test_require(cmsWriteTag(profile, cmsSigAToB1Tag, pipeline));
    cmsPipelineFree(pipeline);
    return with_profile(profile);
}
