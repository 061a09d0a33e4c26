# SPDX-License-Identifier: MIT
#
# Builds part of a kernel module with onsoc-cc. End the module's Makefile with
#
#	ONSOC_CONFINE := secret.o
#	include /usr/share/onsoc/onsoc.mk
#
# docs/kernel-modules.md has the rest.

onsoc_glue := $(dir $(realpath $(lastword $(MAKEFILE_LIST))))

# The toolchain is the one that this file came with, in a checkout or installed.
# DKMS builds a copy, which uses the one on PATH.
ONSOC_PREFIX ?= $(patsubst %/bin/onsoc-cc,%,$(firstword $(realpath \
	$(onsoc_glue)../build/bin/onsoc-cc $(onsoc_glue)../../bin/onsoc-cc \
	$(addsuffix /onsoc-cc,$(subst :, ,$(PATH))))))
onsoc_cc := $(ONSOC_PREFIX)/bin/onsoc-cc
onsoc_verify := $(ONSOC_PREFIX)/bin/onsoc-verify

onsoc_parts = $(1) $($(1:.o=-y)) $($(1:.o=-objs))
onsoc_modules := $(foreach m,$(obj-m),$(if $(filter $(ONSOC_CONFINE),$(call onsoc_parts,$m)),$m))
onsoc_unused_objects := $(filter-out $(foreach m,$(obj-m),$(call onsoc_parts,$m)),$(ONSOC_CONFINE))

# The verifier rejects a waiver for a function that the file lacks. So where there
# are several modules, each gets only the waivers that name one of its symbols.
onsoc_if_defined = $$($(or $(NM),nm) $(2) | grep -qi ' t $(lastword $(subst :, ,$(1)))$$' && echo $(1))
onsoc_waivers = $(foreach w,$(addprefix --allow=,$(ONSOC_WAIVE)), \
	$(if $(word 2,$(onsoc_modules)),$(call onsoc_if_defined,$w,$(1)),$w))

# Runs the verifier on $(1), and shows its report only if that fails.
onsoc_prove = report=$$($(onsoc_verify) --kernel $(call onsoc_waivers,$(1)) $(1)) || \
	{ echo "$$report" >&2; rm -f $(1); exit 1; }

ifeq ($(KERNELRELEASE),)

# Run directly by the user. Kbuild has no hook after its last link, so the
# finished modules are verified from here.

KDIR ?= /lib/modules/$(shell uname -r)/build

.PHONY: modules modules_install clean
modules:
	$(if $(wildcard $(onsoc_cc)),,$(error onsoc-cc was not found; set ONSOC_PREFIX))
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules
	@$(foreach ko,$(onsoc_modules:.o=.ko), \
		echo "  VERIFY  $(CURDIR)/$(ko)" && { $(call onsoc_prove,$(ko)); } &&) true
modules_install: modules
modules_install clean:
	$(MAKE) -C $(KDIR) M=$(CURDIR) $@

else

# Called by Kbuild.

