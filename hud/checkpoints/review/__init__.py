"""What changed between checkpoints, hunk by hunk, and who wrote it. No hook loads this."""
