define amdgpu_kernel void @twice(ptr addrspace(1) %place) {
  %value = load float, ptr addrspace(1) %place
  %sum = fadd float %value, %value
  store float %sum, ptr addrspace(1) %place
  ret void
}
