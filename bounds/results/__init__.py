"""The results, one to a file. `bounds.registry` names them."""
