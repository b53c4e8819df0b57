module truncate

go 1.21
