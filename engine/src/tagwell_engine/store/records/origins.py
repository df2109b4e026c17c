"""A store's origin, which marks the versions that it writes. No two stores may share one."""

from random import SystemRandom

from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.meta import drop_meta, write_meta

LAST_ORIGIN = 2**64 - 1
# Wide enough that two copies never pick the same, narrow enough for millions of copies in a row.
LARGEST_STEP = 2**40
# In a backup's facts, until it is first written to.
BACKUP = "backup"


def descends_from(origin: str, earlier: str) -> bool:
    """Whether a few hundred renewals at most lead from one to the other. Others lie far apart."""
    return (int(origin, 16) - int(earlier, 16)) % 2**64 < 256 * LARGEST_STEP


def renew_origin(session: Session, origin: str, identity: str) -> str:
    """Give a store that has been copied, restored or moved to `identity` a new origin.

    Records with the same time are ordered by origin, so the new one sorts after the old.
    """
    number = int(origin, 16)
    step = 1 + SystemRandom().randrange(min(LARGEST_STEP, LAST_ORIGIN - number) or LAST_ORIGIN)
    renewed = f"{(number + step) % 2**64:016x}"
    write_meta(session, identity=identity, origin=renewed)
    drop_meta(session, BACKUP)
    return renewed
