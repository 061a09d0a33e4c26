// SPDX-License-Identifier: MIT
/*
 * Checks protected memory through <onsoc/memory.h> and the device, and prints "ok".
 *
 *   protected semantics | forks | isolation | errors | pins | shares | exhaustion | contention
 */

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>

#include <onsoc/memory.h>

#include "check.h"

#define IS_NULL(call, error) CHECK(!(call) && errno == (error))

static int device;

static struct onsoc_pager_status status(void)
{
	struct onsoc_pager_status result;

	CHECK(!ioctl(device, ONSOC_IOC_PAGER_STATUS, &result));
	return result;
}

static char *map(size_t size)
{
	char *memory = mmap(NULL, size, READ_WRITE, MAP_SHARED, device, 0);

	CHECK(memory != MAP_FAILED);
	return memory;
}

static int on_range(unsigned long command, const void *address, size_t size)
{
	return ioctl(device, command, &(struct onsoc_range){ (uintptr_t)address, size });
}

/* Seals every page, and leaves the machine as it was. If unlocked, it then opens them again. */
static void seal_all(void)
{
	bool locked = status().flags & ONSOC_PAGER_LOCKED;

	CHECK(!ioctl(device, ONSOC_IOC_LOCK) && !status().plaintext_bytes);
	CHECK(!ioctl(device, ONSOC_IOC_UNLOCK));
	CHECK(!locked || !ioctl(device, ONSOC_IOC_LOCK));
}

static void semantics(void)
{
	char *memory = map(20 * PAGE), *other = map(8 * PAGE), *moved;
	int pipes[2];
	pid_t child;

	CHECK(is_zero(memory, 2 * PAGE));
	fill(memory, 20, 100);
	CHECK(is_zero(other, PAGE));
	seal_all();
	CHECK(is_filled(memory, 4, 100));
	fill(memory, 2, 100);

	/* The child gets pages that are sealed, clean and dirty, in two VMAs. */
	CHECK(!mprotect(memory + 18 * PAGE, 2 * PAGE, PROT_READ));
	child = fork();
	if (!child) {
		CHECK(is_filled(memory, 20, 100));
		fill(memory, 6, 200);
		seal_all();
		_exit(!is_filled(memory, 6, 200));
	}
	CHECK(end_of(child) == 0 && is_filled(memory, 6, 100));
	CHECK(end_of_writing(memory + 19 * PAGE) == -SIGSEGV);
	CHECK(on_range(ONSOC_IOC_PROTECTION, memory + 19 * PAGE, PAGE) == PROT_READ);

	CHECK(status().protected_bytes == 21 * PAGE);
	CHECK(!munmap(memory + 8 * PAGE, 2 * PAGE) && !on_range(ONSOC_IOC_DISCARD, memory, PAGE));
	CHECK(status().protected_bytes == 18 * PAGE);
	CHECK(is_zero(memory, PAGE) && is_filled(memory + PAGE, 7, 101));

	moved = mremap(memory + 10 * PAGE, 4 * PAGE, 4 * PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, other);
	CHECK(moved == other && is_filled(moved, 4, 110) && is_filled(memory + 14 * PAGE, 6, 114));

	/* A page that was read first must still be saved once it is written. */
	seal_all();
	CHECK(is_filled(moved, 2, 110) && !mprotect(moved, PAGE, PROT_READ) &&
	      !mprotect(moved, PAGE, READ_WRITE));
	fill(moved, 2, 300);
	seal_all();
	CHECK(is_filled(moved, 2, 300));

	/* The kernel's own accesses fault too. */
	CHECK(!pipe(pipes) && write(pipes[1], memory + 15 * PAGE, PAGE) == PAGE);
	CHECK(read(pipes[0], moved + 2 * PAGE + 1, PAGE) == PAGE);
	CHECK(has_text(moved + 2 * PAGE + 1, PAGE, 115));
}

