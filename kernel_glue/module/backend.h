/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_BACKEND_H
#define ONSOC_BACKEND_H

#include "confined.h"

int onsoc_backend_init(void);
const char *onsoc_backend_name(void);

/* onsoc_confined_call(), on the chosen back end. */
int onsoc_backend_call(const struct onsoc_call *call, const u8 *sram);

#endif /* ONSOC_BACKEND_H */
