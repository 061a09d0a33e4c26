// SPDX-License-Identifier: MIT
/*
 * As much of logind as onsoc-lockd uses. Each line of input holds commands, between commas:
 *
 *	new N USER CLASS SEAT	with - for no seat
 *	activate N, close N, remove N, hint N 0|1, Lock N, Unlock N, sleep 0|1
 *	address-Unlock N	the signal, but not as a broadcast
 *	leave, return		give up logind's name, and take it again with the hints forgotten
 *
 * It answers "done" once the daemon has acted on them, or at once if the line has "nowait".
 */

#include <err.h>
#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <systemd/sd-bus.h>

#define LOGIND		"org.freedesktop.login1"
#define MANAGER_PATH	"/org/freedesktop/login1"
#define MANAGER		LOGIND ".Manager"
#define SESSION		LOGIND ".Session"
#define SESSIONS	8
#define UNUSED		__attribute__((unused))

static struct session {
	struct sd_bus_slot *slot;
	char *path, *class, *seat, *state;
	int user, active, hint;
} sessions[SESSIONS];

static struct sd_bus *bus;
static char *daemon_name;
static bool listed;

static void check(int result)
{
	if (result < 0)
		errx(1, "%s", strerror(-result));
}

static int list_sessions(struct sd_bus_message *call, void *context UNUSED, typeof(sd_bus_error) *error UNUSED)
{
	struct sd_bus_message *reply;

	daemon_name = strdup(sd_bus_message_get_sender(call));
	listed = true;
	check(sd_bus_message_new_method_return(call, &reply));
	check(sd_bus_message_open_container(reply, 'a', "(susso)"));
	for (struct session *at = sessions; at < sessions + SESSIONS; at++) {
		if (at->path)
			check(sd_bus_message_append(reply, "(susso)", "id", at->user, "name",
						    at->seat + (*at->seat == '-'), at->path));
	}
	check(sd_bus_message_close_container(reply));
	return sd_bus_send(bus, reply, NULL);
}

static const sd_bus_vtable manager_table[] = {
	SD_BUS_VTABLE_START(0),
	SD_BUS_METHOD("ListSessions", "", "a(susso)", list_sessions, SD_BUS_VTABLE_UNPRIVILEGED),
	SD_BUS_VTABLE_END
};

#define PROPERTY(name, type, field) SD_BUS_PROPERTY(name, type, NULL, \
	offsetof(struct session, field), SD_BUS_VTABLE_PROPERTY_EMITS_CHANGE)

static const sd_bus_vtable session_table[] = {
	SD_BUS_VTABLE_START(0),
	PROPERTY("Active", "b", active),
	PROPERTY("Class", "s", class),
	PROPERTY("LockedHint", "b", hint),
	PROPERTY("State", "s", state),
	SD_BUS_VTABLE_END
};

static void announce(const char *signal, const struct session *session)
{
	check(sd_bus_emit_signal(bus, MANAGER_PATH, MANAGER, signal, "so", "id", session->path));
}

static void add(struct session *session, const char *fields)
{
	*session = (struct session){ .state = "online" };
	if (sscanf(fields, "%d %ms %ms", &session->user, &session->class, &session->seat) != 3 ||
	    asprintf(&session->path, MANAGER_PATH "/session/_3%td", session - sessions) < 0)
		errx(1, "bad session: %s", fields);
	session->active = *session->seat == '-';
	check(sd_bus_add_object_vtable(bus, &session->slot, session->path, SESSION, session_table,
				       session));
	announce("SessionNew", session);
}

static void activate(const struct session *session)
{
	for (struct session *at = sessions; at < sessions + SESSIONS; at++) {
		if (at->path && !strcmp(at->seat, session->seat)) {
			at->active = at == session;
			check(sd_bus_emit_properties_changed(bus, at->path, SESSION, "Active", NULL));
		}
	}
}

