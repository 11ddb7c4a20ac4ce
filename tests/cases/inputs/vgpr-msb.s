.amdgcn_target "amdgcn-amd-amdhsa--gfx1250"
s_set_vgpr_msb 0x84
v_mul_f32 v3, v4, v5