/* The parent has a counter for a node that holds no pages, and the child writes under it. */
static void fork_after_discarding(void)
{
	char *memory = map(32 * PAGE);

	fill(memory + 15 * PAGE, 2, 1);
	seal_all();
	CHECK(!on_range(ONSOC_IOC_DISCARD, memory + 16 * PAGE, PAGE));
	if (!fork()) {
		fill(memory + 16 * PAGE, 1, 2);
		seal_all();
		_exit(!is_filled(memory + 15 * PAGE, 2, 1));
	}
	CHECK(end_of(-1) == 0 && !munmap(memory, 32 * PAGE));
}

/* As with the state of glibc's getrandom(), if it was made before run.so started. */
static void adoption(void)
{
	char *memory = mmap(NULL, 3 * PAGE, READ_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);

	fill(memory, 3, 1);
	CHECK(!madvise(memory + PAGE, PAGE, MADV_WIPEONFORK));
	CHECK(!madvise(memory + 2 * PAGE, PAGE, MADV_DONTFORK));
	CHECK(!on_range(ONSOC_IOC_ADOPT, memory, 3 * PAGE) && status().protected_bytes == 3 * PAGE);
	IN_CHILD(is_filled(memory, 1, 1) && is_zero(memory + PAGE, PAGE) &&
		 madvise(memory + 2 * PAGE, PAGE, MADV_NORMAL));
	CHECK(is_filled(memory, 3, 1) && !munmap(memory, 3 * PAGE));
}

static void forks(void)
{
	fork_after_discarding();
	adoption();
}

static bool can_read(pid_t owner, char *place)
{
	char path[32], byte;
	struct iovec ours = { &byte, 1 }, theirs = { place, 1 };

	sprintf(path, "/proc/%d/mem", owner);
	return pread64(open(path, O_RDONLY), &byte, 1, (uintptr_t)place) == 1 ||
	       process_vm_readv(owner, &ours, 1, &theirs, 1, 0) == 1;
}

static void isolation(void)
{
	int pages = status().frames + 2;
	char *memory = map(pages * PAGE);
	static char ordinary = 1;
	pid_t child;

	fill(memory, pages, 1);
	child = fork();
	if (!child) {
		CHECK(can_read(getppid(), &ordinary) && !can_read(getppid(), memory));
		/* Through the same file, and in frames that the parent has just used. */
		_exit(!is_zero(map(pages * PAGE), pages * PAGE));
	}
	CHECK(end_of(child) == 0);
	CHECK(!status().frames || is_zero(onsoc_memory_pin(PAGE), PAGE));
}

static int configure(struct onsoc_options options)
{
	return ioctl(open(ONSOC_DEVICE_PATH, O_RDWR), ONSOC_IOC_CONFIGURE, &options);
}

static int inherit(const char *from, const char *to)
{
	struct onsoc_move move = { { (uintptr_t)from, PAGE }, { (uintptr_t)to, PAGE } };

	return ioctl(device, ONSOC_IOC_INHERIT, &move);
}

