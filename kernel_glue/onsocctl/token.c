// SPDX-License-Identifier: MIT
/*
 * LUKS2 tokens: a TPM, a FIDO2 key or the kernel's keyring supplies a key slot's passphrase.
 *
 * libcryptsetup finds and loads a token's plugin, but we call it. The library's own way from
 * a token to the volume key opens the token twice, so a FIDO2 key would need two touches.
 */

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "onsocctl.h"

struct token {
	struct crypt_device *volume;
	const struct unlock_options *options;
	const char *type;
	int id;
};

static bool may_use_slot(const struct token *token, int slot)
{
	const struct unlock_options *options = token->options;

	if (crypt_token_is_assigned(token->volume, token->id, slot))
		return false;
	if (options->key_slot != CRYPT_ANY_SLOT)
		return slot == options->key_slot;
	return options->token != CRYPT_ANY_TOKEN ||
	       crypt_keyslot_get_priority(token->volume, slot) != CRYPT_SLOT_PRIORITY_IGNORE;
}

/* The first usable slot after @slot, or -1. */
static int next_slot(const struct token *token, int slot)
{
	while (++slot < crypt_keyslot_max(CRYPT_LUKS2)) {
		if (may_use_slot(token, slot))
			return slot;
	}
	return -1;
}

static void *plugin_function(const struct token *token, const char *name)
{
	const char *path = format("%s/libcryptsetup-token-%s.so", crypt_token_external_path(),
				  token->type);
	void *plugin = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);

	return plugin ? dlvsym(plugin, name, CRYPT_TOKEN_ABI_VERSION1) : NULL;
}

/* A plugin answers -ENOANO to a PIN that is missing or wrong. */
static int ask_plugin(const struct token *token, struct passphrase *secret)
{
	crypt_token_validate_func validate = plugin_function(token, CRYPT_TOKEN_ABI_VALIDATE);
	crypt_token_open_func open = plugin_function(token, CRYPT_TOKEN_ABI_OPEN);
	crypt_token_open_pin_func open_pin = plugin_function(token, CRYPT_TOKEN_ABI_OPEN_PIN);
	const struct passphrase_source source = { .askpass = token->options->source.askpass };
	const char *prompt = format("Enter PIN of the %s token for %s: ", token->type,
				    crypt_get_device_name(token->volume));
	unsigned int tried = 0;
	const char *json;
	int result;

	if (!open || crypt_token_json_get(token->volume, token->id, &json) < 0 ||
	    (validate && validate(token->volume, json)))
		return -EINVAL;
	result = open(token->volume, token->id, &secret->text, &secret->size, NULL);

	/* Unless a token was asked for, the answer may be a passphrase, and cost a PIN's try. */
	while (result == -ENOANO && open_pin && asks_for_token(token->options)) {
		struct passphrase pin = read_passphrase(prompt, &source);

		/* systemd's plugins need a terminator. */
		pin.text = format("%.*s", (int)pin.size, pin.text);
		result = open_pin(token->volume, token->id, pin.text, strlen(pin.text), &secret->text,
				  &secret->size, NULL);
		if (!may_try_again(token->options, ++tried))
			break;
	}
	return result > 0 ? -EINVAL : result;
}

static int open_by_plugin(const struct token *token, struct volume_key *key)
{
	struct passphrase secret;
	int result = ask_plugin(token, &secret);

	if (result)
		return result;
	result = -EPERM;
	for (int slot = next_slot(token, -1); result && slot >= 0; slot = next_slot(token, slot))
		result = open_key_slot(token->volume, slot, secret, key);
	explicit_bzero(secret.text, secret.size);
	return result;
}

static int open_by_library(const struct token *token, struct volume_key *key)
{
	struct crypt_keyslot_context *context;
	int slot = crypt_keyslot_context_init_by_token(token->volume, token->id, NULL, NULL, 0, NULL,
						       &context);

	if (slot < 0)
		return slot;
	key->size = sizeof(key->bytes);
	defer_signals(true);
	slot = crypt_volume_key_get_by_keyslot_context(token->volume, CRYPT_ANY_SLOT, key->bytes,
						       &key->size, context);
	defer_signals(false);
	crypt_keyslot_context_free(context);
	if (slot < 0)
		return slot;
	return may_use_slot(token, slot) ? 0 : -EPERM;
}

static const char *failure(int result)
{
	switch (result) {
	case -ENOANO:
		return "its PIN is wrong";
	case -EAGAIN:
		return "its device is not there";
	case -ENOENT:
	case -EPERM:
		return "it gave no passphrase that a key slot takes";
	}
	return strerror(-result);
}

/* Returns why the token does not open the volume, or NULL. */
static const char *try_token(const struct token *token, crypt_token_info kind,
			     struct volume_key *key)
{
	int result;

	if (next_slot(token, -1) < 0)
		return "it has no key slot that may be tried";
	if (kind != CRYPT_TOKEN_INTERNAL && kind != CRYPT_TOKEN_EXTERNAL)
		return "libcryptsetup has no plugin for its type";
	result = (kind == CRYPT_TOKEN_INTERNAL ? open_by_library : open_by_plugin)(token, key);
	return result ? failure(result) : NULL;
}

bool open_by_token(struct crypt_device *volume, const struct unlock_options *options,
		   struct volume_key *key)
{
	int count = crypt_token_max(crypt_get_type(volume));
	struct token token = { volume, options, NULL, 0 };
	bool found = false;

	for (; token.id < count; token.id++) {
		crypt_token_info kind;
		const char *reason;

		if (options->token != CRYPT_ANY_TOKEN && options->token != token.id)
			continue;
		kind = crypt_token_status(volume, token.id, &token.type);
		if (kind == CRYPT_TOKEN_INVALID || kind == CRYPT_TOKEN_INACTIVE ||
		    (options->token_type && strcmp(options->token_type, token.type)))
			continue;
		found = true;
		reason = try_token(&token, kind, key);
		if (!reason)
			return true;
		if (asks_for_token(options))
			fprintf(stderr, "onsocctl: token %d failed: %s\n", token.id, reason);
	}
	if (!found && asks_for_token(options))
		fprintf(stderr, "onsocctl: %s has no such token\n", crypt_get_device_name(volume));
	return false;
}
