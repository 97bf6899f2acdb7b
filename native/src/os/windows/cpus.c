/* The CPUs that the process may use. */
#include "os/process.h"
#include "os/windows/win32.h"

/* The mask is empty for a process that spans several groups of 64. */
int64_t ro_usable_cpus(void) {
    DWORD_PTR allowed, all;

    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) && allowed)
        return __builtin_popcountll(allowed);
    return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

bool ro_has_arm_crc32(void) {
    return IsProcessorFeaturePresent(PF_ARM_V8_CRC32_INSTRUCTIONS_AVAILABLE);
}
