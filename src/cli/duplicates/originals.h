/* Which of two versions the other was made from, by what they show. */
#ifndef RBIR_CLI_DUPLICATES_ORIGINALS_H
#define RBIR_CLI_DUPLICATES_ORIGINALS_H

#include "cli/duplicates/versions.h"

/* Whether the edit's first is that edit cropped, in gray, or set into a frame or the like. */
bool cli_is_source_of_first(cli_connection *connection, const cli_version *edit);

#endif
