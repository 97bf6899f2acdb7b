/* CRC-32C (Castagnoli), the checksum of both checkpoint formats. */
#ifndef RO_IO_CRC32C_H
#define RO_IO_CRC32C_H

#include "core/status.h"

/* Extends `crc`, which is 0 at first, over more bytes. */
uint32_t ro_crc32c(uint32_t crc, const void *data, int64_t size);

/*
 * What a piece adds to the checksum of a whole in which `bytes_after` follow it. The checksum of
 * the whole is the exclusive or of these, so pieces can be summed in any order.
 */
uint32_t ro_crc32c_shift(uint32_t crc, int64_t bytes_after);

/* TensorFlow stores checksums in this form. */
static inline uint32_t ro_crc32c_mask(uint32_t crc) {
    return (crc >> 15 | crc << 17) + 0xa282ead8;
}

static inline uint32_t ro_crc32c_unmask(uint32_t masked) {
    uint32_t rotated = masked - 0xa282ead8;
    return rotated << 15 | rotated >> 17;
}

#endif
