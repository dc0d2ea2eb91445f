"""`explain`: why a cell is blocked, why there is no route, or how tight the route is."""
