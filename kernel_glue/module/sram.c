// SPDX-License-Identifier: GPL-2.0-only
/*
 * On-chip SRAM, from the device-tree nodes that the machine's owner names.
 *
 * A free pool does not mean unused memory: device trees also declare mailboxes
 * and resume code as mmio-sram. So no other node is ever touched.
 */

#include <linux/genalloc.h>
#include <linux/hash.h>
#include <linux/io.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/of_platform.h>
#include <linux/platform_device.h>
#include <linux/rculist.h>
#include <linux/slab.h>

#include "arch.h"
#include "sram.h"

#define MAX_POOLS 8

static char *paths[MAX_POOLS];
static unsigned int path_count;
module_param_array_named(sram, paths, charp, &path_count, 0444);
MODULE_PARM_DESC(sram, "Device-tree paths of the SRAM that onsoc may overwrite (default: none)");

static struct gen_pool *pools[MAX_POOLS] __ro_after_init;

struct allocation {
	struct list_head node;
	struct rcu_head rcu;
	struct onsoc_sram sram;
};

/* Guards changes to the list, which onsoc_sram_wipe_all() reads under RCU. */
static DEFINE_MUTEX(allocations_lock);
static LIST_HEAD(allocations);

bool onsoc_sram_is_named(void)
{
	return path_count;
}

void onsoc_sram_wipe(const struct onsoc_sram *sram)
{
	memset_io((void __iomem __force *)sram->memory, 0, sram->size);
}

void onsoc_sram_wipe_all(void)
{
	const struct allocation *allocation;

	guard(rcu)();
	list_for_each_entry_rcu(allocation, &allocations, node) {
		const struct onsoc_sram *sram = &allocation->sram;

		/* Frames and stacks have cached mappings too, whose lines must not land later. */
		onsoc_write_back(sram->memory, sram->physical, sram->size);
		onsoc_sram_wipe(sram);
	}
	mb(); /* A reset must not overtake the zeros. */
}

static bool alloc_from(struct onsoc_sram *sram, struct gen_pool *pool, size_t size)
{
	struct genpool_data_align alignment = { size };
	unsigned long address = gen_pool_alloc_algo(pool, size, gen_pool_first_fit_align, &alignment);

	if (address)
		*sram = (struct onsoc_sram){
			.memory = (u8 *)address, .size = size, .pool = pool,
			.physical = gen_pool_virt_to_phys(pool, address),
		};
	return address;
}

static void give_back(const struct onsoc_sram *sram)
{
	onsoc_sram_wipe(sram);
	gen_pool_free(sram->pool, (unsigned long)sram->memory, sram->size);
}

static bool alloc_from_any(struct onsoc_sram *sram, size_t size)
{
	for (int i = 0; IS_ENABLED(CONFIG_SRAM) && i < path_count; i++) {
		if (pools[i] && alloc_from(sram, pools[i], size))
			return true;
	}
	return false;
}

int onsoc_sram_alloc(struct onsoc_sram *sram, size_t size)
{
	struct allocation *allocation = kmalloc(sizeof(*allocation), GFP_KERNEL);

	if (!allocation)
		return -ENOMEM;
	if (!alloc_from_any(sram, size)) {
		kfree(allocation);
		return -ENODEV;
	}
	onsoc_sram_wipe(sram);
	allocation->sram = *sram;
	guard(mutex)(&allocations_lock);
	list_add_rcu(&allocation->node, &allocations);
	return 0;
}

void onsoc_sram_free(struct onsoc_sram *sram)
{
	struct allocation *allocation;

	if (!IS_ENABLED(CONFIG_SRAM))
		return;
	guard(mutex)(&allocations_lock);
	list_for_each_entry(allocation, &allocations, node) {
		if (allocation->sram.memory == sram->memory) {
			list_del_rcu(&allocation->node);
			kfree_rcu(allocation, rcu);
			break;
		}
	}
	give_back(sram);
}

enum pattern { PATTERN_ADDRESS, PATTERN_INVERSE, PATTERN_ZEROS, PATTERN_COUNT };

