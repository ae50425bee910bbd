/* The PDQ hashes of an image, computed once for all SQL functions that want them. */
#ifndef RBIR_PG_PDQ_H
#define RBIR_PG_PDQ_H

#include "pg/image.h"

#include "scheme/pdq/pdq.h"

/* Of the image, or with a region of that part. A fault of the image is raised, or else gives NULL.
 */
const rbir_pdq *rbir_pdq_of(const bytea *image, const rbir_box *region, bool allow_fault);

#endif
