from textsr.cli import main

main()
