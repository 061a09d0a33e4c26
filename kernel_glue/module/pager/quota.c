// SPDX-License-Identifier: GPL-2.0-only

#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/sched.h>
#include <linux/user_namespace.h>
#include <linux/xarray.h>

#include "quota.h"

/* How many branches each user ID holds, and all together. */
static DEFINE_XARRAY(held);
static atomic_t taken;

kuid_t onsoc_payer(void)
{
	kuid_t payer = current_uid();

	for (const struct user_namespace *ns = current_user_ns(); ns->parent; ns = ns->parent)
		payer = ns->owner;
	return payer;
}

/* Returns the new count. Only a user's first branch allocates, and so may fail. */
static int add_to_count(kuid_t payer, int change)
{
	void *old, *found = xa_load(&held, __kuid_val(payer));
	int count;

	do {
		old = found;
		count = xa_to_value(old) + change;
		found = xa_cmpxchg(&held, __kuid_val(payer), old, count ? xa_mk_value(count) : NULL,
				   GFP_KERNEL);
	} while (found != old && !xa_is_err(found));
	return xa_err(found) ?: count;
}

int onsoc_quota_take(kuid_t payer, unsigned int total)
{
	int count = add_to_count(payer, 1);

	if (count < 0)
		return count;
	if (count + atomic_inc_return(&taken) <= total || capable(CAP_SYS_RESOURCE))
		return 0;
	onsoc_quota_return(payer);
	pr_warn_ratelimited("user %u has reached their share of the mappings with a counter tree\n",
			    __kuid_val(payer));
	return -ENOMEM;
}

void onsoc_quota_return(kuid_t payer)
{
	atomic_dec(&taken);
	add_to_count(payer, -1);
}
