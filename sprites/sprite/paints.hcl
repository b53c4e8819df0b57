# The colours that all the furniture shares. Change them here, and the whole room follows.

sprite "paints" {
  palette = {
    k = "#2a2135", K = "#433a52", g = "#6b6580", G = "#9d9aae", l = "#d4d0d8", w = "#fbf3e4"
    u = "#4f3229", d = "#744a35", m = "#9c6644", o = "#c08552", O = "#dba872", n = "#f0d3a4"
    r = "#9c3d42", R = "#d1604f", p = "#ee9a85", a = "#e8943f", y = "#f7cf62", Y = "#fff0b8"
    e = "#27523f", E = "#3f8052", f = "#72b05c", F = "#b2d67c"
    t = "#275560", T = "#3b7f83", q = "#6fb5a8"
    b = "#34477d", B = "#4f79b8", i = "#9ccbec", v = "#694a8c", V = "#a57fc4"
    c = "#efdcbc", C = "#e0c7a0", _ = "#2a213540"
  }
}
