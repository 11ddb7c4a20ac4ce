.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
.set base, 4
stride = base * 16 + 2
.macro fetch index
    ds_read_b32 v[base + \index], v0 offset:\index * stride
.endm
    fetch 1
    ds_read_b64 v[base:base+1], v0 offset:stride
    v_mov_b32 v[base + 2], elsewhere
    s_endpgm
