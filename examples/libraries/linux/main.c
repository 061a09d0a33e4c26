#include <crypto/curve25519.h>

int main(void) {
  const bool passed = curve25519_selftest();
  puts(passed ? "PASS: curve25519_selftest" : "FAIL: curve25519_selftest");
  return !passed;
}
