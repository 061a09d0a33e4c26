// SPDX-License-Identifier: MIT
/* onsocctl: the command line. */

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "onsocctl.h"

static const char usage[] =
	"usage: onsocctl status [--json]\n"
	"       onsocctl open DEVICE NAME [--key-file FILE] [--readonly]\n"
	"       onsocctl close NAME\n"
	"       onsocctl resume [NAME] [--key-file FILE]\n"
	"       onsocctl run [--frames N] [--always] [--integrity LEVEL] [--permissive]\n"
	"                    -- COMMAND...\n"
	"       onsocctl lock | unlock\n"
	"       onsocctl --help | --version\n"
	"\n"
	"  status  Where the master key is, the counters, and what is left unprotected.\n"
	"  open    Opens a LUKS volume as /dev/mapper/NAME, with only a wrapped key in DRAM.\n"
	"  close   Closes it.\n"
	"  resume  Gives every CPU the master key. With NAME, also restores that volume's key\n"
	"          after suspend, luksSuspend or a lost master key.\n"
	"  run     Runs a dynamically linked program with its private memory in the pager.\n"
	"            --frames N         Give each process at most N frames of SRAM.\n"
	"            --always           Keep to the frames while unlocked too.\n"
	"            --integrity LEVEL  none, tags or tree. The default is the best there is.\n"
	"            --permissive       Let it start static and setuid programs, unprotected.\n"
	"  lock    Encrypts every protected page, and returns once DRAM holds none in the clear.\n"
	"          Exits 3 if a protected program also has memory outside the pager.\n"
	"  unlock  Lets pages be decrypted into DRAM again.\n";

static _Noreturn void wrong_usage(void)
{
	fputs(usage, stderr);
	leave(EXIT_ERROR);
}

static unsigned int parse_frames(const char *text)
{
	unsigned long long frames;
	char *end;

	frames = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || frames > UINT32_MAX)
		die(0, "--frames takes a number, not '%s'", text);
	if (!frames)
		die(0, "--frames 0 is too few: one instruction can need %u",
		    module_pager_status().fewest_frames);
	return frames;
}

static enum onsoc_integrity parse_integrity(const char *name)
{
	for (size_t level = ONSOC_INTEGRITY_NONE; level < ARRAY_SIZE(integrity_names); level++) {
		if (!strcmp(name, integrity_names[level]))
			return level;
	}
	die(0, "--integrity takes none, tags or tree, not '%s'", name);
}

/* Each option's letter is added to @given. */
static struct options parse_options(int argc, char **argv, char *given)
{
	static const struct option known[] = {
		{ "always", no_argument, NULL, 'a' },
		{ "frames", required_argument, NULL, 'f' },
		{ "help", no_argument, NULL, 'h' },
		{ "integrity", required_argument, NULL, 'i' },
		{ "json", no_argument, NULL, 'j' },
		{ "key-file", required_argument, NULL, 'd' },
		{ "permissive", no_argument, NULL, 'p' },
		{ "readonly", no_argument, NULL, 'r' },
		{ "version", no_argument, NULL, 'V' },
		{}
	};
	/* The options of a program that is run are its own, even with no `--`. */
	const bool is_run = argc > 1 && !strcmp(argv[1], "run");
	struct options options = {};
	int letter;

	optind += is_run;
	while ((letter = getopt_long(argc, argv, is_run ? "+h" : "hd:r", known, NULL)) != -1) {
		switch (letter) {
		case 'h':
			fputs(usage, stdout);
			leave(EXIT_OK);
		case 'V':
			puts("onsocctl " ONSOC_VERSION);
			leave(EXIT_OK);
		case 'a':
			options.pager.flags |= ONSOC_OPTION_ALWAYS;
			break;
		case 'f':
			options.pager.frames = parse_frames(optarg);
			break;
		case 'i':
			options.pager.integrity = parse_integrity(optarg);
			break;
		case 'p':
			options.permissive = true;
			break;
		case 'j':
			options.json = true;
			break;
		case 'd':
			options.key_file = optarg;
			break;
		case 'r':
			options.read_only = true;
			break;
		default:
			wrong_usage();
		}
		if (!strchr(given, letter))
			given[strlen(given)] = letter;
	}
	if (is_run)
		argv[--optind] = "run";
	return options;
}

int main(int argc, char **argv)
{
	char given[16] = "";
	const struct options options = parse_options(argc, argv, given);
	const char *command = optind < argc ? argv[optind++] : "";
	char **operands = argv + optind;
	int count = argc - optind;

#define IS(name, letters) (!strcmp(command, name) && !given[strspn(given, letters)])
	if (IS("status", "j") && count == 0)
		print_status(&options);
	else if (IS("open", "dr") && count == 2)
		open_volume(operands[0], operands[1], &options);
	else if (IS("close", "") && count == 1)
		close_volume(operands[0]);
	else if (IS("resume", "d") && count <= 1)
		resume_volume(operands[0], &options);
	else if (IS("run", "afip") && count > 0)
		run_program(operands, &options);
	else if (IS("lock", "") && count == 0)
		module_lock();
	else if (IS("unlock", "") && count == 0)
		module_unlock();
	else
		wrong_usage();
	leave(EXIT_OK);
}