static void errors(void)
{
	char *ordinary = mmap(NULL, PAGE, READ_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANON, -1, 0);
	struct onsoc_options options = { .frames = status().fewest_frames - 1 };
	int read_only = open(ONSOC_DEVICE_PATH, O_RDONLY);
	char *memory = map(PAGE);

	FAILS(mmap(NULL, PAGE, READ_WRITE, MAP_PRIVATE, device, 0), EINVAL);
	FAILS(mmap(NULL, PAGE, READ_WRITE, MAP_SHARED, device, PAGE), EINVAL);
	FAILS(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, read_only, 0), EINVAL);
	FAILS(mmap(NULL, PAGE, PROT_EXEC, MAP_SHARED, device, 0), EACCES);
	FAILS(mprotect(memory, PAGE, PROT_EXEC), EACCES);

	FAILS(configure((struct onsoc_options){ .flags = 1 << 20 }), EINVAL);
	FAILS(configure((struct onsoc_options){ .integrity = 4 }), EINVAL);
	FAILS(configure((struct onsoc_options){ .reserved = 1 }), EINVAL);
	FAILS(configure(options), ERANGE);
	IS_NULL(onsoc_memory_alloc(PAGE, &options), ERANGE);
	IS_NULL(onsoc_memory_alloc(0, NULL), EINVAL);
	IS_NULL(onsoc_memory_alloc(SIZE_MAX, NULL), ENOMEM);
	if (!status().frames) {
		FAILS(configure((struct onsoc_options){ .flags = ONSOC_OPTION_ALWAYS }), ENODEV);
		FAILS(configure((struct onsoc_options){ .integrity = ONSOC_INTEGRITY_TREE }), ENODEV);
		IS_NULL(onsoc_memory_pin(PAGE), ENODEV);
	}
	options.frames = 0;
	CHECK(!ioctl(device, ONSOC_IOC_CONFIGURE, &options));
	FAILS(ioctl(device, ONSOC_IOC_CONFIGURE, &options), EBUSY);

	FAILS(ioctl(device, ONSOC_IOC_CONFIGURE, NULL), EFAULT);
	FAILS(ioctl(device, ONSOC_IOC_PAGER_STATUS, NULL), EFAULT);
	FAILS(ioctl(device, ONSOC_IOC_ADOPT, NULL), EFAULT);
	FAILS(ioctl(read_only, ONSOC_IOC_ADOPT, &(struct onsoc_range){ 0, PAGE }), EACCES);
	FAILS(on_range(ONSOC_IOC_ADOPT, ordinary, PAGE), ENOEXEC);
	FAILS(on_range(ONSOC_IOC_ADOPT, (void *)-PAGE, PAGE), EINVAL);
	FAILS(on_range(ONSOC_IOC_DISCARD, memory + 1, 1), EINVAL);
	FAILS(on_range(ONSOC_IOC_DISCARD, ordinary, PAGE), EINVAL);
	FAILS(on_range(ONSOC_IOC_DISCARD, NULL, SIZE_MAX), EINVAL);
	FAILS(on_range(ONSOC_IOC_PROTECTION, ordinary, PAGE), EINVAL);
	FAILS(on_range(ONSOC_IOC_EXTENT, memory, 0), EINVAL);
	FAILS(on_range(ONSOC_IOC_WIPEONFORK, ordinary, PAGE), EINVAL);
	FAILS(on_range(ONSOC_IOC_DOFORK, memory, 2 * PAGE), EINVAL);
	FAILS(ioctl(device, ONSOC_IOC_INHERIT, NULL), EFAULT);
	FAILS(inherit(ordinary, memory), EINVAL);
	FAILS(inherit(memory, ordinary), EINVAL);
	FAILS(ioctl(device, ONSOC_IOC_LOCK), EPERM);
	FAILS(ioctl(device, ONSOC_IOC_LOCK_AND_COUNT, NULL), EPERM);
	FAILS(ioctl(device, ONSOC_IOC_UNLOCK), EPERM);
}

static int end_of_pinning(uid_t user, size_t size)
{
	pid_t child = fork();

	if (!child)
		_exit(setuid(user) || !onsoc_memory_pin(size) ? errno : 0);
	return end_of(child);
}

static void pins(void)
{
	const size_t most = (status().frames - status().fewest_frames) * PAGE;
	char *paged = map(8 * PAGE), *pinned;

	/* Root may take all but the frames that keep others running, even from them. */
	CHECK(!ioctl(device, ONSOC_IOC_LOCK));
	fill(paged, 8, 1);
	IS_NULL(onsoc_memory_pin(most + 1), ENOMEM);
	pinned = onsoc_memory_pin(most);
	CHECK(pinned && is_zero(pinned, most) && status().pinned_frames == most / PAGE);
	fill(pinned, 2, 50);
	CHECK(is_filled(paged, 8, 1));
	seal_all();
	CHECK(is_filled(pinned, 2, 50) && end_of_writing(pinned) == -SIGSEGV);
	FAILS(munmap(pinned, PAGE), EINVAL);
	CHECK(!onsoc_memory_free(pinned, most) && !status().pinned_frames);

	/* The limit is the user's, not the process's. */
	CHECK(end_of_pinning(1000, 5 * PAGE) == ENOMEM);
	CHECK(!setresuid(1000, 1000, 0) && onsoc_memory_pin(3 * PAGE) && !seteuid(0));
	CHECK(end_of_pinning(1000, PAGE) == 0 && end_of_pinning(1000, 2 * PAGE) == ENOMEM);
	CHECK(end_of_pinning(1001, 4 * PAGE) == 0);
}

