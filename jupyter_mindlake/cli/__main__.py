from jupyter_mindlake.cli.main import main

main()
