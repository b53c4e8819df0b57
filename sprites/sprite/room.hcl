# The shell of the room. A sprite with a border is stretched: its rim stays, and its middle repeats.

sprite "planks" {
  palette = { A = "#a87a50", B = "#a2754e", D = "#ad8056", S = "#956a46" }

  animation "idle" {
    sheet = <<-PX
      AAAAAAAAASBBBBBBBBBBBBBBBBBBBBBBBSAAAAAAAAAAAAAA
      AAAAAAAAASBBBBBBBBBBBBBBBBBBBBBBBSAAAAAAAAAAAAAA
      AAAAAAAAASBBBBBBBBBBBBBBBBBBBBBBBSAAAAAAAAAAAAAA
      SSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSS
      BBBBBBBBBBBBBBBBBBBBBSDDDDDDDDDDDDDDDDDDDDDDDSBB
      BBBBBBBBBBBBBBBBBBBBBSDDDDDDDDDDDDDDDDDDDDDDDSBB
      BBBBBBBBBBBBBBBBBBBBBSDDDDDDDDDDDDDDDDDDDDDDDSBB
      SSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSS
      DDDSAAAAAAAAAAAAAAAAAAAAAAASDDDDDDDDDDDDDDDDDDDD
      DDDSAAAAAAAAAAAAAAAAAAAAAAASDDDDDDDDDDDDDDDDDDDD
      DDDSAAAAAAAAAAAAAAAAAAAAAAASDDDDDDDDDDDDDDDDDDDD
      SSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSS
      AAAAAAAAAAAAAAASDDDDDDDDDDDDDDDDDDDDDDDSAAAAAAAA
      AAAAAAAAAAAAAAASDDDDDDDDDDDDDDDDDDDDDDDSAAAAAAAA
      AAAAAAAAAAAAAAASDDDDDDDDDDDDDDDDDDDDDDDSAAAAAAAA
      SSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSS
    PX
  }
}

sprite "tiles" {
  border  = 1
  palette = { A = "#e6dcc8", B = "#c2cdbb", S = "#a89c88" }

  animation "idle" {
    sheet = <<-PX
      .SSSSSS.
      SAAABBBS
      SAAABBBS
      SBBBAAAS
      SBBBAAAS
      .SSSSSS.
    PX
  }
}

sprite "carpet" {
  border  = 2
  palette = { A = "#487a7e", B = "#4d8083", D = "#5f9692", S = "#38646c" }

  animation "idle" {
    sheet = <<-PX
      .SSSSSS.
      SDDDDDDS
      SDBAAADS
      SDABABDS
      SDAABADS
      SDABABDS
      SDDDDDDS
      .SSSSSS.
    PX
  }
}

sprite "red_rug" {
  border  = 3
  palette = { A = "#a8474a", B = "#bd5c52", D = "#e8b06a", E = "#f0d3a4", S = "#80353f" }

  animation "idle" {
    sheet = <<-PX
      .SSSSSSSSSSSS.
      SDEDEDEDEDEDES
      SESSSSSSSSSSDS
      SDSAAABAAAASES
      SESAABABAAASDS
      SDSABADABAASES
      SESAABABAAASDS
      SDSAAABAAAASES
      SESAAAAAAABSDS
      SDSSSSSSSSSSES
      SEDEDEDEDEDEDS
      .SSSSSSSSSSSS.
    PX
  }
}

sprite "blue_rug" {
  extends = sprite.red_rug
  palette = { A = "#44578f", B = "#556ca6", D = "#9cb5dc", E = "#e6dcc8", S = "#333f70" }
}

sprite "green_rug" {
  extends = sprite.red_rug
  palette = { A = "#7d9457", B = "#8ca562", D = "#d9d28f", E = "#f0e4b8", S = "#5c7547" }
}

sprite "plum_rug" {
  extends = sprite.red_rug
  palette = { A = "#6e4f80", B = "#805e91", D = "#d99ab0", E = "#f0d3c4", S = "#523b66" }
}

sprite "wall" {
  extends = sprite.paints
  glow    = "Y"
  border  = 6
  palette = merge(super.palette, { A = "#e8d2ae", B = "#7fa38a", D = "#668a78" })

  animation "idle" {
    sheet = <<-PX
      uuuuuuuuuuuuuuuuuuuuuuuu
      CCCYCCCCCYCCCCCYCCCCCYCC
      cccAcccAcccAcccAcccAcccA
      cccAcccAcccAcccAcccAcccA
      cccAcccAcccAcccAcccAcccA
      cccAcccAcccAcccAcccAcccA
      cccAcccAcccAcccAcccAcccA
      cccAcccAcccAcccAcccAcccA
      wwwwwwwwwwwwwwwwwwwwwwww
      DDDDDDDDDDDDDDDDDDDDDDDD
      BBBDBBBDBBBDBBBDBBBDBBBD
      BBBDBBBDBBBDBBBDBBBDBBBD
      BBBDBBBDBBBDBBBDBBBDBBBD
      dddddddddddddddddddddddd
    PX
  }
}

sprite "window" {
  extends = sprite.paints
  border  = 3

  animation "idle" {
    sheet = <<-PX
      uuuuuuuuuuuuuu
      pRrwwwwwwwwpRr
      pRr.......wpRr
      pRr.......wpRr
      pRr.......wpRr
      pR........w.Rr
      wwwwwwwwwwwwww
      .____________.
    PX
  }
}

sprite "door" {
  extends = sprite.paints

  animation "idle" {
    sheet = <<-PX
      uuuuuuuuuuuu
      uoooooooooou
      uomiiiiwimdu
      uomiiiwiimdu
      uomiiiiiimdu
      uommmmmmmmdu
      uommmmmmmydu
      uommmmmmmadu
      uomddddddmdu
      uomdmmmmomdu
      uomdmmmmomdu
      uomoooooomdu
      uommmmmmmmdu
      uddddddddddu
    PX
  }
}

sprite "doormat" {
  extends = sprite.paints

  animation "idle" {
    sheet = <<-PX
      .dddddddddd.
      dOnOnOnOnOOd
      dOOnOnOnOnOd
      .dddddddddd.
    PX
  }
}
