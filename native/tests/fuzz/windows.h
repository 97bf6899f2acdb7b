/* The ops that slide windows need lists and shapes that agree, which chance would hardly give. */
#ifndef RO_FUZZ_WINDOWS_H
#define RO_FUZZ_WINDOWS_H

#include "draw.h"

/* Draws the attrs and the images of such an op again. Mending sees to the gradients that it takes.
 */
void suit_windows(step *drawn);

#endif
