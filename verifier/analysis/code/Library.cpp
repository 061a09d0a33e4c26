//===- Library.cpp - What well-known functions do -------------------------===//

#include "verifier/analysis/code/Library.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace onsoc::verifier {

bool reportsFailure(StringRef Name) {
  return is_contained({"abort", "__assert_fail", "__stack_chk_fail",
                       "__stack_chk_fail_local", "__chk_fail", "__fortify_fail",
                       "__fortify_panic"},
                      Name);
}

Model modelOf(StringRef Name) {
  if (reportsFailure(Name))
    return Model::NoReturn;
  // Arm's helpers come in variants for aligned pointers.
  if (Name.starts_with("__aeabi_mem"))
    Name = Name.rtrim("48");
  return StringSwitch<Model>(Name)
      .Cases({"memcpy", "memmove", "__memcpy", "__memmove", "__memcpy_chk",
              "__memmove_chk", "__aeabi_memcpy", "__aeabi_memmove"},
             Model::Copy)
      .Cases({"memset", "__memset", "__memset_chk"}, Model::Fill)
      .Case("__aeabi_memset", Model::FillReversed)
      .Cases(
          {"bzero", "explicit_bzero", "__explicit_bzero_chk", "__aeabi_memclr"},
          Model::Clear)
      .Cases({"memcmp", "bcmp", "strncmp"}, Model::Compare)
      .Case("strlen", Model::Measure)
      .Case("__crypto_xor", Model::Xor)
      .Cases({"__aeabi_uidiv", "__aeabi_idiv", "__aeabi_uidivmod",
              "__aeabi_idivmod", "__aeabi_uldivmod", "__aeabi_ldivmod",
              "__udivti3", "__divti3", "__umodti3", "__modti3"},
             Model::Divide)
      .Cases({"malloc", "calloc", "free", "__errno_location",
              "pthread_mutex_lock", "pthread_mutex_unlock", "kernel_fpu_end",
              "kernel_fpu_begin_mask", "irq_fpu_usable", "kernel_neon_begin",
              "kernel_neon_end"},
             Model::Manage)
      .Case("onsoc_onchip_acquire", Model::Acquire)
      .Case("onsoc_onchip_release", Model::Release)
      .Cases({"exit", "_exit", "_Exit", "quick_exit", "__cxa_throw",
              "__cxa_rethrow", "_Unwind_Resume", "_ZSt9terminatev"},
             Model::NoReturn)
      .Cases({"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "vfork",
              "getcontext", "swapcontext"},
             Model::ReturnsTwice)
      .Cases({"__fentry__", "mcount", "_mcount"}, Model::Trace)
      .Case("__gnu_mcount_nc", Model::ArmTrace)
      .Case("__x86_return_thunk", Model::ReturnThunk)
      .Default(Model::Unknown);
}

StringRef indirectThunkRegister(StringRef Name) {
  return Name.consume_front("__x86_indirect_thunk_") ? Name : "";
}

} // namespace onsoc::verifier
