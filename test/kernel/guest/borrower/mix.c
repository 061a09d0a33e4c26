// SPDX-License-Identifier: MIT
/* Built for the module, and for a program. */

#ifdef __KERNEL__
#include <linux/kernel.h>

#include <onsoc/irqs.h>
#endif

#include <onsoc.h>

#include "mix.h"

ONSOC_OUTPUT unsigned int confined_mix(ONSOC_SECRET const unsigned int *key, unsigned int step)
{
#ifdef __KERNEL__
	onsoc_irqs_mask();
#endif
	return mix(*key, step);
}
