/* Scheme paper: sections II and III of the paper. */
#ifndef RBIR_SCHEME_PAPER_PAPER_H
#define RBIR_SCHEME_PAPER_PAPER_H

#include "emd/transport.h"
#include "scheme/paper/palette.h"
#include "scheme/scheme.h"

#define RBIR_PAPER_WIDTH RBIR_TRANSPORT_WIDTH(RBIR_PAPER_COLORS)
extern const rbir_ground rbir_paper_ground;

/* A tenth of each block's weight, 0 to 55, padded with zeros. Returns their total. */
int32_t rbir_paper_tenths(const uint8_t *signature, int32_t tenths[RBIR_PAPER_WIDTH]);

extern const rbir_sketcher rbir_paper_sketcher;

#endif
