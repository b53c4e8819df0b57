# What hangs on the wall between the windows.

sprite "clock" {
  extends = sprite.paints

  animation "idle" {
    sheet = <<-PX
      ..uuu..
      .uwwwu.
      uwwkwwu
      uwwkRwu
      uwwwwwu
      .uwwwu_
      ..uuu_.
    PX
  }
}

sprite "river_print" {
  extends = sprite.paints

  animation "idle" {
    sheet = <<-PX
      ddddddddddd.
      diiiiiiyyid_
      diiwiiiyyid_
      diGwGiiiiid_
      dGGgGGBEfEd_
      dfEfBBBfEEd_
      dffBBBfffEd_
      ddddddddddd_
    PX
  }
}

sprite "pinboard" {
  extends = sprite.paints

  animation "idle" {
    sheet = <<-PX
      mmmmmmmmmmmm.
      mOyyOOOOwwOm_
      mOyyOppOwlOm_
      mOOOOppOwwOm_
      mOiiOOOOOOFm_
      mOiiOOwwOFFm_
      mmmmmmmmmmmm_
    PX
  }
}

sprite "wall_shelf" {
  extends = sprite.paints

  animation "idle" {
    sheet = <<-PX
      .fF.........
      fEfF..RB.y..
      .RR...RBqyv.
      .Rr.w.RBqyv.
      oooooooooooo
      .d________d_
    PX
  }
}

sprite "poster" {
  extends = sprite.paints

  animation "idle" {
    sheet = <<-PX
      bbbbbbb.
      bbbybbb_
      bbyYybb_
      byYwYyb_
      bbyYybb_
      bbbybbb_
      bpppppb_
      bbbbbbb_
    PX
  }
}
