"""What the screens are made of. A widget is handed snapshots, and tells of the rest in messages."""
