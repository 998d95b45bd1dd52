"""Lets `python -m regprior` stand in for the `regprior` command."""

from regprior.cli.main import main

raise SystemExit(main())
