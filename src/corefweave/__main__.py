from corefweave.cli import main

main()
