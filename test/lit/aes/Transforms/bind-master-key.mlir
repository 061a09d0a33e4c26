// RUN: onsoc-aes-opt --aes-bind-master-key %s | FileCheck %s --check-prefix=POINTER --implicit-check-not=debug_registers
// RUN: onsoc-aes-opt --aes-bind-master-key=source=debug-registers %s | FileCheck %s --check-prefix=CPU --implicit-check-not=aes.load
// RUN: onsoc-aes-opt --aes-bind-master-key=source=either %s | FileCheck %s --check-prefixes=EITHER

// POINTER: %[[LOW:.*]] = aes.load %arg0[%c0]
// POINTER: %[[HIGH:.*]] = aes.load %arg0[%c16]
// POINTER: return %[[LOW]], %[[HIGH]]

// CPU: %low, %high = aes.debug_registers
// CPU: return %low, %high

// EITHER:      %[[NULL:.*]] = aes.is_null %arg0
// EITHER-NEXT: scf.if %[[NULL]]
// EITHER-NEXT:   aes.debug_registers
// EITHER:      } else {
// EITHER-COUNT-2: aes.load %arg0
func.func @master(%master: !aes.buffer<onchip>) -> (!aes.secret, !aes.secret) {
  %low, %high = aes.master_key %master
  return %low, %high : !aes.secret, !aes.secret
}
