#include "kernels/isa.h"

#include <stdlib.h>
#include <string.h>

static const char *const names[] = {"baseline", "avx2", "avx512"};

ro_isa ro_active_isa;
static bool is_misnamed;

static ro_isa best_isa(void) {
#ifdef RO_WIDE_VECTORS
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return RO_ISA_BASELINE;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl"))
        return RO_ISA_AVX2;
    return RO_ISA_AVX512;
#else
    return RO_ISA_BASELINE;
#endif
}

RO_ON_LOAD static void choose_isa(void) {
    const char *setting = getenv("RAWOPS_ISA");

    ro_active_isa = best_isa();
    is_misnamed = setting && *setting;
    for (ro_isa isa = RO_ISA_BASELINE; is_misnamed && isa < RO_ISA_COUNT; isa++) {
        if (strcmp(setting, names[isa]) == 0) {
            ro_active_isa = isa < ro_active_isa ? isa : ro_active_isa;
            is_misnamed = false;
        }
    }
}

bool ro_multiplies_bfloat16(void) {
#ifdef RO_WIDE_VECTORS
    return ro_active_isa == RO_ISA_AVX512 && __builtin_cpu_supports("avx512bf16");
#else
    return false;
#endif
}

ro_status ro_check_isa_setting(void) {
    return is_misnamed ? ro_invalid("RAWOPS_ISA must be baseline, avx2 or avx512") : RO_OK;
}

const char *ro_instruction_set(void) {
    return names[ro_active_isa];
}
