/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that differs between the kernels in onsoc.mk's range. Older ones get the
 * newest one's names, as macros, so that a stable backport cannot clash with them.
 */
#ifndef ONSOC_COMPAT_H
#define ONSOC_COMPAT_H

#if !__has_include("linux/cleanup.h")
#error "onsoc.ko needs <linux/cleanup.h>, which early 6.1 releases and Linux 6.2 to 6.4 lack"
#endif

#include <linux/mm.h>
#include <linux/version.h>
#include <asm/simd.h>

#if __has_include("linux/unaligned.h")
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#define ONSOC_LINUX_BEFORE(major, minor) \
	(LINUX_VERSION_MAJOR * 100 + LINUX_VERSION_PATCHLEVEL < (major) * 100 + (minor))

#if ONSOC_LINUX_BEFORE(6, 3)
#define vm_flags_set(vma, set)		((vma)->vm_flags |= (set))
#define vm_flags_mod(vma, set, clear)	((vma)->vm_flags = ((vma)->vm_flags | (set)) & ~(clear))
#endif

/* The first parameter of a crypto_completion_t, and the pointer that it stands for. */
#if ONSOC_LINUX_BEFORE(6, 3)
#define onsoc_completion_arg		struct crypto_async_request
#define onsoc_completion_data(arg)	((arg)->data)
#else
#define onsoc_completion_arg		void
#define onsoc_completion_data(arg)	(arg)
#endif

#if ONSOC_LINUX_BEFORE(6, 6)
#define release_fault_lock(vmf)		mmap_read_unlock((vmf)->vma->vm_mm)
#endif

/* The second parameter of a kmsg_dumper's dump(), and the reason that it gives. */
#if ONSOC_LINUX_BEFORE(6, 12)
#define onsoc_dump_detail		enum kmsg_dump_reason
#define onsoc_dump_reason(detail)	(detail)
#else
#define onsoc_dump_detail		struct kmsg_dump_detail *
#define onsoc_dump_reason(detail)	((detail)->reason)
#endif

#if ONSOC_LINUX_BEFORE(7, 1)
#define zap_special_vma_range		zap_vma_ptes
#endif

/* add_mm_counter() has a tracepoint that is not exported. */
static inline void onsoc_add_mm_counter(struct mm_struct *mm, int counter, long pages)
{
#if ONSOC_LINUX_BEFORE(6, 2)
	atomic_long_add(pages, &mm->rss_stat.count[counter]);
#else
	percpu_counter_add(&mm->rss_stat[counter], pages);
#endif
}

/*
 * Lends the vector registers to the kernel, wherever may_use_simd(). Arm has no
 * kernel_fpu_begin() in older kernels, and arm64's refuses a softirq in newer ones,
 * where the caller supplies the room to save registers in.
 */
#if defined(CONFIG_ARM64) && defined(scoped_ksimd)
struct onsoc_simd {
	struct user_fpsimd_state saved;
};

#define onsoc_simd_begin(simd)	kernel_neon_begin(&(simd)->saved)
#define onsoc_simd_end(simd)	kernel_neon_end(&(simd)->saved)
#elif defined(CONFIG_X86)
struct onsoc_simd {};

#define onsoc_simd_begin(simd)	((void)(simd), kernel_fpu_begin())
#define onsoc_simd_end(simd)	kernel_fpu_end()
#else
#include <asm/neon.h>

struct onsoc_simd {};

#define onsoc_simd_begin(simd)	((void)(simd), kernel_neon_begin())
#define onsoc_simd_end(simd)	kernel_neon_end()
#endif

#endif /* ONSOC_COMPAT_H */
