// SPDX-License-Identifier: MIT
/* Sealed code that runs in a program, with interrupts on, whatever it declares. */

#include <onsoc.h>

enum { WORDS = 512 };

ONSOC_SECRET unsigned __int128 master;

ONSOC_IRQS_OFF ONSOC_SECRET unsigned __int128 onsoc_seal_key(void)
{
	return master;
}

ONSOC_IRQS_OFF ONSOC_OUTPUT unsigned long spin(unsigned long rounds)
{
	unsigned long table[WORDS];

	for (int i = 0; i < WORDS; i++)
		table[i] = master + i;
	while (rounds--)
		table[rounds % WORDS] += table[rounds * 7 % WORDS];
	return table[0];
}
