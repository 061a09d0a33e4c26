// A member that lies in the ranges of a policy may be passed on as state. No other may.
// RUN: echo 'update(secret-output*[0:40])' > %t.policy
// RUN: echo 'compress(secret-output*)' >> %t.policy
// DEFINE: %{build} = onsoc-cc -O2 -fonsoc-policy=%t.policy -c %s -o %t.o
// RUN: %{build} -DMEMBER='context->hash'
// RUN: %{build} -DMEMBER='&context->sum'
// RUN: not %{build} -DMEMBER='&context->count' 2>&1 | FileCheck %s
// RUN: not %{build} -DMEMBER=context 2>&1 | FileCheck %s
// CHECK: 'compress' keeps secret state in {{.*}} not declared as state

struct context {
  unsigned hash[8];
  struct {
    unsigned low, high;
  } sum;
  unsigned count;
};

void compress(void *state);

void update(struct context *context) {
  if (context->count++)
    compress(MEMBER);
}
