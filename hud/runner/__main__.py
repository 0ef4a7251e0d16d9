"""For hook scripts that an earlier release installed. hooks/run-hook.sh calls `main` itself."""

from hud.runner import main

main()
