/* SPDX-License-Identifier: GPL-2.0-only */
/* For confined code: the generated routines of this architecture. */
#ifndef ONSOC_AES_BACKENDS_H
#define ONSOC_AES_BACKENDS_H

#include <onsoc.h>
#include <onsoc/aes_backend.h>

#include "arch.h"

#define ONSOC_DECLARE_BACKEND(name, usable) \
	ONSOC_AES_DECLARE_BACKEND(onsoc_aes_##name, ONSOC_IRQS_OFF);

ONSOC_BACKENDS(ONSOC_DECLARE_BACKEND)

#endif /* ONSOC_AES_BACKENDS_H */
