/* SPDX-License-Identifier: MIT */
/* How `onsocctl run` tells run.so what to do, and run.so tells the programs that it starts. */
#ifndef ONSOC_RUN_SETTINGS_H
#define ONSOC_RUN_SETTINGS_H

#include <stdbool.h>
#include <string.h>

/* The dynamic loader's list of audit libraries, with colons between them. */
#define AUDIT_VARIABLE		"LD_AUDIT"

#define SETTINGS_VARIABLE	"ONSOC_RUN"
/* The flags, integrity and frames of struct onsoc_options; then 1 for --permissive. */
#define SETTINGS_FORMAT		"%u,%u,%u,%u"

static inline bool lists_library(const char *list, const char *library)
{
	for (;;) {
		size_t length = strcspn(list, ":");

		if (length == strlen(library) && !strncmp(list, library, length))
			return true;
		if (!list[length])
			return false;
		list += length + 1;
	}
}

#endif /* ONSOC_RUN_SETTINGS_H */
