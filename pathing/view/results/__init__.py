"""How each kind of result is put into a drawing. `dispatch` has the table."""
