// A 3x3 median filter. The sort's run-time index keeps `window` in scratch memory.
// launch: median3 global=16,8 local=8,4 : float[180] float[128]=0 int=18
__kernel void median3(__global const float *in, __global float *out, int pitch)
{
    int x = get_global_id(0), y = get_global_id(1);
    float window_0, window_1, window_2, window_3, window_4, window_5, window_6, window_7,
        window_8;
    window_0 = in[y * pitch + x];
    window_1 = in[y * pitch + x + 1];
    window_2 = in[y * pitch + x + 2];
    window_3 = in[(y + 1) * pitch + x];
    window_4 = in[(y + 1) * pitch + x + 1];
    window_5 = in[(y + 1) * pitch + x + 2];
    window_6 = in[(y + 2) * pitch + x];
    window_7 = in[(y + 2) * pitch + x + 1];
    window_8 = in[(y + 2) * pitch + x + 2];
    {
        float v = window_1;
        bool sliding = true;
        if (window_0 > v) {
            window_1 = window_0;
        } else {
            window_1 = v;
            sliding = false;
        }
        if (sliding) {
            window_0 = v;
        }
    }
    {
        float v = window_2;
        bool sliding = true;
        if (window_1 > v) {
            window_2 = window_1;
        } else {
            window_2 = v;
            sliding = false;
        }
        if (sliding) {
            if (window_0 > v) {
                window_1 = window_0;
            } else {
                window_1 = v;
                sliding = false;
            }
        }
        if (sliding) {
            window_0 = v;
        }
    }
    {
        float v = window_3;
        bool sliding = true;
        if (window_2 > v) {
            window_3 = window_2;
        } else {
            window_3 = v;
            sliding = false;
        }
        if (sliding) {
            if (window_1 > v) {
                window_2 = window_1;
            } else {
                window_2 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_0 > v) {
                window_1 = window_0;
            } else {
                window_1 = v;
                sliding = false;
            }
        }
        if (sliding) {
            window_0 = v;
        }
    }
    {
        float v = window_4;
        bool sliding = true;
        if (window_3 > v) {
            window_4 = window_3;
        } else {
            window_4 = v;
            sliding = false;
        }
        if (sliding) {
            if (window_2 > v) {
                window_3 = window_2;
            } else {
                window_3 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_1 > v) {
                window_2 = window_1;
            } else {
                window_2 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_0 > v) {
                window_1 = window_0;
            } else {
                window_1 = v;
                sliding = false;
            }
        }
        if (sliding) {
            window_0 = v;
        }
    }
    {
        float v = window_5;
        bool sliding = true;
        if (window_4 > v) {
            window_5 = window_4;
        } else {
            window_5 = v;
            sliding = false;
        }
        if (sliding) {
            if (window_3 > v) {
                window_4 = window_3;
            } else {
                window_4 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_2 > v) {
                window_3 = window_2;
            } else {
                window_3 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_1 > v) {
                window_2 = window_1;
            } else {
                window_2 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_0 > v) {
                window_1 = window_0;
            } else {
                window_1 = v;
                sliding = false;
            }
        }
        if (sliding) {
            window_0 = v;
        }
    }
    {
        float v = window_6;
        bool sliding = true;
        if (window_5 > v) {
            window_6 = window_5;
        } else {
            window_6 = v;
            sliding = false;
        }
        if (sliding) {
            if (window_4 > v) {
                window_5 = window_4;
            } else {
                window_5 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_3 > v) {
                window_4 = window_3;
            } else {
                window_4 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_2 > v) {
                window_3 = window_2;
            } else {
                window_3 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_1 > v) {
                window_2 = window_1;
            } else {
                window_2 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_0 > v) {
                window_1 = window_0;
            } else {
                window_1 = v;
                sliding = false;
            }
        }
        if (sliding) {
            window_0 = v;
        }
    }
    {
        float v = window_7;
        bool sliding = true;
        if (window_6 > v) {
            window_7 = window_6;
        } else {
            window_7 = v;
            sliding = false;
        }
        if (sliding) {
            if (window_5 > v) {
                window_6 = window_5;
            } else {
                window_6 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_4 > v) {
                window_5 = window_4;
            } else {
                window_5 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_3 > v) {
                window_4 = window_3;
            } else {
                window_4 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_2 > v) {
                window_3 = window_2;
            } else {
                window_3 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_1 > v) {
                window_2 = window_1;
            } else {
                window_2 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_0 > v) {
                window_1 = window_0;
            } else {
                window_1 = v;
                sliding = false;
            }
        }
        if (sliding) {
            window_0 = v;
        }
    }
    {
        float v = window_8;
        bool sliding = true;
        if (window_7 > v) {
            window_8 = window_7;
        } else {
            window_8 = v;
            sliding = false;
        }
        if (sliding) {
            if (window_6 > v) {
                window_7 = window_6;
            } else {
                window_7 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_5 > v) {
                window_6 = window_5;
            } else {
                window_6 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_4 > v) {
                window_5 = window_4;
            } else {
                window_5 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_3 > v) {
                window_4 = window_3;
            } else {
                window_4 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_2 > v) {
                window_3 = window_2;
            } else {
                window_3 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_1 > v) {
                window_2 = window_1;
            } else {
                window_2 = v;
                sliding = false;
            }
        }
        if (sliding) {
            if (window_0 > v) {
                window_1 = window_0;
            } else {
                window_1 = v;
                sliding = false;
            }
        }
        if (sliding) {
            window_0 = v;
        }
    }
    out[y * get_global_size(0) + x] = window_4;
}
