/*
 * Instruction sets. Each file in kernels/hot is compiled once for each set that the target has,
 * with RO_ISA naming it. It defines its tables as RO_HOT(name), and code outside indexes
 * RO_EACH_ISA(name) with ro_active_isa. Passes beyond the baseline have RO_COMMON_DTYPES_ONLY
 * defined, so a caller falls back on the baseline for an entry that is NULL.
 */
#ifndef RO_KERNELS_ISA_H
#define RO_KERNELS_ISA_H

#include "core/status.h"

typedef enum ro_isa { RO_ISA_BASELINE, RO_ISA_AVX2, RO_ISA_AVX512, RO_ISA_COUNT } ro_isa;

/* Chosen when the library loads. */
extern ro_isa ro_active_isa;

/* Whether the set is AVX-512, and the CPU also has its extension for bfloat16. */
bool ro_multiplies_bfloat16(void);

/* Refuses a RAWOPS_ISA that named no set then, since loading has no way to fail. */
ro_status ro_check_isa_setting(void);

#define RO_PASTE_(a, b) a##_##b
#define RO_PASTE(a, b) RO_PASTE_(a, b)
#define RO_HOT(name) RO_PASTE(name, RO_ISA)

#if defined(__AVX512F__)
#define RO_VECTOR_BYTES 64
#elif defined(__AVX2__)
#define RO_VECTOR_BYTES 32
#else
#define RO_VECTOR_BYTES 16
#endif

#ifdef RO_WIDE_VECTORS
#define RO_DECLARE_HOT(type, name) extern const type name##_baseline, name##_avx2, name##_avx512
#define RO_EACH_ISA(name)                                                                          \
    { &name##_baseline, &name##_avx2, &name##_avx512 }
#else
#define RO_DECLARE_HOT(type, name) extern const type name##_baseline
#define RO_EACH_ISA(name)                                                                          \
    { &name##_baseline }
#endif

/* Goes before a loop so short that counting costs as much as its work. The baseline stays small. */
#ifdef RO_COMMON_DTYPES_ONLY
#define RO_UNROLLED _Pragma("GCC unroll 2")
#else
#define RO_UNROLLED
#endif

/* Goes before a loop whose output is either apart from each input or exactly the same array. */
#if defined(RO_SANITIZED)
#define RO_INDEPENDENT
#elif defined(__clang__)
#define RO_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define RO_INDEPENDENT _Pragma("GCC ivdep")
#endif

#endif
