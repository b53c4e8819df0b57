# Games, and the machinery that every office gathers.

sprite "arcade" {
  extends   = sprite.paints
  footprint = [10, 4]
  glow      = "pYFi"

  animation "idle" {
    sheet = <<-PX
      .vvvvvvvv.
      VpYpYpYpvk
      Vvvvvvvvvk
      Vkkkkkkkvk
      VkFkFkFkvk
      Vkkkkkkkvk
      Vkkkikkkvk
      Vkkiiikkvk
      VVVVVVVVVk
      VVRVVyVBVk
      vvvvvvvvvk
      Vvvvvvvvkk
      Vvvkakvvkk
      Vvvvvvvvkk
      Vvvvvvvvkk
      kkkkkkkkkk
    PX
  }
}

sprite "snacks" {
  extends   = sprite.paints
  footprint = [11, 4]
  glow      = "wiyaFVB"

  animation "idle" {
    sheet = <<-PX
      pRRRRRRRRRr
      RwwwwwwwRRr
      RiiiiiiiRRr
      RiyiaiFiKKr
      RGGGGGGGKyr
      RiViyiaiKKr
      RGGGGGGGRRr
      RiFiBiyiRlr
      RGGGGGGGRRr
      RRRRRRRRRRr
      RkkkkkkkRRr
      RKKKKKKKRRr
      RRRRRRRRRRr
      rrrrrrrrrrr
      .k.......k.
    PX
  }
}

sprite "ping_pong" {
  extends   = sprite.paints
  footprint = [26, 7]

  animation "idle" {
    sheet = <<-PX
      ............l.............
      wwwwwwwwwwwwlwwwwwwwwwwwww
      wEEEEEEEEEEEleEEEEEEEEEEEw
      wEEERREEEEEEleEEEEEwEEEEEw
      wffORRfffffflefffffffffffw
      wEEEEEEEEEEEleEEEEEEEkkOEw
      wEEEEEEEEEEEleEEEEEEEkkEEw
      wwwwwwwwwwwwGwwwwwwwwwwwww
      eeeeeeeeeeeeeeeeeeeeeeeeee
      ..K____________________K..
      ..K....................K..
    PX
  }
}

sprite "whiteboard" {
  extends   = sprite.paints
  footprint = [20, 2]

  animation "idle" {
    sheet = <<-PX
      GGGGGGGGGGGGGGGGGGGG
      GwwwwwwwwwwwwwwwwwwG
      GwBBBwwwRRRwwgggggwG
      GwBwBggwRwRwwwwwwwwG
      GwBBBwwwRRRwwgggwwwG
      GwwwwwwwwgwwwwwwwwwG
      GwyywppwEEEwwggggwwG
      GwyywppwwwwwwwwwwwwG
      GGGGGGGGGGGRRGBBGGGG
      ..g..............g..
      ..g..............g..
      ..g..............g..
      .KKK............KKK.
    PX
  }
}

sprite "servers" {
  extends   = sprite.paints
  footprint = [10, 4]
  glow      = "Fa"

  animation "idle" {
    frame = "1s"
    sheet = <<-PX
      gggggggggK gggggggggK
      gkkkkkkkkK gkkkkkkkkK
      gkFkGGGGkK gkEkGGGGkK
      gkkkkkkkkK gkkkkkkkkK
      gkakGGGGkK gkFkGGGGkK
      gkkkkkkkkK gkkkkkkkkK
      gkFkGGGGkK gkFkGGGGkK
      gkkkkkkkkK gkkkkkkkkK
      gkEkGGGGkK gkFkGGGGkK
      gkkkkkkkkK gkkkkkkkkK
      gkgkgkgkkK gkgkgkgkkK
      gkkgkgkgkK gkkgkgkgkK
      KKKKKKKKKK KKKKKKKKKK
      .k......k. .k......k.
    PX
  }
}

sprite "printer" {
  extends   = sprite.paints
  footprint = [10, 4]

  animation "idle" {
    sheet = <<-PX
      ...wwww...
      .llwwwwlG.
      lllllllFGG
      lKKKKKKKGG
      lGwwwwGGGG
      OOwwwwOOOo
      mmmmmmmmmd
      mmmmyymmmd
      mmmmmmmmmd
      dddddddddd
    PX
  }
}

sprite "meeting_table" {
  extends   = sprite.paints
  footprint = [24, 5]

  animation "idle" {
    sheet = <<-PX
      .....qTTt.....qTTt......
      .....Tttt.....Tttt......
      ...nnnnnnnnnnnnnnnnnn...
      ..nnnGGGnnnnfFnnwwnnnO..
      q.nnnGlGnnnnRrnnwwnwnO.T
      qTnnnKKKnyynnnnnnnnnnOqT
      tt.OOOOOOOOOOOOOOOOOO.tt
      k.k.d______________d.k.k
      ....d..............d....
    PX
  }
}

sprite "piano" {
  extends   = sprite.paints
  footprint = [20, 4]

  animation "idle" {
    sheet = <<-PX
      .dddddddddddddddddu.
      .duuuuuwwlwwuuuuuuk.
      .duuuuuwGlwGuuuuuuk.
      .duuuuuwwlwwuuuuuuk.
      dddddddddddddddddduk
      dwkwkwwkwkwkwwkwkwuk
      dwwwwwwwwwwwwwwwwwuk
      uuuuuuuuuuuuuuuuuuuk
      .dkkkkkkkkkkkkkkku..
      .dkkkkpRRRRRrkkkku..
      .dkkkkrrrrrrrkkkku..
      .u....u.....u....u..
    PX
  }
}

sprite "guitar" {
  extends   = sprite.paints
  footprint = [5, 2]

  animation "idle" {
    sheet = <<-PX
      ..ll.
      ..uk.
      ..u..
      ..u..
      ..u..
      .yua.
      yyuaa
      .yka.
      yyaaa
      yauaR
      .aaR.
      .K.K.
    PX
  }
}

sprite "boxes" {
  extends   = sprite.paints
  footprint = [9, 3]

  animation "idle" {
    sheet = <<-PX
      ..OOnOo..
      ..OOnOo..
      ..oooom..
      OOOnOOOOo
      oooOoooom
      owwoooomm
      mmmmmmmmd
    PX
  }
}
