import sys

from orca_cli import main

sys.exit(main())
