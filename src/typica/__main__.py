"""python -m typica"""

from typica.cli.main import main

main(prog_name="typica")
