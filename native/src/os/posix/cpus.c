/* The CPUs that the process may use. */
#include <unistd.h>

#include "os/process.h"

int64_t ro_usable_cpus(void) {
    return RO_HAS_THREADS ? sysconf(_SC_NPROCESSORS_ONLN) : 1;
}

bool ro_has_arm_crc32(void) {
#ifdef __ARM_FEATURE_CRC32
    return true;
#else
    return false;
#endif
}
