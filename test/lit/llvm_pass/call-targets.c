// Which functions a pointer may hold. "open" calls must stay indirect.
// RUN: clang -O0 -Xclang -disable-O0-optnone -S -emit-llvm %s -o - | %opt -passes=onsoc-promote-calls -S | FileCheck %s --implicit-check-not='icmp eq ptr'

#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef void Action(void);
static void one(void) {}
static void two(void) {}
void imported(void), keep(void *);

struct context {
  Action *first;
  unsigned char buffer[16];
  Action *second;
};

static void fill(unsigned char *bytes, size_t size) {
  while (size--)
    *bytes++ = size;
}

// CHECK-LABEL: @beside_an_array(
// CHECK: icmp eq ptr %{{.*}}, @two
// CHECK: call void @llvm.trap
void beside_an_array(size_t size) {
  struct context c = {one, {0}, two};
  fill(c.buffer, size);
  c.second();
}

static void fill_blocks(unsigned char *bytes, size_t size) {
  for (; size > 64; size -= 64)
    bytes += 64;
  fill(bytes, size);
}

// CHECK-LABEL: @beside_a_short_array(
// CHECK: icmp eq ptr %{{.*}}, @two
void beside_a_short_array(size_t size) {
  struct context c = {one, {0}, two};
  fill_blocks(c.buffer, size);
  c.second();
}

// CHECK-LABEL: @walked_backwards(
// CHECK-COUNT-2: icmp eq ptr %{{.*}}, @{{one|two}}
void walked_backwards(void) {
  Action *list[3];
  list[0] = one, list[1] = one, list[2] = two;
  for (Action **next = list + 3; next != list;)
    (*--next)();
}

// CHECK-LABEL: @copied_to_the_heap(
// CHECK: icmp eq ptr %{{.*}}, @one
void copied_to_the_heap(void) {
  struct context c = {one, {0}, two}, *copy = malloc(sizeof c);
  *copy = c;
  copy->first();
  free(copy);
}

static const struct {
  Action *wanted, *other;
} rows[] = {{one, imported}, {two, imported}};

// CHECK-LABEL: @in_a_column(
// CHECK-COUNT-2: icmp eq ptr %{{.*}}, @{{one|two}}
void in_a_column(int row) { rows[row].wanted(); }

// CHECK-LABEL: @walked(
// CHECK-COUNT-2: icmp eq ptr %{{.*}}, @{{one|two}}
void walked(void) {
  Action *list[32] = {one};
  list[30] = two;
  for (Action **next = list; next != list + 32; next++)
    (*next)();
}

// CHECK-LABEL: @open_import(
void open_import(int row) { rows[row].other(); }

void open_argument(Action *given, int use) { (use ? given : one)(); }

void open_escaped(void) {
  struct context c = {one, {0}, two}, *inner = &c;
  keep(&inner);
  c.first();
}

void open_copied_by_bytes(void) {
  struct context c = {one, {0}, one}, from = {two, {0}, two};
  for (size_t i = 0; i < sizeof c; i++)
    ((char *)&c)[i] = ((char *)&from)[i];
  c.second();
}

void open_integer(uintptr_t mask) { ((Action *)((uintptr_t)one ^ mask))(); }

static void assign(int count, ...) {
  va_list slots;
  va_start(slots, count);
  *va_arg(slots, Action **) = two;
  va_end(slots);
}

void open_variadic(void) {
  Action *action = one;
  assign(1, &action);
  action();
}

static void callback(Action *action) { action(); }
void open_callback(void) {
  callback(one);
  keep(callback);
}

void open_assembly(void) {
  Action *action = one;
  __asm__("" : "+m"(action));
  action();
}

__attribute__((weak)) void replaceable(void) {}
void open_weak(int which) { (which ? replaceable : one)(); }
