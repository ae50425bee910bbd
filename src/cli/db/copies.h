/* What counts as a copy; docs/copies.md has the reasons. The numbers are pasted into SQL. */
#ifndef RBIR_CLI_DB_COPIES_H
#define RBIR_CLI_DB_COPIES_H

/* Scheme copy proposes a pair that lies within this distance... */
#define CLI_COPY_RADIUS 0.38

/* ...and a correlation of the thumbnails of at least this confirms it. */
#define CLI_COPY_CORRELATION 0.7

/* People delete by rbir duplicates, so it asks for more: two similar products reach 0.8. */
#define CLI_DUPLICATE_CORRELATION 0.85

/*
 * Scheme copy loses a stretched copy unless every variant is tried, which for a whole table is
 * too slow. Scheme photo is blind to stretching, and proposes pairs within this distance.
 */
#define CLI_STRETCH_RADIUS 0.06

#endif
