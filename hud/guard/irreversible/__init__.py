"""What no checkpoint can undo: data in databases, volumes and hosted services, and on other machines."""
