from lemmata.cli.main import main

raise SystemExit(main())
