.amdgcn_target "amdgcn-amd-amdhsa--gfx908"
global_store_dword v[2:3], v7, off glc
