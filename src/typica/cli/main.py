"""The `typica` command. Heavy libraries are imported inside each command, so that --help is quick."""

import os
from typing import Any

import click

from typica import __version__
from typica.cli import console, models, publishing, tables, tracking
from typica.errors import TypicaError

FAULT, INTERRUPTED = 2, 130


class _Typica(click.Group):
    """Turns each fault into a message and an exit status."""

    def invoke(self, ctx: click.Context) -> Any:
        # Our matrix products are small, and idle BLAS threads would spin on the cores that kernels need.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (TypicaError, OSError) as error:
            console.warn(f"Error: {error}")
            ctx.exit(FAULT)
        except MemoryError:
            console.warn("Error: out of memory; try a smaller --sample-size, or fewer --columns")
            ctx.exit(FAULT)
        except KeyboardInterrupt:
            console.warn("Interrupted. No output was left half written.")
            ctx.exit(INTERRUPTED)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_Typica, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__)
def main() -> None:
    """Turn a table into a few named rules that say what kinds of rows it holds.

    \b
    Start with:  typica find customers.csv -o out

    A SOURCE is a file, a folder, a glob, a database URL, or - for standard input.
    A MODEL is a folder that find wrote, or its patterns.json.
    """


for command in (
    models.find,
    tables.inspect,
    tables.collect,
    models.apply,
    tracking.track,
    models.sql,
    models.rename,
    publishing.publish,
    publishing.serve,
):
    main.add_command(command)
