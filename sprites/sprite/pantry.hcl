# The pantry.

sprite "coffee_bar" {
  extends   = sprite.paints
  footprint = [14, 4]
  seat      = [13, 17]
  pastime   = "coffee"

  animation "idle" {
    sheet = <<-PX
      .lllllG.......
      .lKKKKg.......
      .lKRKFg.......
      .GKKKKg....dd.
      .GkGkkg....aa.
      wGkwkkgwRwwamw
      wggggggwRwwwww
      llllllllllllll
      qqqqqqTqqqqqqT
      qTTTTTtqTTTTTt
      qTTTyTtqTyTTTt
      qTTTTTtqTTTTTt
      tttttttttttttt
    PX
  }
}

sprite "fridge" {
  extends   = sprite.paints
  footprint = [8, 4]

  animation "idle" {
    sheet = <<-PX
      .wwwwwl.
      wwwwwwlG
      wGwwwwlG
      wGwRwwlG
      wwwwwwlG
      GGGGGGGG
      wwwwwwlG
      wGwyywlG
      wGwyywlG
      wGwwwBlG
      wwwwwwlG
      wwwwwwlG
      wwwwwwlG
      lllllllG
      .k....k.
    PX
  }
}

sprite "sink" {
  extends   = sprite.paints
  footprint = [11, 4]

  animation "idle" {
    sheet = <<-PX
      ...GG......
      ...G.G..fa.
      wwwGwwwRayw
      wGggggwmmmw
      lllllllllll
      qqqqqTqqqqT
      qTTTTtqTTTt
      qTTyTtqyTTt
      qTTTTtqTTTt
      ttttttttttt
    PX
  }
}

sprite "cooler" {
  extends   = sprite.paints
  footprint = [6, 3]
  seat      = [3, 15]
  pastime   = "coffee"

  animation "idle" {
    sheet = <<-PX
      .iiiB.
      iwiiBB
      iwiiBB
      .iiBB.
      ..BB..
      wwwwlG
      wRwBlG
      wgggwG
      wwwwlG
      wwwwlG
      wwwwlG
      llllGG
    PX
  }
}

sprite "cafe_table" {
  extends   = sprite.paints
  footprint = [20, 3]

  animation "idle" {
    sheet = <<-PX
      .......nnnnnn.......
      .....nnwwnnnnnn.....
      .....nnwlnnpann.....
      .pRR.OnnnnnwwnO.pRR.
      RRRRr.OOOOOOOO.RRRRr
      .rrr.....Kk.....rrr.
      .d.d.....Kk.....d.d.
      .d.d...KKKkkk...d.d.
    PX
  }
}
