/* Which of the pictures that are the same is the one to keep. */
#ifndef RBIR_CLI_DUPLICATES_KEEPER_H
#define RBIR_CLI_DUPLICATES_KEEPER_H

#include "cli/duplicates/pictures.h"

/* The best of the pictures in no group that are known to be the same as this one, or NULL if it is.
 */
cli_picture *cli_better_than(cli_picture *picture);

#endif
