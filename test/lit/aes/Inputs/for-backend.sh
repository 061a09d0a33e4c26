#!/bin/sh
# Usage: for-backend.sh BACKEND FILE
# Prints FILE as a module for BACKEND, with the ciphers of cipher.mlir inlined.
set -eu
{
  echo "module attributes {aes.backend = \"$1\"} {"
  cat "$2" "$(dirname "$0")/cipher.mlir"
  echo "}"
} | onsoc-aes-opt --inline=default-pipeline=
