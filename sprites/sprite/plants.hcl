# Things that grow.

sprite "fig" {
  extends   = sprite.paints
  footprint = [5, 2]

  animation "idle" {
    sheet = <<-PX
      ...Ff....
      .FffFfE..
      FffEffEE.
      fFfFfEfEe
      .ffEfEEe.
      FfEffEeEe
      .fEEuEee.
      ..eEue...
      ....u....
      ..pRRRr..
      ..RRRrr..
      ...RRr...
      ...Rrr...
    PX
  }
}

sprite "snake_plant" {
  extends   = sprite.paints
  footprint = [5, 2]

  animation "idle" {
    sheet = <<-PX
      ...F...
      .F.fE..
      .f.fE.f
      .fEfE.E
      F.EfeEe
      fEEfeEe
      .EfEee.
      .wwwlG.
      .wwwlG.
      ..wlG..
    PX
  }
}

sprite "palm" {
  extends   = sprite.paints
  footprint = [5, 2]

  animation "idle" {
    sheet = <<-PX
      ..Ff.fE..
      .FffFfEE.
      Ff.fEE.Ee
      f.FfEfE.e
      .Ff.E.Ee.
      .f..E..e.
      ....e....
      ....e....
      ..iBBBb..
      ..BBBbb..
      ...Bbb...
    PX
  }
}

sprite "flowers" {
  extends   = sprite.paints
  footprint = [5, 2]

  animation "idle" {
    sheet = <<-PX
      .p...y.
      pYp.yay
      .pfwEy.
      .fwYwE.
      FfEwEee
      .OOOom.
      .OOoom.
      ..oom..
    PX
  }
}
