from textbasket.cli.main import main

main()
