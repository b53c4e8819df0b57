# The cat.

sprite "cat" {
  palette = { o = "#f5a54a", O = "#c9712f", w = "#fff4e0", k = "#2a2135" }

  animation "idle" {
    frame = "750ms"
    sheet = <<-PX
      ....o...o. ....o...o.
      ....ooooO. ....ooooO.
      ....okokO. ....okokO.
      o...owwwO. ....owwwO.
      o..oOoww.. ...oOoww..
      O.oOooww.. o.oOooww..
      .OooOowOw. OOooOowOw.
    PX
  }

  animation "walk" {
    frame = "250ms"
    sheet = <<-PX
      o......o..o .o.....o..o
      o......oooO o......oooO
      .oOoOoookok .oOoOoookok
      .oOoOooowww .oOoOooowww
      .oooowwwO.. .oooowwwO..
      w..O..O..w. .wO....wO..
    PX
  }

  animation "doze" {
    sheet = <<-PX
      ...ooo.o..o
      .oOoOooooOO
      ooOoOooOoOw
      oooooOowwww
      .OOOOww....
    PX
  }
}
