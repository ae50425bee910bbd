/* The colors of scheme paper, and their blocks of bits. */
#ifndef RBIR_SCHEME_PAPER_PALETTE_H
#define RBIR_SCHEME_PAPER_PALETTE_H

#include <stdint.h>

/* One block per color. Bit i = 1..10 of block b = 0..24 is bit 10 b + i - 1 of the signature. */
#define RBIR_PAPER_COLORS 25
#define RBIR_PAPER_BLOCK_BITS 10
#define RBIR_PAPER_BITS (RBIR_PAPER_COLORS * RBIR_PAPER_BLOCK_BITS)
#define RBIR_PAPER_BYTES ((RBIR_PAPER_BITS + 7) / 8)

extern const uint8_t rbir_paper_palette[RBIR_PAPER_COLORS][3];

#endif
