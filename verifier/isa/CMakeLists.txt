include(Capstone)

add_library(onsoc-isa STATIC
  Decoder.cpp
  EffectBuilder.cpp
  Family.cpp
  Platform.cpp
  RegisterFile.cpp
  Relocation.cpp

  aarch64/Control.cpp
  aarch64/Integer.cpp
  aarch64/Lifter.cpp
  aarch64/Memory.cpp
  aarch64/Registers.cpp
  aarch64/Relocations.cpp
  aarch64/Target.cpp
  aarch64/Vector.cpp

  arm/Control.cpp
  arm/CortexM.cpp
  arm/Data.cpp
  arm/Integer.cpp
  arm/Lifter.cpp
  arm/Memory.cpp
  arm/Registers.cpp
  arm/Relocations.cpp
  arm/System.cpp
  arm/Target.cpp
  arm/Vector.cpp

  armcommon/LifterBase.cpp
  armcommon/Syntax.cpp

  riscv/Control.cpp
  riscv/Float.cpp
  riscv/Integer.cpp
  riscv/Lifter.cpp
  riscv/Memory.cpp
  riscv/Registers.cpp
  riscv/Relocations.cpp
  riscv/Target.cpp

  x86/Bits.cpp
  x86/Control.cpp
  x86/FloatState.cpp
  x86/Integer.cpp
  x86/Lifter.cpp
  x86/Masks.cpp
  x86/Prefixes.cpp
  x86/Quirks.cpp
  x86/Registers.cpp
  x86/Relocations.cpp
  x86/Target.cpp
  x86/Transfer.cpp
  x86/Vector.cpp
  x86/VectorArithmetic.cpp
  x86/VectorShuffle.cpp
)
target_link_libraries(onsoc-isa PUBLIC onsoc-options LLVMSupport
                                PRIVATE Capstone::Capstone)
