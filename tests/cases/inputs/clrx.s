.gpu Fiji
.kernel fill
    .text
/*c0020102 00000008*/ s_load_dword    s4, s[4:5], 0x8
/*bf8c007f         */ s_waitcnt       lgkmcnt(0)
/*bf810000         */ s_endpgm
