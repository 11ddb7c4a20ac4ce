#include <hip/hip_runtime.h>

__device__ void add_pairs(float2 &sum, float2 term) {
  asm("v_pk_add_f32 %0, %0, %1" : "+v"(sum) : "v"(term));
}

__device__ int first_lane(int value) {
  int result;
  __asm__ __volatile__("s_nop 1\n\t"
                       "v_readfirstlane_b32 %[out], %1" : [out] "=s"(result) : "v"(value));
  return result;
}
