# Desks. The monitor stands at the top right, and the notch leaves room for the sitter's hands.

sprite "desk" {
  extends   = sprite.paints
  footprint = [17, 5]
  seat      = [5, 8]

  animation "idle" {
    sheet = <<-PX
      .................
      .................
      .................
      .................
      .................
      .................
      nn......nnnnnnnnn
      nngGgGgGnnnnnnnnn
      nnKKKKKKnnnnnnRRr
      nnnnnnnnnKnnnnRrn
      OOOOOOOOOOOOOOOOO
      dmmmmmmmmmmdmmmmd
      du________udmyymd
      du........udmmmmd
      uu........uuuuuuu
    PX
  }
}

sprite "desk_with_papers" {
  extends   = sprite.paints
  footprint = [17, 5]
  seat      = [5, 8]

  animation "idle" {
    sheet = <<-PX
      .................
      .................
      .................
      .................
      .................
      .................
      nn......nnnnnnnnn
      nngGgGgGnnnnnnnnn
      nnKKKKKKnnnnnnnnn
      nnnnnnnnnwwwnnyyn
      OOOOOOOOOOOOOOOOO
      dmmmmmmmmmmdmmmmd
      du________udmyymd
      du........udmmmmd
      uu........uuuuuuu
    PX
  }
}

sprite "desk_with_cactus" {
  extends   = sprite.paints
  footprint = [17, 5]
  seat      = [5, 8]

  animation "idle" {
    sheet = <<-PX
      .................
      .................
      .................
      .................
      f................
      fE...............
      Rr......nnnnnnnnn
      RrgGgGgGnnnnnnnnn
      nnKKKKKKnnnnnnnnn
      nnnnnnnnnnnnnnBBn
      OOOOOOOOOOOOOOOOO
      dmmmmmmmmmmdmmmmd
      du________udmyymd
      du........udmmmmd
      uu........uuuuuuu
    PX
  }
}

sprite "desk_with_duck" {
  extends   = sprite.paints
  footprint = [17, 5]
  seat      = [5, 8]

  animation "idle" {
    sheet = <<-PX
      .................
      .................
      .................
      .................
      .................
      .................
      nn......nnnnnnnnn
      nngGgGgGnnnnnnnya
      nnKKKKKKnnnnnyyyn
      nnnnnnnnnnnnnnaan
      OOOOOOOOOOOOOOOOO
      dmmmmmmmmmmdmmmmd
      du________udmyymd
      du........udmmmmd
      uu........uuuuuuu
    PX
  }
}

sprite "desk_with_books" {
  extends   = sprite.paints
  footprint = [17, 5]
  seat      = [5, 8]

  animation "idle" {
    sheet = <<-PX
      .................
      .................
      .................
      .................
      .................
      .................
      nn......nnnnnnnnn
      nngGgGgGnnnnnnnnn
      nnKKKKKKnnnnnEEEw
      nnnnnnnnnKnnnvvvw
      OOOOOOOOOOOOOOOOO
      dmmmmmmmmmmdmmmmd
      du________udmyymd
      du........udmmmmd
      uu........uuuuuuu
    PX
  }
}

sprite "chair" {
  extends = sprite.paints

  animation "idle" {
    sheet = <<-PX
      ...pRRR...
      ..pRRRRr..
      ..RRRRRr..
      ..rrrrrr..
      .KpRRRRRK.
      ..........
      ..........
    PX
  }
}
