// Code that keeps to the ABI, and that the verifier does not see in an object.

#include "prelude.h"

#define OUTSIDE __attribute__((section("unanalysed")))

static pointer kept;

OUTSIDE pointer outside_identity(pointer value) { return value; }

OUTSIDE pointer outside_load(const pointer *array, word index) {
  return array[index];
}

OUTSIDE void outside_store(pointer *array, word index, pointer value) {
  array[index] = value;
}

OUTSIDE pointer outside_last(large argument) { return argument.last; }

OUTSIDE triple outside_triple(pointer value) { return (triple){0, value, 0}; }

OUTSIDE void outside_keep(pointer value) { kept = value; }

OUTSIDE pointer outside_fetch(void) { return kept; }

OUTSIDE void outside_nothing(void) {}
