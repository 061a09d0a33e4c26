// SPDX-License-Identifier: MIT

#include <sys/random.h>

#include "spin.h"

int main(void)
{
	return getrandom(&master, sizeof(master), 0) < 0 || spin(-1);
}
