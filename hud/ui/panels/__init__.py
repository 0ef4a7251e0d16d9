"""One file for each panel. A panel only draws."""
