import sys

from sitemapper.cli.main import main

sys.exit(main())
