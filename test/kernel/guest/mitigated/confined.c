// SPDX-License-Identifier: GPL-2.0-only
/* An indirect call and a return, as in ordinary.c. */

#include <linux/kernel.h>

#include <onsoc.h>
#include <onsoc/irqs.h>

ONSOC_OUTPUT bool mitigated_confined(int (*guess)(void))
{
	ONSOC_SECRET int token;
	int guessed = guess();

	onsoc_irqs_mask();
	token = guessed * 3;
	return token > 7;
}
