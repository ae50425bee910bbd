/* How much memory the client may use. */
#ifndef RBIR_CLI_BASE_MEMORY_H
#define RBIR_CLI_BASE_MEMORY_H

#include <stdint.h>

/* The machine's, or the limit of its container or service if that is lower. */
int64_t cli_memory_bytes(void);

#endif
