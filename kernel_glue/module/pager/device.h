/* SPDX-License-Identifier: GPL-2.0-only */
/* The pager's part of /dev/onsoc. A file's private data is its options, or NULL. */
#ifndef ONSOC_PAGER_DEVICE_H
#define ONSOC_PAGER_DEVICE_H

#include <linux/fs.h>

int onsoc_pager_open(struct inode *inode, struct file *file);
int onsoc_pager_release(struct inode *inode, struct file *file);
int onsoc_pager_mmap(struct file *file, struct vm_area_struct *vma);
long onsoc_pager_ioctl(struct file *file, unsigned int command, void __user *argument);

#endif /* ONSOC_PAGER_DEVICE_H */
