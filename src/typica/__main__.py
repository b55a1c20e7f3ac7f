"""python -m typica"""

from typica.cli.main import run

run()
