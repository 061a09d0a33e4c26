// A finding leads from the source of the secret to the leak, in stock clang's code.
// TARGETS: all
// RUN: clang %target -O1 -g -c %s -o %t.o
// RUN: clang %target %link -shared -nostdlib %t.o -o %t.so
// DEFINE: %{verify} = not onsoc-verify --entry 'look_up(public*, secret*) -> secret'
// RUN: %{verify} %t.o | FileCheck %s
// RUN: %{verify} %t.so | FileCheck %s
// RUN: %{verify} --annotate %t.o | FileCheck %s --check-prefix=LISTING
// RUN: %{verify} --allow=address,residue --format=json %t.o | python3 -m json.tool \
// RUN:   | FileCheck %s --check-prefix=JSON

// CHECK: look_up: leaks
// CHECK-NEXT: store: a secret is written to DRAM (2 instructions)
// CHECK-NEXT: report.c:[[#STORE:@LINE+31]]:{{[0-9]+}}: 0x{{[0-9a-f]+}} <look_up+0x{{.*}}  [{{[a-z0-9]+}}]
// CHECK-NEXT: from memory behind argument 2 (secret*)
// CHECK-NEXT: report.c:[[#STORE-2]]:
// CHECK-NEXT: report.c:[[#STORE-1]]:
// CHECK-NEXT: and 1 more like it: 0x
// CHECK-NEXT: address: a secret decides an address (1 instruction)
// CHECK-NEXT: report.c:[[#STORE+1]]:
// CHECK: 1 function: 0 proved, 1 leaking, 0 unknown

// LISTING: {{^}}  look_up:
// LISTING: 0x0  {{[a-z].*[^ ]$}}
// LISTING: [{{[a-z0-9 .]+}}] <- store
// LISTING: [{{[a-z0-9 .]+}}] <- address

// JSON: "version": 1,
// JSON: "name": "look_up",
// JSON: "verdict": "leaks",
// JSON-NEXT: "findings": [
// JSON: "rule": "store",
// JSON-NEXT: "address": {{[0-9]+}},
// JSON: "source": "{{.*}}report.c:[[#@LINE+11]]:
// JSON: "warnings": [],
// JSON-NEXT: "waived": [
// JSON: "rule": "address",
// JSON: "unknown": [],

// clang-format off
long look_up(volatile long *table, const long *key) {

  long word = *key;
  word ^= 5;
  table[0] = word; table[1] = word;
  return table[word];
}
