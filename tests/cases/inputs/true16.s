	.type halves,@function
halves:
	v_mov_b16 v1.h, v2.l
again:
	v_cvt_f32_f16 v0, v1.h
	s_cbranch_scc1 again
	s_endpgm
