import sys

from hud.cli import main

sys.exit(main())
