// SPDX-License-Identifier: MIT
/*
 * Follows org.freedesktop.login1(5). Whether a session is locked comes from the signals,
 * in their order: Lock and Unlock leave no state to ask for, and logind forgets the hints
 * when it restarts. The rest is asked for again after any signal.
 */

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "sessions.h"

#define LOGIND		"org.freedesktop.login1"
#define MANAGER		LOGIND ".Manager"
#define SESSION		LOGIND ".Session"

static struct session *find(const struct sessions *sessions, const char *path)
{
	struct session *session = sessions->first;

	while (session && strcmp(session->path, path))
		session = session->next;
	return session;
}

static struct session *set_locked(struct sessions *sessions, const char *path, bool locked)
{
	struct session *session = find(sessions, path);

	if (!session) {
		session = malloc(sizeof(*session));
		if (session)
			*session = (struct session){ .next = sessions->first, .path = strdup(path) };
		if (!session || !session->path)
			errx(1, "out of memory");
		sessions->first = session;
	}
	session->locked = locked;
	return session;
}

/* Whether a PropertiesChanged signal carries a session's LockedHint. */
static bool read_locked_hint(struct sd_bus_message *signal, int *locked)
{
	const char *name;

	if (sd_bus_message_read(signal, "s", &name) <= 0 || strcmp(name, SESSION) ||
	    sd_bus_message_enter_container(signal, 'a', "{sv}") <= 0)
		return false;
	while (sd_bus_message_enter_container(signal, 'e', "sv") > 0 &&
	       sd_bus_message_read(signal, "s", &name) > 0) {
		if (!strcmp(name, "LockedHint"))
			return sd_bus_message_read(signal, "v", "b", locked) > 0;
		sd_bus_message_skip(signal, "v");
		sd_bus_message_exit_container(signal);
	}
	return false;
}

static int on_signal(struct sd_bus_message *signal, void *context,
		     typeof(sd_bus_error) *error __attribute__((unused)))
{
	const char *path = sd_bus_message_get_path(signal);
	struct sessions *sessions = context;
	int value;

	/* The bus checks the sender of a broadcast only: anyone may address a signal to us. */
	if (sd_bus_message_get_destination(signal))
		return 0;

	if (sd_bus_message_is_signal(signal, SESSION, "Lock"))
		set_locked(sessions, path, true);
	else if (sd_bus_message_is_signal(signal, SESSION, "Unlock"))
		set_locked(sessions, path, false);
	else if (sd_bus_message_is_signal(signal, NULL, "PropertiesChanged") &&
		 read_locked_hint(signal, &value))
		set_locked(sessions, path, value);
	else if (sd_bus_message_is_signal(signal, MANAGER, "PrepareForSleep") &&
		 sd_bus_message_read(signal, "b", &value) > 0)
		sessions->woke_up |= !value;
	sessions->changed = true;
	return 0;
}

int sessions_watch(struct sessions *sessions, struct sd_bus *bus)
{
	static const char restarts[] =
		"sender='org.freedesktop.DBus',member='NameOwnerChanged',arg0='" LOGIND "'";
	int result = sd_bus_match_signal(bus, NULL, LOGIND, NULL, NULL, NULL, on_signal, sessions);

	return result < 0 ? result : sd_bus_add_match(bus, NULL, restarts, on_signal, sessions);
}

/* 1 or 0, or a negative errno. */
static int starts_with(struct sd_bus *bus, const char *path, const char *property, const char *prefix)
{
	char *value;
	int result = sd_bus_get_property_string(bus, LOGIND, path, SESSION, property, NULL, &value);

	if (result < 0)
		return result;
	result = !strncmp(value, prefix, strlen(prefix));
	free(value);
	return result;
}

static int is_set(struct sd_bus *bus, const char *path, const char *property)
{
	int value;
	int result = sd_bus_get_property_trivial(bus, LOGIND, path, SESSION, property, NULL, 'b',
						 &value);

	return result < 0 ? result : value;
}

static int refresh_one(struct sessions *sessions, struct sd_bus *bus, const char *path, uint32_t user)
{
	struct session *session = find(sessions, path);
	int result, active;

	/* A greeter or a lock screen is in the foreground just when nobody has logged in. */
	result = starts_with(bus, path, "Class", "user");
	if (result <= 0)
		return result;
	result = starts_with(bus, path, "State", "closing");
	if (result)
		return result;
	active = is_set(bus, path, "Active");
	if (active < 0)
		return active;
	if (!session) {
		result = is_set(bus, path, "LockedHint");
		if (result < 0)
			return result;
		session = set_locked(sessions, path, result);
	}
	session->user = user;
	session->active = active;
	session->listed = true;
	return 0;
}

static void drop_unlisted(struct sessions *sessions)
{
	for (struct session **link = &sessions->first, *session; (session = *link);) {
		if (session->listed) {
			link = &session->next;
		} else {
			*link = session->next;
			free(session->path);
			free(session);
		}
	}
}

int sessions_refresh(struct sessions *sessions, struct sd_bus *bus)
{
	__attribute__((cleanup(sd_bus_message_unrefp))) struct sd_bus_message *list = NULL;
	const char *seat, *path;
	uint32_t user;
	int result;

	result = sd_bus_call_method(bus, LOGIND, "/org/freedesktop/login1", MANAGER, "ListSessions",
				    NULL, &list, "");
	if (result >= 0)
		result = sd_bus_message_enter_container(list, 'a', "(susso)");
	if (result < 0)
		return result;

	for (struct session *session = sessions->first; session; session = session->next)
		session->listed = false;
	while ((result = sd_bus_message_read(list, "(susso)", NULL, &user, NULL, &seat, &path)) > 0) {
		result = *seat ? refresh_one(sessions, bus, path, user) : 0;
		/* That is UnknownObject: the session has ended meanwhile. */
		if (result < 0 && result != -EBADR)
			return result;
	}
	if (!result)
		drop_unlisted(sessions);
	return result;
}
