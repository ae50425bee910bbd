/* Chooses the pairs to compare among many like pictures, such as a burst or 5,000 screenshots. */
#ifndef RBIR_CLI_DUPLICATES_CROWD_H
#define RBIR_CLI_DUPLICATES_CROWD_H

#include "cli/duplicates/pictures.h"

/* Compares each of these comparable pictures with the few that are most like it. */
void cli_compare_crowd(cli_library *library, const GPtrArray *pictures);

#endif
