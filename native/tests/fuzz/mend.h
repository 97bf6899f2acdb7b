/* Getting past an op's checks. An error names an argument and what was expected, which guides. */
#ifndef RO_FUZZ_MEND_H
#define RO_FUZZ_MEND_H

#include "draw.h"

/* Draws an input anew, as the last error suggests. False if there is no input. */
bool mend(step *failed);

#endif
