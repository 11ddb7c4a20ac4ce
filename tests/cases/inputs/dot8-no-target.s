v_dot8_i32_i4 v4, v5, v6, v4