static int count_mappings(void)
{
	int count = 0;

	while (mmap(NULL, PAGE, PROT_NONE, MAP_SHARED, device, 0) != MAP_FAILED)
		count++;
	CHECK(errno == ENOMEM);
	return count;
}

static bool can_map(void)
{
	return !munmap(map(PAGE), PAGE);
}

static void shares(void)
{
	CHECK(!setresuid(1000, 1000, 0) && count_mappings() == 65536 / 2);
	/* Another user still can. */
	CHECK(!seteuid(0) && !setresuid(1001, 1001, 0) && can_map());
	/* And CAP_SYS_RESOURCE lifts the limit. */
	CHECK(!seteuid(0) && !setresuid(1000, 0, 0) && can_map());
}

static size_t resident_bytes(void)
{
	size_t pages;

	CHECK(fscanf(fopen("/proc/self/statm", "r"), "%*u %zu", &pages) == 1);
	return pages * PAGE;
}

static void exhaustion(void)
{
	const size_t step = 4 << 20;
	void *blocks[128];
	size_t count = 0;
	pid_t child;

	while (count < ARRAY_SIZE(blocks) && (blocks[count] = onsoc_memory_alloc(step, NULL)))
		count++;
	CHECK(errno == ENOMEM && count > 8 && count < ARRAY_SIZE(blocks));
	CHECK(status().protected_bytes == count * step);
	CHECK(status().metadata_bytes < count * step / 50);
	CHECK(resident_bytes() > (count - 1) * step);
	while (count)
		CHECK(!onsoc_memory_free(blocks[--count], step));
	CHECK(resident_bytes() < step);

	/* A fault cannot fail, so this is the OOM killer's job, and it must pick the right one. */
	child = fork();
	if (!child) {
		char *memory = mmap(NULL, 1 << 30, READ_WRITE, MAP_SHARED | MAP_NORESERVE, device, 0);

		for (size_t at = 0; at < 1 << 30; at += PAGE)
			write_text(memory + at, 1, 0);
		_exit(0);
	}
	CHECK(end_of(child) == -SIGKILL && !status().protected_bytes);
}

/* Each access needs both frames, and no two threads have a page in common. */
static void *straddle(void *unused)
{
	char *memory = map(4 * PAGE);

	for (uint32_t i = 0; i < 12; i++) {
		char *place = memory + (i % 2 ? PAGE : 3 * PAGE) - 2;
		uint32_t word;

		memcpy(&word, place, sizeof(word));
		CHECK(word == (i < 2 ? 0 : (i - 2) * 0x01010101));
		word = i * 0x01010101;
		memcpy(place, &word, sizeof(word));
	}
	return unused;
}

static void contention(void)
{
	pthread_t threads[4];

	CHECK(status().frames == 2);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		CHECK(!pthread_create(&threads[i], NULL, straddle, NULL));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		CHECK(!pthread_join(threads[i], NULL));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} checks[] = {
		{ "semantics", semantics }, { "isolation", isolation }, { "errors", errors },
		{ "pins", pins }, { "exhaustion", exhaustion }, { "contention", contention },
		{ "forks", forks }, { "shares", shares },
	};

	device = open(ONSOC_DEVICE_PATH, O_RDWR);
	CHECK(device >= 0);
	for (size_t i = 0; argc == 2 && i < ARRAY_SIZE(checks); i++) {
		if (!strcmp(argv[1], checks[i].name)) {
			checks[i].run();
			return puts("ok") < 0;
		}
	}
	errx(2, "wrong usage");
}