static u32 pattern_word(enum pattern pattern, const void __iomem *place)
{
	u32 word = (unsigned long)place * GOLDEN_RATIO_32;

	return pattern == PATTERN_ZEROS ? 0 : pattern == PATTERN_INVERSE ? ~word : word;
}

static void write_pattern(const struct onsoc_sram *sram, enum pattern pattern)
{
	void __iomem *start = (void __iomem __force *)sram->memory;

	for (size_t at = 0; at < sram->size; at += sizeof(u32))
		writel_relaxed(pattern_word(pattern, start + at), start + at);
}

static int check_pattern(const struct onsoc_sram *sram, enum pattern pattern)
{
	void __iomem *start = (void __iomem __force *)sram->memory;

	for (size_t at = 0; at < sram->size; at += sizeof(u32)) {
		if (readl_relaxed(start + at) != pattern_word(pattern, start + at)) {
			pr_err("the SRAM at %#llx does not read back as it was written\n",
			       (u64)sram->physical + at);
			return -EIO;
		}
	}
	return 0;
}

/* All blocks are written before any is read, which also finds addresses that alias each other. */
static int test_blocks(const struct onsoc_sram *blocks, size_t count)
{
	int err = 0;

	for (enum pattern pattern = 0; !err && pattern < PATTERN_COUNT; pattern++) {
		for (size_t i = 0; i < count; i++)
			write_pattern(&blocks[i], pattern);
		mb(); /* The reads must come from the SRAM, not from a write buffer. */
		for (size_t i = 0; i < count; i++)
			err = err ?: check_pattern(&blocks[i], pattern);
	}
	return err;
}

int onsoc_sram_test(struct onsoc_sram *sram)
{
	return test_blocks(sram, 1);
}

/* Adds all of a pool's free memory to the array *@blocks, largest blocks first. */
static int __init take_free_memory(struct gen_pool *pool, struct onsoc_sram **blocks, size_t *count)
{
	size_t size = rounddown_pow_of_two(gen_pool_avail(pool) | 1);

	while (size >> pool->min_alloc_order) {
		struct onsoc_sram *more = krealloc_array(*blocks, *count + 1, sizeof(*more),
							 GFP_KERNEL);

		if (!more)
			return -ENOMEM;
		*blocks = more;
		if (alloc_from(&more[*count], pool, size))
			++*count;
		else
			size /= 2;
	}
	return 0;
}

static int __init test_pools(void)
{
	struct onsoc_sram *blocks = NULL;
	size_t count = 0;
	int err = 0;

	for (int i = 0; i < path_count; i++)
		err = err ?: take_free_memory(pools[i], &blocks, &count);
	err = err ?: test_blocks(blocks, count);
	while (count)
		give_back(&blocks[--count]);
	kfree(blocks);
	return err;
}

/* @label is NULL for the device's own pool, and otherwise names one of its partitions. */
static struct gen_pool *__init device_pool(struct device_node *node, const char *label)
{
	struct platform_device *device;
	struct gen_pool *pool;

	if (!of_device_is_compatible(node, "mmio-sram"))
		return NULL;
	device = of_find_device_by_node(node);
	if (!device)
		return NULL;
	pool = gen_pool_get(&device->dev, label);
	put_device(&device->dev);
	return pool;
}

static struct gen_pool *__init find_pool(const char *path)
{
	struct device_node *node __free(device_node) = of_find_node_by_path(path);
	const char *label;

	if (!node)
		return NULL;
	if (!of_property_read_bool(node, "pool"))
		return device_pool(node, NULL);
	if (of_property_read_string(node, "label", &label))
		label = of_node_full_name(node);
	return device_pool(node->parent, label);
}

int __init onsoc_sram_init(void)
{
	if (!IS_ENABLED(CONFIG_SRAM)) {
		pr_err("the parameter sram needs a kernel with CONFIG_SRAM\n");
		return -ENODEV;
	}
	for (int i = 0; i < path_count; i++) {
		pools[i] = find_pool(paths[i]);
		if (!pools[i]) {
			pr_err("sram=%s: that is not an mmio-sram node, or a pool in one\n", paths[i]);
			return -ENODEV;
		}
	}
	return test_pools();
}
