"""The tabs, and the pages that open over them."""
