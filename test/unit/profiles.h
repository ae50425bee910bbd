/* ICC profiles for tests. The caller frees their bytes. */
#ifndef RBIR_TEST_PROFILES_H
#define RBIR_TEST_PROFILES_H

#include "image_files.h"

/* Display P3 or gray, with a gamma of 1.75. */
test_metadata test_curve_profile(bool is_gray);

/* RGB or CMYK, by a table. */
test_metadata test_table_profile(bool is_cmyk);

#endif
