"""What requests cost, and why. Nothing here reads a history or a clock."""
