/* SPDX-License-Identifier: MIT */
/* What logind knows of the people at this machine's seats. */
#ifndef ONSOC_LOCKD_SESSIONS_H
#define ONSOC_LOCKD_SESSIONS_H

#include <stdbool.h>
#include <stdint.h>

#include <systemd/sd-bus.h>

struct session {
	struct session *next;
	char *path;
	uint32_t user;
	/* By the last word on it: LockedHint, or the signal Lock or Unlock. */
	bool locked;
	/* It is in the foreground of its seat. */
	bool active;
	bool listed;
};

struct sessions {
	/* After sessions_refresh(): users' sessions at a seat, less those that have logged out. */
	struct session *first;
	/* Set by signals, and cleared by whoever acts on them. */
	bool changed, woke_up;
};

/* These return a negative errno on failure. */
int sessions_watch(struct sessions *sessions, struct sd_bus *bus);
int sessions_refresh(struct sessions *sessions, struct sd_bus *bus);

#endif /* ONSOC_LOCKD_SESSIONS_H */
