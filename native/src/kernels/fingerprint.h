/* The hashes of strings that trained models depend on. Their results can never change. */
#ifndef RO_KERNELS_FINGERPRINT_H
#define RO_KERNELS_FINGERPRINT_H

#include "core/bytes.h"

/* FarmHash's 64-bit fingerprint. */
uint64_t ro_fingerprint(ro_bytes text);

/* The fingerprint of a sequence, from that of its start and that of its last item. */
uint64_t ro_fingerprint_pair(uint64_t start, uint64_t last);

/* MurmurHash64A with TensorFlow's seed. */
uint64_t ro_murmur_hash(ro_bytes text);

#endif
