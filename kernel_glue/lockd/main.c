// SPDX-License-Identifier: MIT
/* onsoc-lockd: keeps protected memory locked while nobody is at an unlocked screen. */

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "memory.h"
#include "sessions.h"

#define RETRY_MICROSECONDS 1000000

enum action { KEEP, LOCK, UNLOCK };

static bool is_attended(const struct session *session)
{
	return session->active && !session->locked;
}

static bool user_is_present(const struct sessions *sessions, uint32_t user)
{
	for (const struct session *session = sessions->first; session; session = session->next) {
		if (session->user == user && is_attended(session))
			return true;
	}
	return false;
}

/* There is one lock for all users. It stays shut for an absent one, unless that stops the others. */
static enum action decide(const struct sessions *sessions)
{
	bool anyone_present = false, anyone_locked_out = false;

	/* A server is not frozen, and a locked session that crashes unlocks nothing. */
	if (!sessions->first)
		return KEEP;
	for (const struct session *session = sessions->first; session; session = session->next) {
		anyone_present |= is_attended(session);
		anyone_locked_out |= session->locked && !user_is_present(sessions, session->user);
	}
	return !anyone_present || (anyone_locked_out && memory_runs_locked()) ? LOCK : UNLOCK;
}

/* With the display server waiting, not even a change of console would work. */
static enum action spare_display_server(enum action action)
{
	if (action != LOCK || memory_runs_locked() || !memory_holds_display_server())
		return action;
	warnx("memory is NOT locked: the display server is protected, and would wait");
	return UNLOCK;
}

/* Returns what is left to do. */
static enum action carry_out(enum action action)
{
	static int last_error;
	const char *verb = action == LOCK ? "lock" : "unlock";
	int error;

	if (action == KEEP)
		return KEEP;
	error = action == LOCK ? memory_lock() : memory_unlock();
	if (error && error != last_error)
		warnx("cannot %s yet: %s", verb,
		      error == ENOENT ? "onsoc.ko is not loaded" : strerror(error));
	last_error = error;
	if (error)
		return action;
	warnx("%sed", verb);
	return KEEP;
}

struct daemon {
	struct sd_bus *bus;
	struct sessions sessions;
	/* Only a new decision is carried out, so that `onsocctl lock` and `unlock` hold. */
	enum action decided, pending;
	bool inherits_lock, logind_is_lost;
};

static void reconsider(struct daemon *daemon)
{
	struct sessions *sessions = &daemon->sessions;
	int result = sessions_refresh(sessions, daemon->bus);
	enum action action;

	if (result < 0 && !daemon->logind_is_lost)
		warnx("logind does not answer: %s", strerror(-result));
	daemon->logind_is_lost = result < 0;
	if (daemon->logind_is_lost) {
		action = sessions->first ? LOCK : KEEP;
	} else {
		/* A Lock signal from before we started has left no other trace. */
		for (struct session *session = sessions->first; session; session = session->next)
			session->locked |= daemon->inherits_lock;
		daemon->inherits_lock = false;
		action = decide(sessions);
	}

	/* The module may lock by itself when the machine sleeps. */
	if (action != KEEP && (action != daemon->decided || sessions->woke_up))
		daemon->pending = spare_display_server(action);
	daemon->decided = action;
	sessions->changed = false;
	sessions->woke_up = false;
}

/* Returns only when the bus fails. */
static int follow_logind(struct daemon *daemon)
{
	int result = sessions_watch(&daemon->sessions, daemon->bus);

	daemon->sessions.changed = true;
	while (result >= 0 || result == -EINTR) {
		bool retries;

		result = sd_bus_process(daemon->bus, NULL);
		if (result)
			continue;
		if (daemon->sessions.changed || daemon->logind_is_lost)
			reconsider(daemon);
		daemon->pending = carry_out(daemon->pending);
		retries = daemon->pending != KEEP || daemon->logind_is_lost;
		result = sd_bus_wait(daemon->bus, retries ? RETRY_MICROSECONDS : UINT64_MAX);
	}
	return result;
}

int main(int argc, char **argv)
{
	struct daemon daemon = { .inherits_lock = memory_is_locked() };
	int result;

	if (argc == 2 && !strcmp(argv[1], "--version"))
		return puts("onsoc-lockd " ONSOC_VERSION) < 0;
	if (argc > 1) {
		bool asked = !strcmp(argv[1], "--help");

		fputs("usage: onsoc-lockd [--help | --version]\n", asked ? stdout : stderr);
		return !asked;
	}

	result = sd_bus_open_system(&daemon.bus);
	if (result >= 0)
		result = follow_logind(&daemon);
	carry_out(spare_display_server(daemon.sessions.first ? LOCK : KEEP));
	errx(1, "cannot use the system bus: %s", strerror(-result));
}
