"""The official COGS files (Kim and Linzen 2020), downloaded once and checked by their hashes."""

import os
from pathlib import Path

from logic.errors import CorpusError

COGS_URL = (
    "https://raw.githubusercontent.com/najoungkim/COGS/"
    "165a7b669eade971fa47bf568a2e51925360fed8/data/"
)
COGS_HASHES = {
    "train.tsv": "220b3804b562c0156ee986eff1bdd15c27e52142549362a64f57baf86e304c78",
    "gen.tsv": "d013d9eee0bafc153f8decc85f42814ac97260f84964d980e1e2b84577b82361",
}
_TIMEOUT = 20  # seconds without an answer


def cogs_cache() -> Path:
    """The folder that holds the downloaded files."""
    import pooch

    return Path(os.environ.get("KANLOG_CACHE") or pooch.os_cache("kanlog")) / "cogs"


def fetch_cogs() -> tuple[Path, Path]:
    """The paths of train.tsv and gen.tsv, which are downloaded unless the cache has them.

    The environment variables KANLOG_CACHE and KANLOG_COGS_URL name another cache and a mirror.
    """
    import pooch

    pooch.get_logger().setLevel("ERROR")
    url = (os.environ.get("KANLOG_COGS_URL") or COGS_URL).rstrip("/")
    cache = cogs_cache()
    by_hand = (
        f"get train.tsv and gen.tsv from {COGS_URL}\n"
        "and pass them by hand: kanlog coverage train.tsv gen.tsv"
    )
    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT)
    paths = []
    for name, digest in COGS_HASHES.items():
        try:
            path = pooch.retrieve(f"{url}/{name}", digest, name, cache, downloader=downloader)
        except OSError as error:
            # A failed request is an OSError too, and the only kind that has a `response`.
            if not hasattr(error, "response"):
                reason = getattr(error.__cause__ or error, "strerror", None) or error
                cause = f"cannot write to the cache {cache}: {reason}"
                raise CorpusError(cause, hint="set KANLOG_CACHE to another folder") from None
            response = error.response
            why = "no connection" if response is None else f"HTTP status {response.status_code}"
            raise CorpusError(f"cannot download {url}/{name}: {why}", hint=by_hand) from None
        except ValueError:
            cause = f"{url}/{name} is not the official file: its SHA-256 differs"
            raise CorpusError(cause, hint=by_hand) from None
        paths.append(Path(path))
    train, gen = paths
    return train, gen
