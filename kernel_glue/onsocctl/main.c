// SPDX-License-Identifier: MIT
/* onsocctl: the command line. */

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "onsocctl.h"

static const char usage[] =
	"usage: onsocctl status [--json]\n"
	"       onsocctl open DEVICE NAME [--key-file FILE] [--readonly]\n"
	"       onsocctl close NAME\n"
	"       onsocctl resume [NAME] [--key-file FILE]\n"
	"\n"
	"  status  Where the master key is, the counters, and what is left unprotected.\n"
	"  open    Opens a LUKS volume as /dev/mapper/NAME, with only a wrapped key in DRAM.\n"
	"  close   Closes it.\n"
	"  resume  Gives every CPU the master key. With NAME, also restores that volume's key\n"
	"          after suspend, luksSuspend or a lost master key.\n";

static _Noreturn void wrong_usage(void)
{
	fputs(usage, stderr);
	leave(EXIT_ERROR);
}

static struct options parse_options(int argc, char **argv)
{
	static const struct option known[] = {
		{ "help", no_argument, NULL, 'h' },
		{ "json", no_argument, NULL, 'j' },
		{ "key-file", required_argument, NULL, 'd' },
		{ "readonly", no_argument, NULL, 'r' },
		{}
	};
	struct options options = {};

	for (;;) {
		switch (getopt_long(argc, argv, "hd:r", known, NULL)) {
		case -1:
			return options;
		case 'h':
			fputs(usage, stdout);
			leave(EXIT_OK);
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
	}
}

int main(int argc, char **argv)
{
	const struct options options = parse_options(argc, argv);
	const char *command = optind < argc ? argv[optind++] : "";
	char **operands = argv + optind;
	int count = argc - optind;

	if (!strcmp(command, "status") && count == 0 && !options.key_file && !options.read_only)
		print_status(&options);
	else if (!strcmp(command, "open") && count == 2 && !options.json)
		open_volume(operands[0], operands[1], &options);
	else if (!strcmp(command, "close") && count == 1 && !options.json && !options.key_file &&
		 !options.read_only)
		close_volume(operands[0]);
	else if (!strcmp(command, "resume") && count <= 1 && !options.json && !options.read_only)
		resume_volume(operands[0], &options);
	else
		wrong_usage();
	leave(EXIT_OK);
}