ifneq ($(onsoc_unused_objects),)
$(error ONSOC_CONFINE: no module in obj-m contains $(onsoc_unused_objects))
endif
ifneq ($(CONFIG_GCC_PLUGIN_RANDSTRUCT),)
$(error onsoc-cc cannot reproduce the structure layouts of gcc's randstruct plugin)
endif

ccflags-y += $(addprefix -I,$(wildcard $(onsoc_glue)include) $(ONSOC_PREFIX)/lib/onsoc/include)

onsoc_triple-$(CONFIG_X86_64) := x86_64-linux-gnu
onsoc_triple-$(CONFIG_ARM64) := aarch64-linux-gnu
onsoc_triple-$(CONFIG_ARM) := armv7a-linux-gnueabi

# Of the kernel's flags, which may be gcc's, those that decide the meaning of the
# source or the ABI. Tracing, sanitizers and stack protectors stay behind: they
# would save registers.
onsoc_inherited := -D% -U% -I% -O% -std=% -g -gdwarf% -Werror \
	-f%short-wchar -funsigned-char -fno-common -fno-PIE -fno-strict-% -fstrict-flex-arrays% \
	-fno-delete-null-pointer-checks -fno-jump-tables -f%unwind-tables -f%omit-frame-pointer \
	-fno-optimize-sibling-calls -ffreestanding -ffixed-% -fcf-protection=% -fsanitize=kcfi \
	-fsanitize-cfi-icall-% -frandomize-layout-% -march=% -mabi=aapcs% -marm -mthumb -mfpu=% \
	-mfloat-abi=% -msoft-float -mgeneral-regs-only -mbranch-protection=% -mcmodel=% \
	-mno-red-zone -msse% -mno-sse% -mno-mmx -mavx% -mno-avx% -mno-80387 -maes \
	-mfunction-return=% -mharden-sls=%

# What the two compilers spell differently.
onsoc_flags-y := --target=$(onsoc_triple-y) -fonsoc-kernel -fno-stack-protector
onsoc_flags-$(CONFIG_X86_64) += -mstack-alignment=8
onsoc_flags-$(CONFIG_MITIGATION_RETPOLINE) += -mretpoline-external-thunk
onsoc_flags-$(CONFIG_ARM) += -meabi gnu
onsoc_padding := $(CONFIG_FUNCTION_PADDING_BYTES)
onsoc_flags-$(CONFIG_CALL_PADDING) += -fpatchable-function-entry=$(onsoc_padding),$(onsoc_padding)
onsoc_flags-y += -falign-functions=$(CONFIG_FUNCTION_ALIGNMENT)

# The headers are written for these warnings to be off.
onsoc_flags-y += -Wall -Wno-gnu -Wno-pointer-sign -Wno-address-of-packed-member \
	-Wno-unused-but-set-variable -Wno-unused-const-variable -Wno-unknown-attributes \
	-Wno-default-const-init-unsafe -Wno-unused-command-line-argument

onsoc_c_flags = -Wp,-MMD,$(depfile) -nostdinc $(LINUXINCLUDE) \
	-include $(onsoc_glue)clang-config.h -include $(srctree)/include/linux/compiler_types.h \
	$(filter $(onsoc_inherited),$(filter-out $(ccflags-y),$(_c_flags)) $(modkern_cflags)) \
	$(onsoc_flags-y) $(ccflags-y) $(ONSOC_CFLAGS) $(basename_flags) $(modname_flags)

onsoc_objects := $(addprefix $(obj)/,$(ONSOC_CONFINE))
$(onsoc_objects): private override CC = $(onsoc_cc)
$(onsoc_objects): private override c_flags = $(onsoc_c_flags)
$(onsoc_objects): private override quiet_cmd_cc_o_c = ONSOC   $@
$(onsoc_objects): $(onsoc_cc) $(onsoc_verify) $(ONSOC_PREFIX)/lib/onsoc/onsoc.so

# onsoc_aes_BACKEND.o is the generated AES. Its IR knows no kernel, and most
# flags act only on C, so they are given to it as attributes.
onsoc_attributes-y := noredzone "no-jump-tables"="true"
onsoc_attributes-$(CONFIG_MITIGATION_RETHUNK) += fn_ret_thunk_extern
onsoc_attributes-$(CONFIG_CALL_PADDING) += "patchable-function-prefix"="$(onsoc_padding)"
onsoc_attributes-$(CONFIG_FRAME_POINTER) += "frame-pointer"="non-leaf"
onsoc_features-$(CONFIG_MITIGATION_SLS) := +harden-sls-ret,
onsoc_features-$(CONFIG_ARM64) := +reserve-x18,
onsoc_module_flag-$(CONFIG_X86_64) := !{i32 1, !"override-stack-alignment", i32 8}

quiet_cmd_onsoc_ir = IR      $@
      cmd_onsoc_ir = sed -e '/^define /s/ $(pound)[0-9]/ $(onsoc_attributes-y)&/' \
	-e 's/"target-features"="/&$(onsoc_features-y)/' \
	$(if $(onsoc_module_flag-y),-e '$$a!llvm.module.flags = !{!9999}' \
		-e '$$a!9999 = $(onsoc_module_flag-y)') $< >$@

quiet_cmd_onsoc_aes = ONSOC   $@
      cmd_onsoc_aes = $(onsoc_cc) -O2 $(onsoc_flags-y) -Wno-override-module \
	$(filter -fno-PIE -mcmodel=% -m%thumb,$(KBUILD_CFLAGS)) -c $< -o $@ $(cmd_objtool)

onsoc_aes_objects := $(filter $(obj)/onsoc_aes_%.o,$(onsoc_objects))
targets += $(notdir $(onsoc_aes_objects:.o=.ir.ll))

$(onsoc_aes_objects:.o=.ir.ll): $(obj)/onsoc_aes_%.ir.ll: \
		$(ONSOC_PREFIX)/share/onsoc/aes/kernel-%.ll FORCE
	$(call if_changed,onsoc_ir)
$(onsoc_aes_objects): %.o: %.ir.ll FORCE
	$(call if_changed,onsoc_aes)

# objtool would take the addresses in the records for targets of indirect calls.
onsoc_section := .onsoc.records
onsoc_objtool = ; $(OBJCOPY) --rename-section $(onsoc_section)=.discard.onsoc $@ \
	; $(objtool) $(objtool-args) $@ \
	; $(OBJCOPY) --rename-section .discard.onsoc=$(onsoc_section) $@

# Kbuild's last step on an object is objtool's. After it a module is verified,
# however Kbuild was started. The copy has the section by which the verifier
# knows that nothing more will be linked in.
onsoc_verify_module = ; $(OBJCOPY) --add-section .gnu.linkonce.this_module=/dev/null \
	--set-section-flags .gnu.linkonce.this_module=alloc $@ $(tmp-target) \
	; $(call onsoc_prove,$(tmp-target)); rm $(tmp-target)
onsoc_module_objects := $(addprefix $(obj)/,$(onsoc_modules))
$(sort $(onsoc_objects) $(onsoc_module_objects)): private cmd_objtool = \
	$(and $(CONFIG_OBJTOOL),$(objtool-enabled),$(onsoc_objtool)) \
	$(if $(filter $@,$(onsoc_module_objects)),$(onsoc_verify_module))

endif
