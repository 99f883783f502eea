from mnemoscope.workbench.cli.main import main

main()
