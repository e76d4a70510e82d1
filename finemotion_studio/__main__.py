import sys

from finemotion_studio.cli import main

sys.exit(main())
