/* Preloaded with native/tests/allocator.c, this makes that the library's allocator. */
#include <stdlib.h>

#include "allocator.h"
#include "rawops.h"

__attribute__((constructor)) static void install(void) {
    if (ro_set_allocator(counted_allocate, counted_release, NULL) != RO_OK)
        abort();
}
