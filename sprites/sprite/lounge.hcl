# Places to rest.

sprite "sofa" {
  extends   = sprite.paints
  footprint = [22, 5]
  seat      = [10, 10]
  pastime   = "rest"
  palette   = merge(super.palette, { A = "#b8692f" })

  animation "idle" {
    sheet = <<-PX
      ..yyyyyyyyyyyyyyyyya..
      .yaaaaaaaaaAaaaaaaaaA.
      .yaqqTaaaaaAaaaaawwlA.
      yyAqTTaaaaaAaaaaawlGya
      yaATTtAAAAAAAAAAAllGaA
      yaAyyyyyyyyayyyyyyyyaA
      yaAyyyyyyyyayyyyyyyyaA
      aaAaaaaaaaaAaaaaaaaaaA
      AAAAAAAAAAAAAAAAAAAAAA
      .uu................uu.
    PX
  }
}

sprite "armchair" {
  extends   = sprite.paints
  footprint = [12, 5]
  seat      = [6, 10]
  pastime   = "rest"

  animation "idle" {
    sheet = <<-PX
      ..ppppppRR..
      .pRRRRRRRRr.
      .pRRRRRRRRr.
      .pRRRRRRRRr.
      ppRRRRRRRRpR
      pRrrrrrrrrRr
      pRrppppppRRr
      pRrRRRRRRrRr
      rrrrrrrrrrrr
      .uu......uu.
    PX
  }
}

sprite "floor_lamp" {
  extends   = sprite.paints
  footprint = [5, 1]
  glow      = "Yy"

  animation "idle" {
    sheet = <<-PX
      .YYy.
      .YYy.
      YYYYy
      YYYyy
      ..K..
      ..K..
      ..K..
      ..K..
      ..K..
      ..K..
      ..K..
      ..K..
      .gKk.
    PX
  }
}

sprite "wing_chair" {
  extends = sprite.armchair
  palette = merge(super.palette, { p = "#72b05c", R = "#3f8052", r = "#27523f" })
}

sprite "fireplace" {
  extends   = sprite.paints
  footprint = [20, 3]
  glow      = "axY"
  palette   = merge(super.palette, { x = "#ffc247" })

  animation "idle" {
    frame = "375ms"
    sheet = <<-PX
      ..w......ddd....Ff.. ..w......ddd....Ff.. ..w......ddd....Ff..
      ..w.y....did...fEEf. ..w.y....did...fEEf. ..w.y....did...fEEf.
      ..l.w....ddd....Bb.. ..l.w....ddd....Bb.. ..l.w....ddd....Bb..
      OOOOOOOOOOOOOOOOOOOo OOOOOOOOOOOOOOOOOOOo OOOOOOOOOOOOOOOOOOOo
      .dddddddddddddddddd. .dddddddddddddddddd. .dddddddddddddddddd.
      .pRRrpRRrpRRrpRRrpr. .pRRrpRRrpRRrpRRrpr. .pRRrpRRrpRRrpRRrpr.
      .RRrRRRkkkkkkRRrRRr. .RRrRRRkkkkkkRRrRRr. .RRrRRRkkkkkkRRrRRr.
      .pRRrkkkkakkkkkpRRr. .pRRrkkkkkkakkkpRRr. .pRRrkkkakkkkkkpRRr.
      .RRrRkkkaxakakkRrRr. .RRrRkkakaxakkkRrRr. .RRrRkkkxakakkkRrRr.
      .pRRrkkaxYxxakkpRRr. .pRRrkkaxxYxakkpRRr. .pRRrkkaYxxxxkkpRRr.
      .RRrRkaxYYYYxakRrRr. .RRrRkaxYYYYxakRrRr. .RRrRkaxYYYYxakRrRr.
      .pRRrkmduumddukpRRr. .pRRrkmduumddukpRRr. .pRRrkmduumddukpRRr.
      llllllllllllllllllGG llllllllllllllllllGG llllllllllllllllllGG
      GGGGGGGGGGGGGGGGGGgg GGGGGGGGGGGGGGGGGGgg GGGGGGGGGGGGGGGGGGgg
    PX
  }
}

