/* SPDX-License-Identifier: MIT */
/* For main.c, which stock Clang compiles. */
#ifndef SPIN_H
#define SPIN_H

extern unsigned __int128 master;
unsigned long spin(unsigned long rounds);

#endif /* SPIN_H */
