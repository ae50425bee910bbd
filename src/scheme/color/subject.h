/* The colors of what a picture shows on a plain or transparent background. */
#ifndef RBIR_SCHEME_COLOR_SUBJECT_H
#define RBIR_SCHEME_COLOR_SUBJECT_H

#include "image/reading.h"

/* For a raster of RBIR_RASTER_RGBA and RBIR_DETAIL_FAST. */
void rbir_subject_choose_size(rbir_raster *raster);

extern const size_t rbir_subject_workspace_bytes;

/* Writes a signature of scheme color. Without such a background, the whole raster counts. */
void rbir_subject_colors(const rbir_raster *raster, void *workspace, uint8_t *signature);

#endif