static void address_unlock(const struct session *session)
{
	struct sd_bus_message *signal;

	check(sd_bus_message_new_signal(bus, &signal, session->path, SESSION, "Unlock"));
	check(sd_bus_send_to(bus, signal, daemon_name, NULL));
}

static void obey(const char *command)
{
	int number = 0, used = 0;
	struct session *session;
	char verb[32];

	if (sscanf(command, "%31s %d%n", verb, &number, &used) < 1)
		return;
	session = &sessions[number];
	if (!strcmp(verb, "new")) {
		add(session, command + used);
	} else if (!strcmp(verb, "activate")) {
		activate(session);
	} else if (!strcmp(verb, "close")) {
		session->state = "closing";
	} else if (!strcmp(verb, "remove")) {
		announce("SessionRemoved", session);
		sd_bus_slot_unref(session->slot);
		session->path = NULL;
	} else if (!strcmp(verb, "hint")) {
		session->hint = atoi(command + used);
		check(sd_bus_emit_properties_changed(bus, session->path, SESSION, "State",
						     "LockedHint", NULL));
	} else if (!strcmp(verb, "Lock") || !strcmp(verb, "Unlock")) {
		check(sd_bus_emit_signal(bus, session->path, SESSION, verb, ""));
	} else if (!strcmp(verb, "address-Unlock")) {
		address_unlock(session);
	} else if (!strcmp(verb, "sleep")) {
		check(sd_bus_emit_signal(bus, MANAGER_PATH, MANAGER, "PrepareForSleep", "b", number));
	} else if (!strcmp(verb, "leave")) {
		check(sd_bus_release_name(bus, LOGIND));
	} else if (!strcmp(verb, "return")) {
		for (number = 0; number < SESSIONS; number++)
			sessions[number].hint = false;
		check(sd_bus_request_name(bus, LOGIND, 0));
	} else if (strcmp(verb, "nowait")) {
		errx(1, "bad command: %s", command);
	}
}

static void serve_until(const bool *done)
{
	while (!*done) {
		int result = sd_bus_process(bus, NULL);

		check(result ?: sd_bus_wait(bus, UINT64_MAX));
	}
}

static int on_reply(struct sd_bus_message *reply UNUSED, void *answered, typeof(sd_bus_error) *error UNUSED)
{
	*(bool *)answered = true;
	return 0;
}

static void ping(void)
{
	bool answered = false;

	check(sd_bus_call_method_async(bus, NULL, daemon_name, "/", "org.freedesktop.DBus.Peer",
				       "Ping", on_reply, &answered, ""));
	serve_until(&answered);
}

static void await_listing(void)
{
	listed = false;
	check(sd_bus_emit_signal(bus, MANAGER_PATH, MANAGER, "SeatNew", "so", "seat", "/"));
	serve_until(&listed);
}

/* The daemon reads its signals, lists the sessions and acts, and only then answers again. */
static void await_daemon(void)
{
	await_listing();
	ping();
	await_listing();
	ping();
}

static void serve_until_input(void)
{
	struct pollfd files[] = { { 0, POLLIN, 0 }, { sd_bus_get_fd(bus), POLLIN, 0 } };

	do {
		while (sd_bus_process(bus, NULL) > 0)
			;
		sd_bus_flush(bus);
	} while (poll(files, 2, -1) > 0 && !files[0].revents);
}

int main(void)
{
	char line[256];

	check(sd_bus_open_system(&bus));
	check(sd_bus_add_object_vtable(bus, NULL, MANAGER_PATH, MANAGER, manager_table, NULL));
	check(sd_bus_request_name(bus, LOGIND, 0));
	setlinebuf(stdout);
	while (serve_until_input(), fgets(line, sizeof(line), stdin)) {
		bool waits = !strstr(line, "nowait");

		for (char *command = strtok(line, ","); command; command = strtok(NULL, ","))
			obey(command);
		if (waits)
			await_daemon();
		puts("done");
	}
}
