/* SPDX-License-Identifier: MIT */
/* The code that sends a function's callers elsewhere, with their arguments untouched. */
#ifndef ONSOC_RUN_JUMP_H
#define ONSOC_RUN_JUMP_H

#include <stdint.h>
#include <string.h>

struct jump {
	char *place;
	size_t size;
	unsigned char code[24];
};

static inline void append(struct jump *jump, const void *bytes, size_t size)
{
	memcpy(jump->code + jump->size, bytes, size);
	jump->size += size;
}

static inline struct jump make_jump(void *function, const void *target)
{
	struct jump jump = { .place = function };

#if defined(__x86_64__)
	append(&jump, "\xff\x25\0\0\0\0", 6);			/* jmp *0(%rip) */
#elif defined(__aarch64__)
	append(&jump, "\x50\0\0\x58\0\x02\x1f\xd6", 8);		/* ldr x16, .+8; br x16 */
#elif defined(__arm__)
	if ((uintptr_t)function % 2) {
		/* Thumb, whose literal must be aligned. */
		jump.place--;
		if ((uintptr_t)jump.place % 4)
			append(&jump, "\0\xbf", 2);		/* nop */
		append(&jump, "\xdf\xf8\0\xf0", 4);		/* ldr.w pc, [pc] */
	} else {
		append(&jump, "\x04\xf0\x1f\xe5", 4);		/* ldr pc, [pc, #-4] */
	}
#else
#error "run.so does not know how this architecture jumps"
#endif
	append(&jump, &target, sizeof(target));
	return jump;
}

#endif /* ONSOC_RUN_JUMP_H */