sprite "coffee_table" {
  extends   = sprite.paints
  footprint = [16, 3]

  animation "idle" {
    sheet = <<-PX
      .OOOOOOOOOOOOOO.
      OOBBwOOOOOOfFOOo
      OOBBwOOwOOOwlOOo
      oooooooooooooooo
      .d____________d.
      .d............d.
    PX
  }
}

sprite "bookcase" {
  extends   = sprite.paints
  footprint = [16, 3]

  animation "idle" {
    sheet = <<-PX
      ..Ff............
      .fEEf.....wl....
      ooEooooooooooood
      ouEuuuuuuuuuuuud
      oRRuByuqquVuwRud
      oRRwByuqqpVuwRyd
      oRRwByaqqpVuwRyd
      mmmmmmmmmmmmmmmd
      ouuuuuuuuuuuuuud
      oyBuuuuuuEfuRbBd
      oyBquwlluEfaRbBd
      oyBqullGuEfaRbBd
      mmmmmmmmmmmmmmmd
      ouuuuuuuuuuuuuud
      oVpwwuRaBBuuOOOd
      oVpwwuRaBBquOmOd
      dddddddddddddddd
    PX
  }
}

sprite "beanbag" {
  extends   = sprite.paints
  footprint = [10, 3]

  animation "idle" {
    sheet = <<-PX
      ...qqqT...
      .qqqqTTTt.
      qqqTTtTTTt
      qqTTTTttTt
      qTTTTTTTtt
      .tttttttt.
    PX
  }
}

sprite "book_pile" {
  extends   = sprite.paints
  footprint = [7, 2]

  animation "idle" {
    sheet = <<-PX
      .RRRw..
      .BBBBw.
      yyyyw..
      .EEEEw.
    PX
  }
}

sprite "aquarium" {
  extends   = sprite.paints
  footprint = [18, 4]
  glow      = "Biaf"

  animation "idle" {
    frame = "1s"
    sheet = <<-PX
      KKKKKKKKKKKKKKKKKK KKKKKKKKKKKKKKKKKK KKKKKKKKKKKKKKKKKK KKKKKKKKKKKKKKKKKK
      KiiiiiiiiiiiiiiiiK KiiiiiiiiiiiiiiiiK KiiiiiiiiiiiiiiiwK KiiiiiiiiiiiiiiiiK
      KBBBBaywBBBBBBBBBK KBBBBBBaywBBBiBBBK KBBBBBBBwyaBBBBBBK KBBBBBwyaBBBBBBBBK
      KBfBBBBBBBBBBiBBBK KBBfBBBBBBBBBBBBBK KBfBBBBBBBBBBBBBBK KBBfBBBBBBBBBBBBBK
      KBBfBBBBBBBBypBfBK KBBfBBBBBBypBBBfBK KBBfBBBBBpyBBBBfBK KBBfBBBBBBBpyBBfBK
      KBfEBBBpBBBBBBfEBK KBfEBBBpBBBBBBfEBK KBfEBBBpBBBBBBfEBK KBfEBBBpBBBBBBfEBK
      KnnOnnnRRnnGnnnOnK KnnOnnnRRnnGnnnOnK KnnOnnnRRnnGnnnOnK KnnOnnnRRnnGnnnOnK
      KKKKKKKKKKKKKKKKKK KKKKKKKKKKKKKKKKKK KKKKKKKKKKKKKKKKKK KKKKKKKKKKKKKKKKKK
      ommmmmmmdommmmmmmd ommmmmmmdommmmmmmd ommmmmmmdommmmmmmd ommmmmmmdommmmmmmd
      ommmmmymdomymmmmmd ommmmmymdomymmmmmd ommmmmymdomymmmmmd ommmmmymdomymmmmmd
      ommmmmmmdommmmmmmd ommmmmmmdommmmmmmd ommmmmmmdommmmmmmd ommmmmmmdommmmmmmd
      dddddddddddddddddd dddddddddddddddddd dddddddddddddddddd dddddddddddddddddd
    PX
  }
}
