/*
 * One pass of each_number.inc. The template sees:
 *
 *   DTYPE                the ro_dtype
 *   T                    the C type of a stored element
 *   W                    the C type to work in, which differs from T for the 16-bit floats
 *   LOAD(x), STORE(x)    from T to W, and back
 *   IS_FLOAT, IS_SIGNED  0 or 1; IS_SIGNED is for integers
 *   TYPED(name)          the name with the dtype added, as RO_EACH_NUMBER expects it
 */
#ifndef W
#define W T
#define LOAD(x) (x)
#define STORE(x) ((T)(x))
#endif

#ifndef IS_FLOAT
#define IS_FLOAT 0
#endif

#ifndef IS_SIGNED
#define IS_SIGNED 0
#endif

#define TYPED(name) RO_PASTE(name, DTYPE)

#include RO_TEMPLATE

#undef DTYPE
#undef T
#undef W
#undef LOAD
#undef STORE
#undef IS_FLOAT
#undef IS_SIGNED
#undef TYPED
#undef HAS_PACKED_BODIES
