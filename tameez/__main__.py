from tameez.cli.main import main

main()
