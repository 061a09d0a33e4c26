/* SPDX-License-Identifier: MIT */
/* A function that is too large for the registers. */
#ifndef ONSOC_TEST_MIX_H
#define ONSOC_TEST_MIX_H

#define MIX_WORDS 128

unsigned int confined_mix(const unsigned int *key, unsigned int step);

static inline unsigned int mix(unsigned int key, unsigned int step)
{
	unsigned int words[MIX_WORDS], sum = 0;

	for (unsigned int i = 0; i < MIX_WORDS; i++) {
		key = key * 1103515245 + 12345;
		words[i] = key;
	}
	for (unsigned int i = 0; i < MIX_WORDS; i++)
		sum = sum * 3 + words[i * step % MIX_WORDS];
	return sum;
}

#endif /* ONSOC_TEST_MIX_H */
