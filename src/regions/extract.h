/* From a gray raster to a set of regions. */
#ifndef RBIR_REGIONS_EXTRACT_H
#define RBIR_REGIONS_EXTRACT_H

#include "regions/purpose.h"
#include "regions/regionset.h"

/* A workspace needs neither alignment nor clearing. */
size_t rbir_extract_workspace_bytes(rbir_raster_size size);

/*
 * The pixels show the frame at its rbir_region_raster_size, row by row with no gaps. The output has
 * room for RBIR_REGIONSET_BYTES(RBIR_ASKED_ENTRIES). Returns the number of bytes written.
 */
size_t rbir_extract_regionset(const uint8_t *pixels, rbir_box frame, rbir_region_purpose purpose,
                              void *workspace, uint8_t *output);

#endif
