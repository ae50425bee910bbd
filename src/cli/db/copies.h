/* What counts as a copy; docs/copies.md has the reasons. The numbers are pasted into SQL. */
#ifndef RBIR_CLI_DB_COPIES_H
#define RBIR_CLI_DB_COPIES_H

/* Scheme copy proposes a pair that lies within this distance... */
#define CLI_COPY_RADIUS 0.38

/* ...and a correlation of the thumbnails of at least this confirms it. */
#define CLI_COPY_CORRELATION 0.7

#endif
