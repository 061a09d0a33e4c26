/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_BACKLOG_H
#define ONSOC_BACKLOG_H

#include "request.h"

int onsoc_backlog_init(void);
void onsoc_backlog_exit(void);
void onsoc_backlog_status(struct onsoc_status *status);

/*
 * Does a started request, and returns 0. If it cannot go on here and now, returns
 * -EINPROGRESS, and completes it later.
 */
int onsoc_backlog_submit(struct skcipher_request *req);

/* Tries again the requests that wait for their key. */
void onsoc_backlog_retry(void);

#endif /* ONSOC_BACKLOG_H */
