"""`python -m peira`."""

import sys

from peira.cli import main

sys.exit(main())
