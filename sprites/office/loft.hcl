office "loft" {
  description = "A warm room above the city."

  floor    = sprite.planks
  carpet   = sprite.carpet
  wall     = sprite.wall
  window   = sprite.window
  door     = sprite.door
  mat      = sprite.doormat
  hangings = [sprite.clock, sprite.river_print, sprite.pinboard, sprite.wall_shelf, sprite.poster]
  plants   = [sprite.fig, sprite.snake_plant, sprite.palm, sprite.flowers]

  desks   = [sprite.desk, sprite.desk_with_papers, sprite.desk_with_duck, sprite.desk_with_cactus, sprite.desk_with_books]
  chair   = sprite.chair
  monitor = sprite.monitor

  people = [sprite.person, sprite.long_hair, sprite.bun, sprite.curls, sprite.pigtails, sprite.beard]
  signs  = sprite.signs
  pet    = sprite.cat

  # Nooks fill the sides of the room in this order. What a nook has no room for is left out.
  nook "pantry" {
    floor = sprite.tiles
    back  = [sprite.fridge, sprite.coffee_bar, sprite.sink, sprite.snake_plant]
    front = [sprite.cafe_table, sprite.flowers]
  }

  nook "lounge" {
    floor = sprite.red_rug
    back  = [sprite.sofa, sprite.floor_lamp, sprite.fig]
    front = [sprite.coffee_table, sprite.beanbag]
  }

  nook "library" {
    floor = sprite.blue_rug
    back  = [sprite.bookcase, sprite.armchair, sprite.floor_lamp, sprite.snake_plant]
    front = [sprite.book_pile, sprite.beanbag, sprite.coffee_table]
  }

  nook "games" {
    floor = sprite.plum_rug
    back  = [sprite.arcade, sprite.snacks, sprite.palm, sprite.cooler]
    front = [sprite.ping_pong]
  }

  nook "fireside" {
    floor = sprite.red_rug
    back  = [sprite.snake_plant, sprite.fireplace, sprite.wing_chair]
    front = [sprite.beanbag, sprite.coffee_table, sprite.book_pile]
  }

  nook "garden" {
    floor = sprite.green_rug
    back  = [sprite.aquarium, sprite.fig, sprite.palm]
    front = [sprite.flowers, sprite.armchair, sprite.snake_plant, sprite.flowers]
  }

  nook "music" {
    floor = sprite.plum_rug
    back  = [sprite.piano, sprite.guitar, sprite.floor_lamp, sprite.flowers]
    front = [sprite.cafe_table, sprite.beanbag]
  }

  nook "machines" {
    floor = sprite.tiles
    back  = [sprite.servers, sprite.servers, sprite.printer, sprite.snake_plant]
    front = [sprite.boxes, sprite.whiteboard]
  }

  nook "meeting" {
    floor = sprite.red_rug
    front = [sprite.snake_plant, sprite.meeting_table, sprite.floor_lamp]
  }

  # The parts of the day, by local hour. Sun falls from the windows; lamps light the desks in use.
  light "dawn" {
    from    = 6
    view    = sprite.city_at_dawn
    ambient = "#dcd0dc"
    sun     = "#ffd8b048"
    lamps   = "#201808"
  }

  light "day" {
    from    = 8
    view    = sprite.city
    ambient = "#ffffff"
    sun     = "#fff2c050"
  }

  light "dusk" {
    from    = 17
    view    = sprite.city_at_dusk
    ambient = "#ccb0b8"
    sun     = "#ff984050"
    lamps   = "#383410"
  }

  light "night" {
    from    = 20
    view    = sprite.city_at_night
    ambient = "#7070a8"
    sun     = "#c0d0ff28"
    lamps   = "#907430"
  }
}
