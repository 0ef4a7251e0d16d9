"""What a secret looks like. `hud.base.redaction` and `hud.base.secret_paths` are the ways in."""
