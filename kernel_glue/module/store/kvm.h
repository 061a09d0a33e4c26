/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_STORE_KVM_H
#define ONSOC_STORE_KVM_H

/* Makes KVM_CREATE_VM fail from now on. -EBUSY if a virtual machine exists already. */
int onsoc_kvm_refuse(void);
void onsoc_kvm_allow(void);

#endif /* ONSOC_STORE_KVM_H */
