/* Enough of the kernel's assembler macros for its AES to run in user space. */

#define SYM_FUNC_START_LOCAL(name) .p2align 4; name:
#define SYM_FUNC_START(name) .globl name; SYM_FUNC_START_LOCAL(name)
#define SYM_TYPED_FUNC_START SYM_FUNC_START
#define SYM_FUNC_END(name) .type name, %function
#define SYM_FUNC_ALIAS_LOCAL(alias, name) .set alias, name

#if defined(__x86_64__)

#define CONFIG_AS_VAES
#define CONFIG_AS_VPCLMULQDQ
#define FRAME_BEGIN
#define FRAME_END
#define RET ret

#elif defined(__aarch64__)

#define CPU_LE(...) __VA_ARGS__

.macro adr_l register, symbol
	adrp \register, \symbol
	add \register, \register, :lo12:\symbol
.endm

.macro ldr_l register, symbol, scratch
	adrp \scratch, \symbol
	ldr \register, [\scratch, :lo12:\symbol]
.endm

/* Saves x19 to x24, which is as many as any of these routines asks for. */
.macro frame_push count, locals=0
	.set .Lframe_local_offset, 64
	stp x29, x30, [sp, #-96]!
	stp x19, x20, [sp, #16]
	stp x21, x22, [sp, #32]
	stp x23, x24, [sp, #48]
.endm

.macro frame_pop
	ldp x23, x24, [sp, #48]
	ldp x21, x22, [sp, #32]
	ldp x19, x20, [sp, #16]
	ldp x29, x30, [sp], #96
.endm

.macro cond_yield arguments:vararg
.endm

#else

#define ENTRY SYM_FUNC_START
#define ENDPROC SYM_FUNC_END
#define ARM(...) __VA_ARGS__
#define THUMB(...)
#define W(instruction) instruction

#endif
