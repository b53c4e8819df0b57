# The city beyond the windows. Keys: A D B C sky, c d cloud, s z stars, o O sun or moon, f far, n near, l lit windows.

sprite "city" {
  glow = "ADBCcdszoOfnl"

  palette = {
    A = "#6fb7f0", D = "#84c5f4", B = "#a0d6f8", C = "#c2e8fa", c = "#ffffff", d = "#e0f0fc", s = "#6fb7f0"
    z = "#84c5f4", o = "#fff6c2", O = "#fff6c2", f = "#a3c8e3", n = "#7fa3c9", l = "#cfe6f5"
  }

  animation "idle" {
    sheet = <<-PX
      AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
      AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
      AAAAAAAAAAAAsAAAAAAAAAAsAAAAAAAAAccAAsAAAAAAAAAsAAAAAAsAAAAAAAAAAAAsAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAsAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
      AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAcccccAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAcccAAAAAAAAAAAAAAsAAAAAAAAAAAAAAAAAsAAAAAAAAAAAAAAAA
      AAsAAAAAAAAAAAAAAAAAAAAAAAAAAAdddddddAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAooAAAAAAAAAAAAAAAAAAAAAccccccAAAAAAsAAAAAAAAAAAAAAAsAAAAAAAAAAAAAAAAAAAAAAAA
      DDDDDDDcccDDDDDDDDDDDDDDDDDDDDDDDDDDDDDDDDDzDDDDDDDDDDDDDzDDDDDDDDDooOoDDDDDDDDDDDDDDDDzDDdddddddddDDDDDDDDDDDDDDDDDDDDDDDDDDDcccDDDDDDDDDDDDDDD
      DDDDDDccccccDDDDDDDDDDDDDDDzDDDDzDDDDDDDDDDDDDDDDDcccDDDDDDDDDDDDDDooooDDDDDDzDDDccDzDDDDDDDDDDDDzDDDDDDDDDDDDDccDDDDDDDDDDDDccccccDDDzDDDDDDDDD
      DDDDDdddddddddDDDDDzDDDDDDDDDDDDDDDDDDDDDDDDDDDDDccccccDDDDDDDDDzDDDooDDDDzDDDDcccccDDDDDDDDDDDDDDDDDDDDDDDDDcccccDDDDDDDDDDdddddddddDDDDzDDDDDD
      BBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBdddddddddBBBBBBBBBBBBBBBBBBBBBdddddddBBBBBBBBBBBBBBBBBBBBBBBdddddddBBBBBBBBBBBBBBBBBBBBBBBBBBBBB
      BBBBBBBBBBBBBBBBffffBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBffffBBBBBBBBBBBBBBBBBffffffBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBB
      BBnnnBBnnnnnnnBBffffBBBBffffffBBBffffffBBBBnnnnnnnBBBffffffBBBBBBBBBBBBBBBBfffnnnnnnnBBBBfffffBBfffffffffBBBBBBBBffffffBnnnnnBBBBBBBBBBBBBBBBBBB
      CCnlnCCnnnlnlnCCffffCCCCffffffCCCffffffCCffnlnlnlnCCCffffffCCCCCCCCffffffCCfffnlnlnlnCCCCfffffnnnnnffffffCCCCCCCCffffffCnnnlnCCCCnnnnnfCCCCCCCCC
      ffnnnCCnnnnnnnCCfnnnnnnnffffffCCCffffnnnnnfnnnnnnnCnnnfffffCCCfffffnnnnnnnCfffnnnnnnnCCCCfffffnnnlnfffffnnnnnffnnnnnnnfCnnnnnffCCnlnlnfCCCCCCCCC
      ffnnnCCnlnlnlnCCfnlnlnlnfffnnnnnCffffnlnlnfnlnlnnnCnlnfffffnnnfffffnlnnnlnCfffnlnlnlnCCCnnnnnfnnnnnfffffnlnnnffnlnlnlnfCnlnnnffCCnnnnnfCCCCCCCCC
      ffnnnCCnnnnnnnCCfnnnnnnnfffnlnlnCffffnnnnnfnnnnnnnCnnnfffffnnnfffffnnnnnnnCfffnnnnnnnCCCnnnlnfnlnlnfffffnnnnnffnnnnnnnfCnnnnnffCCnnnnnfCCCCCCCCC
      ffnlnCCnlnlnlnCCfnlnlnlnfffnnnnnCffffnlnlnfnlnlnlnCnnnfffffnnnfffffnlnlnlnCfffnlnlnnnCCCnnnnnfnnnnnfffffnnnlnffnnnnnlnfCnlnlnffCCnnnnnfCCCCCCCCC
    PX
  }
}

sprite "city_at_dawn" {
  extends = sprite.city

  palette = {
    A = "#8f9bdb", D = "#b8a6d8", B = "#eab8c8", C = "#ffdcb0", c = "#ffe9e0", d = "#f7c2c2", s = "#8f9bdb"
    z = "#b8a6d8", o = "#fff6d6", O = "#fff6d6", f = "#c9a3bd", n = "#8f7fad", l = "#ffe9b8"
  }
}

sprite "city_at_dusk" {
  extends = sprite.city

  palette = {
    A = "#6b4f9e", D = "#a85a96", B = "#e8747c", C = "#ffab5e", c = "#ffb8a0", d = "#f08a80", s = "#c9b8f0"
    z = "#a85a96", o = "#ffe08a", O = "#ffe08a", f = "#a85578", n = "#573a6b", l = "#ffd970"
  }
}

sprite "city_at_night" {
  extends = sprite.city

  palette = {
    A = "#141a3d", D = "#1a214b", B = "#232b5e", C = "#2e3570", c = "#252e5e", d = "#2c3568", s = "#ffffff"
    z = "#9fb0e8", o = "#f5f2dc", O = "#cfd0c4", f = "#232852", n = "#12142e", l = "#ffd970"
  }
}
