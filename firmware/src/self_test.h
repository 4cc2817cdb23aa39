/* The power-on self-test. */
#ifndef SELF_TEST_H
#define SELF_TEST_H

#include <stdbool.h>

#include "ecg.h"

/* Whether the test signal gives the events that beatforge's Python reference gave. It overwrites `analyser`, since a
 * small chip has no room for a second one. */
bool self_test_passes(ecg_state *analyser);

#endif
