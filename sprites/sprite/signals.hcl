# What tells an agent's state from across the room: its monitor, and the sign by its head.

sprite "monitor" {
  glow = "iItTrRwWxXnNyY"

  palette = {
    k = "#2a2135", K = "#433a52", g = "#5b5673", o = "#37334a"
    i = "#3b4a70", I = "#6c84b3"
    t = "#6a4bb5", T = "#e3d0ff"
    r = "#2c6fd1", R = "#c4e9ff"
    w = "#1f8f52", W = "#c2ffc0"
    x = "#d9622b", X = "#ffeab0"
    n = "#c93f8f", N = "#ffd3ee"
    y = "#8a6420", Y = "#ffe566"
  }

  animation "off" {
    sheet = <<-PX
      KKKKKKKk
      Koogoook
      Kogooook
      Kooooook
      Kooooook
      kkkkkkkk
      ...Kk...
      ..gKKk..
    PX
  }

  animation "idle" {
    sheet = <<-PX
      KKKKKKKk
      Kiiiiiik
      KiiIIiik
      KiiIIiik
      Kiiiiiik
      kkkkkkkk
      ...Kk...
      ..gKKk..
    PX
  }

  animation "think" {
    frame = "500ms"
    sheet = <<-PX
      KKKKKKKk KKKKKKKk KKKKKKKk KKKKKKKk
      Kttttttk Kttttttk Kttttttk Kttttttk
      KtTttttk KtTTtttk KtTTTttk KtTTTTtk
      Kttttttk Kttttttk Kttttttk Kttttttk
      Kttttttk Kttttttk Kttttttk Kttttttk
      kkkkkkkk kkkkkkkk kkkkkkkk kkkkkkkk
      ...Kk... ...Kk... ...Kk... ...Kk...
      ..gKKk.. ..gKKk.. ..gKKk.. ..gKKk..
    PX
  }

  animation "read" {
    frame = "375ms"
    sheet = <<-PX
      KKKKKKKk KKKKKKKk KKKKKKKk KKKKKKKk
      KRRRRRrk Krrrrrrk KRRRrRRk Krrrrrrk
      Krrrrrrk KRRRrRRk Krrrrrrk KRRRRRrk
      KRRRrRRk Krrrrrrk KRRRRRrk Krrrrrrk
      Krrrrrrk KRRRRRrk Krrrrrrk KRRRrRRk
      kkkkkkkk kkkkkkkk kkkkkkkk kkkkkkkk
      ...Kk... ...Kk... ...Kk... ...Kk...
      ..gKKk.. ..gKKk.. ..gKKk.. ..gKKk..
    PX
  }

  animation "write" {
    frame = "375ms"
    sheet = <<-PX
      KKKKKKKk KKKKKKKk KKKKKKKk KKKKKKKk
      KWWWwWwk KWWWwWwk KWWWwWwk KWWWwWwk
      KwWwwwwk KwWWWWwk KwWWWWwk KwWWWWwk
      Kwwwwwwk Kwwwwwwk KwWWwwwk KwWWwWWk
      Kwwwwwwk Kwwwwwwk Kwwwwwwk KWwwwwwk
      kkkkkkkk kkkkkkkk kkkkkkkk kkkkkkkk
      ...Kk... ...Kk... ...Kk... ...Kk...
      ..gKKk.. ..gKKk.. ..gKKk.. ..gKKk..
    PX
  }

  animation "exec" {
    frame = "375ms"
    sheet = <<-PX
      KKKKKKKk KKKKKKKk
      KXxxxxxk KXxxxxxk
      KxXxxxxk KxXxxxxk
      KXxxxxxk KXxxXXxk
      Kxxxxxxk Kxxxxxxk
      kkkkkkkk kkkkkkkk
      ...Kk... ...Kk...
      ..gKKk.. ..gKKk..
    PX
  }

  animation "network" {
    frame = "375ms"
    sheet = <<-PX
      KKKKKKKk KKKKKKKk KKKKKKKk
      Knnnnnnk Knnnnnnk KnnnnnNk
      Knnnnnnk Knnnnnnk KnnnnnNk
      Knnnnnnk KnnnNnnk KnnnNnNk
      KnNnnnnk KnNnNnnk KnNnNnNk
      kkkkkkkk kkkkkkkk kkkkkkkk
      ...Kk... ...Kk... ...Kk...
      ..gKKk.. ..gKKk.. ..gKKk..
    PX
  }

  animation "wait" {
    sheet = <<-PX
      KKKKKKKk
      Kyyyyyyk
      KyYyyYyk
      KyYyyYyk
      Kyyyyyyk
      kkkkkkkk
      ...Kk...
      ..gKKk..
    PX
  }
}

sprite "signs" {
  glow    = "yYowi"
  palette = { y = "#ffd83d", Y = "#fff29a", o = "#e8a02e", k = "#2a2135", w = "#ffffff", i = "#cfe8ff" }

  animation "wait" {
    frame = "375ms"
    sheet = <<-PX
      .kkkkkkk. .kkkkkkk.
      kyyyyyyyk kYYYYYYYk
      kyykkkyyk kYYkkkYYk
      kyyyykyyk kYYYYkYYk
      kyyykkyyk kYYYkkYYk
      kyyyyyyyk kYYYYYYYk
      kyyykyyyk kYYYkYYYk
      kyyyyyyyk kYYYYYYYk
      kokkkkkk. kykkkkkk.
      kk....... kk.......
    PX
  }

  animation "think" {
    frame = "500ms"
    sheet = <<-PX
      ....... ....... .......
      ....... ....... .......
      ..w.... ..w.w.. ..w.w.w
    PX
  }

  animation "doze" {
    sheet = <<-PX
      ..iiiii
      .....i.
      ....i..
      ...i...
      ..iiiii
    PX
  }

  animation "chosen" {
    sheet = <<-PX
      w..
      ww.
      www
      ww.
      w..
    PX
  }
}
