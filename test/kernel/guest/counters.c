// SPDX-License-Identifier: MIT
/*
 * Reads, writes, forks and frees at random, over more nodes of each level of the counter tree
 * than stay on chip. Prints "ok" if every page always has what was last written to it.
 */

#include <onsoc/memory.h>

#include "check.h"

/* The trunk has a node for each 16 mappings. */
#define MAPPINGS	600
#define PLACES		3
#define STEPS		4000
#define TEXT		16

static struct mapping {
	char *memory;
	size_t size;
	uint32_t seeds[PLACES];
} mappings[MAPPINGS];

static uint32_t state = 1;

static char *place_in(const struct mapping *mapping, int place)
{
	return mapping->memory + mapping->size / PLACES * place;
}

static void change(struct mapping *mapping, int place)
{
	mapping->seeds[place] = next_random(&state) + 1;
	write_text(place_in(mapping, place), TEXT, mapping->seeds[place]);
}

static bool is_intact(const struct mapping *mapping)
{
	for (int place = 0; place < PLACES; place++) {
		uint32_t seed = mapping->seeds[place];

		if (seed && !has_text(place_in(mapping, place), TEXT, seed))
			return false;
	}
	return true;
}

static bool all_are_intact(void)
{
	for (int i = 0; i < MAPPINGS; i++) {
		if (!is_intact(&mappings[i]))
			return false;
	}
	return true;
}

/* With a tree of one to three levels. It may get the branch of the one that it replaces. */
static void renew(struct mapping *mapping)
{
	static const int pages[] = { [0 ... 27] = 3, 18, 18, 18, 258 };
	const struct onsoc_options options = {
		.flags = ONSOC_OPTION_ALWAYS, .integrity = ONSOC_INTEGRITY_TREE, .frames = 16,
	};

	CHECK(!mapping->memory || !onsoc_memory_free(mapping->memory, mapping->size));
	*mapping = (struct mapping){ .size = pages[next_random(&state) % ARRAY_SIZE(pages)] * PAGE };
	mapping->memory = onsoc_memory_alloc(mapping->size, &options);
	CHECK(mapping->memory);
}

int main(void)
{
	for (int i = 0; i < MAPPINGS; i++)
		renew(&mappings[i]);
	for (int step = 1; step <= STEPS; step++) {
		/* Half of the steps are among a few mappings, whose nodes are then on chip. */
		struct mapping *mapping = &mappings[next_random(&state) % (step % 2 ? MAPPINGS : 8)];

		CHECK(is_intact(mapping));
		if (!(next_random(&state) % 16))
			renew(mapping);
		change(mapping, next_random(&state) % PLACES);
		if (!(step % (STEPS / 2)))
			IN_CHILD(all_are_intact());
	}
	CHECK(all_are_intact());
	return puts("ok") < 0;
}
