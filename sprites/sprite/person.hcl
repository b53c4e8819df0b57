# The default person. Keys: h H j hair, s S r e skin, c C a clothes, p trousers, k eyes and shoes, w a mug.
# Light comes from the left, so the capital, the shade, is on the right.

sprite "person" {
  palette = {
    h = "#4a3230", H = "#35222a", j = "#6b4a3f"
    s = "#ffd9b8", S = "#e8b394", r = "#f7ad9a", e = "#b07a66"
    c = "#e0584c", C = "#b03e42", a = "#fbf3e4", p = "#34477d"
    k = "#2a2135", w = "#8fe0f0"
  }

  variety "hair" {
    palettes = [
      { h = "#4a3230", H = "#35222a", j = "#6b4a3f" },
      { h = "#2f2b3d", H = "#211d2e", j = "#4d4a68" },
      { h = "#e8b85a", H = "#c48d3f", j = "#fbe08e" },
      { h = "#c4552e", H = "#953a28", j = "#e8834a" },
      { h = "#7d4a2d", H = "#5c3324", j = "#a56c3f" },
      { h = "#d9d6e0", H = "#a5a1b8", j = "#ffffff" },
      { h = "#3a2c2c", H = "#291f24", j = "#5a4440" },
      { h = "#9a6238", H = "#74452a", j = "#c48a52" },
      { h = "#d9709f", H = "#a84d82", j = "#f5a3c2" },
    ]
  }

  variety "skin" {
    palettes = [
      { s = "#ffd9b8", S = "#e8b394", r = "#f7ad9a", e = "#b07a66" },
      { s = "#f2bf94", S = "#d69b74", r = "#eb9c80", e = "#9a6650" },
      { s = "#d49a6a", S = "#b37a52", r = "#d4825f", e = "#7d4e38" },
      { s = "#a96f4a", S = "#8a5539", r = "#ad6045", e = "#573424" },
    ]
  }

  variety "clothes" {
    palettes = [
      { c = "#e0584c", C = "#b03e42", a = "#fbf3e4", p = "#34477d" },
      { c = "#4f8fdb", C = "#3a68b0", a = "#fbf3e4", p = "#433a52" },
      { c = "#f2c14e", C = "#d1963a", a = "#fbf3e4", p = "#275560" },
      { c = "#62b865", C = "#3f8c55", a = "#fbf3e4", p = "#4f3229" },
      { c = "#a87bd6", C = "#7f58ad", a = "#fbf3e4", p = "#433a52" },
      { c = "#f4ede0", C = "#cdc3bd", a = "#d1604f", p = "#34477d" },
      { c = "#f08fa8", C = "#c96688", a = "#fbf3e4", p = "#433a52" },
    ]
  }

  animation "idle" {
    sheet = <<-PX
      ..hhhhhh..
      .hhjjhhhH.
      .hhhhhshH.
      .hsssssSH.
      .sskssksS.
      ..rssssr..
      ..ccaacC..
      .cccccccC.
      .scccccCS.
      ..pppppp..
      ..pp..pp..
      ..kk..kk..
    PX
  }

  animation "walk" {
    frame = "125ms"
    sheet = <<-PX
      ..hhhhhh.. .......... ..hhhhhh.. ..........
      .hhjjhhhH. ..hhhhhh.. .hhjjhhhH. ..hhhhhh..
      .hhhhhshH. .hhjjhhhH. .hhhhhshH. .hhjjhhhH.
      .hhssssss. .hhhhhshH. .hhssssss. .hhhhhshH.
      .hsskssks. .hhssssss. .hsskssks. .hhssssss.
      ..srssss.. .hsskssks. ..srssss.. .hsskssks.
      ..cccaaC.. ..srssss.. ..cccaaC.. ..srssss..
      .cccccccC. ..cccaaC.. ..ccccCC.. ..cccaaC..
      .scccccC.S ..cccccC.. ..cccssC.. ..cccccC..
      ..pppppp.. ..cscccC.. ..pppppp.. ..cscccC..
      .kpp..pp.. ...pppp... ..pp..ppk. ...pppp...
      .k.....kk. ...kkkk... ..kk....k. ...kkkk...
    PX
  }

  animation "walk_away" {
    frame = "250ms"
    sheet = <<-PX
      ..hhhhhh.. ..hhhhhh..
      .hhjjhhhH. .hhjjhhhH.
      .hhjhhhhH. .hhjhhhhH.
      .hhhhhhHH. .hhhhhhHH.
      .shhhhHHS. .shhhhHHS.
      ..HHHHHH.. ..HHHHHH..
      ..cccccC.. ..cccccC..
      .cccccccC. .cccccccC.
      .scccccC.. ..cccccCS.
      ..pppppp.. ..pppppp..
      ..kk..pp.. ..pp..kk..
      ......kk.. ..kk......
    PX
  }

  animation "sit" {
    sheet = <<-PX
      ..hhhhhh..
      .hhjjhhhH.
      .hhhhhshH.
      .hsssssSH.
      .sskssksS.
      ..rssssr..
      ..ccaacC..
      .cccccccC.
      .ccCccCcC.
      ..sscCss..
      ..........
      ..........
    PX
  }

  animation "type" {
    frame = "250ms"
    sheet = <<-PX
      ..hhhhhh.. ..hhhhhh..
      .hhjjhhhH. .hhjjhhhH.
      .hhhhhshH. .hhhhhshH.
      .hhssssss. .hhssssss.
      .hsskssks. .hsskssks.
      ..srssss.. ..srssss..
      ..ccaacC.. ..ccaacC..
      .cccccccC. .cccccccC.
      .cssccCcC. .ccCccssC.
      ..CcccSs.. ..ssccCC..
      .......... ..........
      .......... ..........
    PX
  }

  animation "think" {
    frame = "750ms"
    sheet = <<-PX
      ..hhhhhh.. ..hhhhhh.. ..hhhhhh.. ..hhhhhh..
      .hhjjhhhH. .hhjjhhhH. .hhjjhhhH. .hhjjhhhH.
      .hhhhhshH. .hhhhhshH. .hhhhhshH. .hhhhhshH.
      .hsssssSH. .hsksskSH. .hsksskSH. .hsssssSH.
      .sskssksS. .sssssssS. .sssssssS. .ssessesS.
      ..rssssss. ..rssssss. ..rssssss. ..rssssss.
      ..ccaacsS. ..ccaacsS. ..ccaacsS. ..ccaacsS.
      .ccccccCC. .ccccccCC. .ccccccCC. .ccccccCC.
      .ccCcccCC. .ccCcccCC. .ccCcccCC. .ccCcccCC.
      ..sscCC... ..sscCC... ..sscCC... ..sscCC...
      .......... .......... .......... ..........
      .......... .......... .......... ..........
    PX
  }

  animation "wait" {
    frame = "375ms"
    sheet = <<-PX
      ...hhhhhh... ...hhhhhh...
      ..hhjjhhhH.. ..hhjjhhhH..
      sshhhhhshH.. ..hhhhhshH..
      sshsssssSH.. sshsssssSH..
      .csskssksS.. sssskssksS..
      .ccrsSSsr... .ccrsSSsr...
      ..cccaacC... ..cccaacC...
      ...ccccccC.. ...ccccccC..
      ...cccccCS.. ...cccccCS..
      ...pppppp... ...pppppp...
      ...pp..pp... ...pp..pp...
      ...kk..kk... ...kk..kk...
    PX
  }

  animation "doze" {
    sheet = <<-PX
      ..........
      ..........
      ..hhhhhh..
      .hhjjhhhH.
      .hhhhhshH.
      .hsssssSH.
      .seesseeS.
      ..rssssr..
      .cccccccC.
      ..cssssC..
      ..........
      ..........
    PX
  }

  animation "coffee" {
    frame = "750ms"
    sheet = <<-PX
      ..hhhhhh.. ..hhhhhh.. ..hhhhhh..
      .hhjjhhhH. .hhjjhhhH. .hhjjhhhH.
      .hhhhhshH. .hhhhhshH. .hhhhhshH.
      .hsssssSH. .hsssssSH. .hsssssSH.
      .sskssksS. .sskssksS. .ssessesS.
      ..rssssr.. ..rssssr.. ..rsswwr..
      ..ccaacC.. ..ccaacC.. ..ccawwS..
      .ccccccww. .ccccccww. .ccccccCC.
      .scccssww. .scccssww. .scccccC..
      ..pppppp.. ..pppppp.. ..pppppp..
      ..pp..pp.. ..pp..pp.. ..pp..pp..
      ..kk..kk.. ..kk..kk.. ..kk..kk..
    PX
  }

  animation "rest" {
    sheet = <<-PX
      ..........
      ..hhhhhh..
      .hhjjhhhH.
      .hhhhhshH.
      .hsssssSH.
      .sskssksS.
      ..rssssr..
      ..ccaacC..
      .cccccccC.
      .sppppppS.
      ..pp..pp..
      ..kk..kk..
    PX
  }
}
