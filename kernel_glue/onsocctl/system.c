// SPDX-License-Identifier: MIT
/* What /proc and /sys say of this machine. A file that cannot be read counts as empty. */

#include <ctype.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "onsocctl.h"

#define DEVICE_TREE "/sys/firmware/devicetree/base"

char **list_files(const char *pattern)
{
	static char *none;
	glob_t found;

	return glob(pattern, 0, NULL, &found) ? &none : found.gl_pathv;
}

bool exists(const char *pattern)
{
	return *list_files(pattern);
}

char *read_text(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t capacity;
	ssize_t size = file ? getdelim(&text, &capacity, '\0', file) : -1;

	if (file)
		fclose(file);
	if (size <= 0)
		return format("%s", "");
	if (text[size - 1] == '\n')
		text[size - 1] = '\0';
	return text;
}

bool has_word(const char *text, const char *word)
{
	for (const char *at = text; (at = strstr(at, word)); at++) {
		char next = at[strlen(word)];

		if ((at == text || isspace((unsigned char)at[-1])) &&
		    (!next || isspace((unsigned char)next)))
			return true;
	}
	return false;
}

bool any_file_says(const char *pattern, const char *text)
{
	for (char **path = list_files(pattern); *path; path++) {
		if (!strcmp(read_text(*path), text))
			return true;
	}
	return false;
}

bool cpu_has(const char *word)
{
	static const char *cpuinfo;

	cpuinfo = cpuinfo ?: read_text("/proc/cpuinfo");
	return has_word(cpuinfo, word);
}

bool is_virtual_machine(void)
{
	return exists("/sys/hypervisor/type") || exists("/sys/firmware/qemu_fw_cfg") ||
	       cpu_has("hypervisor");
}

bool has_iommu(void)
{
	return exists("/sys/class/iommu/*");
}

const char *sram_nodes(void)
{
	const char *nodes = NULL;

	for (char **link = list_files("/sys/bus/platform/drivers/sram/*/of_node"); *link; link++) {
		const char *node = realpath(*link, NULL);

		if (!node || strncmp(node, DEVICE_TREE, strlen(DEVICE_TREE)))
			continue;
		node += strlen(DEVICE_TREE);
		nodes = nodes ? format("%s, %s", nodes, node) : node;
	}
	return nodes;
}

bool nmi_watchdog_is_on(void)
{
	return atoi(read_text("/proc/sys/kernel/nmi_watchdog"));
}

bool has_logind(void)
{
	return exists("/run/systemd/seats");
}

bool lockd_is_running(void)
{
	/* With hidepid, only systemd's cgroup shows it. */
	return exists("/sys/fs/cgroup/system.slice/onsoc-lockd.service") ||
	       any_file_says("/proc/[0-9]*/comm", "onsoc-lockd");
}
