.amdgcn_target "amdgcn-amd-amdhsa--gfx906+sram-ecc"
v_add_f64 v[3:4], v[6:7], v[8:9]
