module loadout/openapi

go 1.26.0
