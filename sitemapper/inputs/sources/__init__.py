"""The files that people edit: where each link stands in them, which page each becomes, and what git knows of them."""
