/* SPDX-License-Identifier: MIT */
/* This architecture's ELF structures. */
#ifndef ONSOC_RUN_ELF_TYPES_H
#define ONSOC_RUN_ELF_TYPES_H

#include <link.h>

#define Elf_Ehdr ElfW(Ehdr)
#define Elf_Phdr ElfW(Phdr)
#define Elf_Sym ElfW(Sym)

#endif /* ONSOC_RUN_ELF_TYPES_H */
