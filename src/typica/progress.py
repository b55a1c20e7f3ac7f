"""Progress and notices, sent through the "typica" logger. The command line draws them on standard error."""

import logging

logger = logging.getLogger("typica")


def stage(text: str, done: int | None = None, total: int | None = None) -> None:
    """Say what is being worked on and, where known, how many rows of how many are done."""
    logger.info(text, extra={"done": done, "total": total})


def notice(text: str) -> None:
    """Tell the user something that they should read."""
    logger.warning(text)
