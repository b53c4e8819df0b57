sprite "paints" {
  description = "The colours that all the furniture shares."
}
