/* Between driver.c and the machine that it runs on. Each file in ports/ starts the driver and carries its bytes. */
#ifndef HARNESS_PORT_H
#define HARNESS_PORT_H

#include <stddef.h>

void drive_library(void);

/* Fills the buffer, or as much of it as there is input left. */
void read_from_host(void *buffer, size_t bytes);
void write_to_host(const void *buffer, size_t bytes);

#endif
