define amdgpu_cs void @_amdgpu_cs_main(float %value, ptr addrspace(1) %place) {
  %is_small = fcmp olt float %value, 1.0
  %chosen = select i1 %is_small, float %value, float 2.0
  store float %chosen, ptr addrspace(1) %place
  ret void
}
