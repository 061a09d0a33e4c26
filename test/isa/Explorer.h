//===- Explorer.h - A sample of every instruction form ----------*- C++ -*-===//
//
// No list of instructions is kept for the tests. They are found by decoding
// random bytes, and then the neighbours of whatever the lifter accepts.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_TEST_ISA_EXPLORER_H
#define ONSOC_TEST_ISA_EXPLORER_H

#include "test/isa/Subject.h"
#include <map>

namespace onsoc::isatest {

/// One sample of each form that was found.
std::map<std::string, Sample> explore(const Subject &Tested, Random &Rng);

/// Another sample of the same form, in which registers often coincide.
Sample vary(const Subject &Tested, const Sample &Original, Random &Rng);

} // namespace onsoc::isatest

#endif // ONSOC_TEST_ISA_EXPLORER_H
